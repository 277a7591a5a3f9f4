// Package sqlfront turns text into syntax trees.
//
// PostgreSQL's own parser, by way of pg_query_go, reads all standard syntax. The dialect's extensions are first found
// among the tokens and cut out. What remains is a draft: a statement in plain PostgreSQL, with a marker wherever a
// streaming window or join has to be attached to the tree. The draft records where its pieces came from, so every
// location in a tree or an error points into the client's own text.
//
// An INSERT of plain constants, and a bare BEGIN or COMMIT, are read without that parser.
package sqlfront

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// Parse reads any number of statements, separated by semicolons.
func Parse(sql string) ([]Statement, error) { return ParseWithin(sql, nil) }

// ParseWithin is Parse under a memory budget. It calls take with an estimate for each statement, and stops if that
// fails.
func ParseWithin(sql string, take func(bytes int) error) ([]Statement, error) {
	if err := checkEncoding(sql); err != nil {
		return nil, err
	}
	var statements []Statement
	p := newParser(sql)
	if take != nil {
		p.take = take
	}
	for p.lexer.end < len(sql) {
		statement, err := p.next()
		if err != nil {
			return nil, redactPassword(err, sql)
		}
		if statement != nil {
			statements = append(statements, statement)
		}
	}
	return statements, nil
}

// ParseQuery reads one query, such as the Text of a Query.
func ParseQuery(text string) (*Query, error) { return parseWhole(text, (*parser).query) }

// ParseExpression reads one expression, such as the DefaultText of a Column.
func ParseExpression(text string) (*pg.Node, error) { return parseWhole(text, (*parser).scalar) }

func parseWhole[T any](text string, read func(*parser, span) (*T, error)) (*T, error) {
	if err := checkEncoding(text); err != nil {
		return nil, err
	}
	p := newParser(text)
	all, err := p.readTokens()
	if err != nil {
		return nil, err
	}
	if p.lexer.next() != endToken {
		return nil, p.unexpected(all.to)
	}
	return read(p, all)
}

// parser reads a text one statement at a time.
type parser struct {
	lexer  lexer
	tokens []token    // of the present statement; the last is its semicolon or the end of the text
	found  constructs // in the present statement
	depth  int        // a bound on that of the present statement's tree

	tokensLeft, literalsLeft int
	take                     func(bytes int) error
}

func newParser(text string) *parser {
	return &parser{lexer: lexer{text: text}, tokensLeft: maxTokens, literalsLeft: maxLiterals, take: func(int) error { return nil }}
}

// next reads a statement, which is nil if it is empty.
func (p *parser) next() (Statement, error) {
	const overhead = 8 // a LiteralInsert itself weighs about as much as this many of its values
	reader := literalReader{lexer: p.lexer}
	if insert := reader.insert(p.literalsLeft); insert != nil {
		p.lexer = reader.lexer
		p.literalsLeft -= len(insert.Values) + len(insert.Columns) + overhead
		return insert, p.take((len(insert.Values) + overhead) * bytesPerLiteral)
	}
	return p.nextInFull()
}

func (p *parser) nextInFull() (Statement, error) {
	all, err := p.readTokens()
	if err != nil || all.empty() {
		return nil, err
	}
	if err := p.take(len(p.tokens) * bytesPerToken); err != nil {
		return nil, err
	}
	return p.statement(all)
}

func (p *parser) statement(s span) (Statement, error) {
	c := &cursor{parser: p, span: s}
	source := p.source(s)
	switch {
	case c.accept("create"):
		return c.create(s)
	case c.accept("alter"):
		return c.alter(s)
	case ownObjects[p.key(s.from+1)] && c.accept("drop"):
		return c.drop(source)
	case ownObjects[p.key(s.from+2)] && c.accept("comment", "on"):
		return c.comment(source)
	case c.accept("advance"):
		return c.advance(source)
	case c.accept("backup", "to", "stdout"):
		return &Backup{source}, c.finish()
	case c.accept("dump", "to", "stdout"):
		return &Dump{Source: source}, c.finish()
	case c.accept("dump", "schema", "to", "stdout"):
		return &Dump{Source: source, SchemaOnly: true}, c.finish()
	case c.accept("restore", "document"):
		text, err := c.finalString("Write the document as a string constant.")
		return &RestoreDocument{source, text}, err
	case c.accept("show"):
		return c.show(s)
	case c.accept("explain"):
		return c.explain(source)
	case c.at("grant"), c.at("revoke"):
		return p.grant(s)
	case c.at("declare"):
		return p.declare(s)
	case c.at("fetch"), c.at("move"):
		return p.fetch(s)
	case c.at("copy"):
		return p.copyStatement(s)
	case c.at("prepare"):
		return p.prepare(s)
	}
	if kind, ok := bareTransactions[p.key(s.from)]; ok && s.to == s.from+1 {
		node := &pg.Node_TransactionStmt{TransactionStmt: &pg.TransactionStmt{Kind: kind}}
		return &Plain{Source: source, Node: &pg.Node{Node: node}}, nil
	}
	return selectInto(p.general(s))
}

var bareTransactions = map[string]pg.TransactionStmtKind{
	"begin":    pg.TransactionStmtKind_TRANS_STMT_BEGIN,
	"commit":   pg.TransactionStmtKind_TRANS_STMT_COMMIT,
	"rollback": pg.TransactionStmtKind_TRANS_STMT_ROLLBACK,
}

var (
	queryStarts = wordSet("select with values table (")
	ownObjects  = wordSet("stream source sink secret superbox")
)

var errOutsideQuery = sqlerr.Unsupported("a streaming clause outside a query")

// general reads a query, an INSERT, or a statement that is wholly PostgreSQL's.
func (p *parser) general(s span) (Statement, error) {
	query := &Query{Source: p.source(s)}
	d := p.newDraft(s.to)
	if first := p.key(s.from); queryStarts[first] || first == "insert" {
		if err := d.rewriteQuery(s, query); err != nil {
			return nil, err
		}
	} else {
		d.keep(s)
	}
	node, err := d.parse()
	if err != nil {
		return nil, err
	}
	query.constructs = p.found
	if query.Select = node.GetSelectStmt(); query.Select != nil {
		return query, nil
	}
	insert := node.GetInsertStmt()
	if query.Select = insert.GetSelectStmt().GetSelectStmt(); query.Select != nil {
		return &Insert{Source: query.Source, Stmt: insert, Query: query}, nil
	}
	if query.HasClosingClause() || p.found.any() {
		return nil, errOutsideQuery.At(query.Location)
	}
	if insert != nil {
		return &Insert{Source: query.Source, Stmt: insert}, nil
	}
	return &Plain{Source: query.Source, Node: node}, nil
}

func (p *parser) query(s span) (*Query, error) {
	if s.empty() || !queryStarts[p.key(s.from)] {
		return nil, p.unexpected(s.from)
	}
	statement, err := p.general(s)
	if err != nil {
		return nil, err
	}
	query, ok := statement.(*Query)
	if !ok {
		return nil, sqlerr.Unsupported("a data-modifying statement in place of a query").At(p.location(s.from))
	}
	return query, nil
}

// expression reads an expression that is part of a query.
func (p *parser) expression(s span) (*pg.Node, error) {
	for i := range p.outer(s) {
		if p.key(i) == ")" {
			return nil, p.unexpected(i)
		}
	}
	d := p.newDraft(s.to)
	d.write("SELECT CAST(", s.from)
	if err := d.rewrite(s); err != nil {
		return nil, err
	}
	d.write("AS int)", s.to)
	node, err := d.parse()
	if err != nil {
		return nil, err
	}
	return node.GetSelectStmt().TargetList[0].GetResTarget().Val.GetTypeCast().Arg, nil
}

// scalar reads an expression outside any query, where streaming constructs are not allowed.
func (p *parser) scalar(s span) (*pg.Node, error) {
	node, err := p.expression(s)
	if err == nil && p.found.any() {
		return nil, errOutsideQuery.At(p.location(s.from))
	}
	return node, err
}
