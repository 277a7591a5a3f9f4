package sqlfront

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// Form is a part of the grammar that can be read by itself.
type Form uint8

// The forms.
const (
	ExpressionForm Form = iota
	TargetForm          // an expression, or *
	GroupingForm        // a term of GROUP BY
	OrderingForm        // a term of ORDER BY
	FrameForm           // ROWS …, RANGE … or GROUPS …
	TypeForm
	QueryForm // with no closing clause
)

// Fragment is a text that has some form and nothing more, so that it can be put in a statement as it is.
type Fragment struct {
	Source // without the blanks and comments around it
	// IsOperand says that it needs no parentheses where a duration stands.
	IsOperand bool
}

// ParseFragment makes sure that a text has a form.
func ParseFragment(form Form, text string) (*Fragment, error) {
	return parseWhole(text, func(p *parser, s span) (*Fragment, error) {
		if stray := p.find(s, ")", "]"); stray < s.to || s.empty() || p.key(s.to) == ";" && form != QueryForm {
			return nil, p.unexpected(stray)
		}
		c := cursor{p, s}
		_, isOperand := c.acceptDuration()
		return &Fragment{Source: p.source(s), IsOperand: isOperand && c.empty()}, p.checkForm(form, s)
	})
}

func (p *parser) checkForm(form Form, s span) (err error) {
	switch {
	case form <= OrderingForm && p.isSimple(s), form == TargetForm && s.to == s.from+1 && p.key(s.from) == "*":
	case form == QueryForm:
		var query *Query
		if query, err = p.query(s); err == nil && query.HasClosingClause() {
			err = sqlerr.New(sqlerr.SyntaxError, "EMIT CHANGES, SINCE and FOR cover a whole statement, and cannot stand in a part of one")
		}
	case form == TypeForm:
		_, err = p.parseAs("SELECT CAST(NULL AS", s, ")")
	case form <= TargetForm:
		_, err = p.expression(s)
	default:
		err = p.checkTerm(form, s)
	}
	return err
}

// isSimple is true of the expressions that are not worth a call of the parser: one name or constant.
func (p *parser) isSimple(s span) bool {
	t := p.token(s.from)
	return s.to == s.from+1 && (t.kind == wordToken && !reservedWords[t.key] || t.kind == numberToken || t.kind == plainString)
}

// checkTerm parses a term inside a generated statement, which is chosen so that the term cannot add clauses of its own.
func (p *parser) checkTerm(form Form, s span) error {
	if end := min(p.find(s, ","), p.nextClause(s)); end < s.to {
		return p.unexpected(end)
	}
	around := map[Form][2]string{
		GroupingForm: {"SELECT GROUP BY 1,", "HAVING true"},
		OrderingForm: {"SELECT f(1 ORDER BY", ")"},
		FrameForm:    {"SELECT f() OVER (ORDER BY 1 NULLS LAST", ")"},
	}[form]
	d := p.newDraft(s.to)
	d.write(around[0], s.from)
	if err := d.rewrite(s); err != nil {
		return err
	}
	d.write(around[1], s.to)
	_, err := d.parse()
	return err
}

// Token is a word, a constant or a symbol of a text.
type Token struct {
	Key        string // a symbol, or in lower case a word that may be a keyword
	Name       string // what it would mean as a name, if it can be one
	Start, End int
	Next       int // the index of the token after it or, if it opens brackets, after those
}

// Tokens reads the tokens of a statement or of a part of one, and gives none if it cannot.
func Tokens(text string) []Token {
	p, all := tokenize(text)
	tokens := make([]Token, all.to)
	for i := range tokens {
		t := p.token(i)
		tokens[i] = Token{Key: t.key, Name: p.name(i), Start: int(t.start), End: int(t.end), Next: p.skip(i)}
	}
	return tokens
}

func tokenize(text string) (*parser, span) {
	p := newParser(text)
	all, err := p.readTokens()
	if err != nil {
		return p, span{}
	}
	return p, all
}

// name gives what a token means as a name, or "".
func (p *parser) name(i int) (name string) {
	switch p.token(i).kind {
	case wordToken:
		name = foldCase(p.text(i))
	case quotedName:
		name = unquote(p.text(i))
	case unicodeName:
		if tree, err := pg.Parse("TABLE " + p.text(i)); err == nil {
			name = tree.Stmts[0].Stmt.GetSelectStmt().FromClause[0].GetRangeVar().Relname
		}
	}
	return TruncateName(name, 0)
}

// TruncateName truncates a name as PostgreSQL would, and leaves room for a suffix of so many bytes.
func TruncateName(name string, room int) string {
	if len(name)+room <= maxNameLength {
		return name
	}
	return strings.ToValidUTF8(name[:maxNameLength-room], "")
}
