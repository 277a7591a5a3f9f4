package sqlfront

import (
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

// The statements here enclose another. PostgreSQL's parser reads the outer one with an empty
// SELECT in place of the inner, which is read apart.

// The bits of DeclareCursorStmt.Options.
const (
	cursorBinary = 0x01
	cursorScroll = 0x02
	cursorHold   = 0x20
)

func (p *parser) declare(s span) (Statement, error) {
	body := min(p.find(s, "for")+1, s.to)
	node, err := p.parseAs("", span{s.from, body}, "SELECT")
	if err != nil {
		return nil, err
	}
	stmt := node.GetDeclareCursorStmt()
	query, err := p.query(span{body, s.to})
	return &Declare{
		Source: p.source(s), Name: stmt.Portalname, Query: query,
		Hold: stmt.Options&cursorHold != 0, Scroll: stmt.Options&cursorScroll != 0, Binary: stmt.Options&cursorBinary != 0,
	}, err
}

func (p *parser) fetch(s span) (Statement, error) {
	c := cursor{p, span{p.find(s, "with"), s.to}}
	node, err := p.parseAs("", span{s.from, c.from}, "")
	if err != nil {
		return nil, err
	}
	options, err := c.withOptions()
	if err != nil {
		return nil, err
	}
	fetch := &Fetch{Source: p.source(s), Stmt: node.GetFetchStmt()}
	for _, option := range options {
		if option.Name != "timeout" {
			return nil, unrecognizedOption("FETCH", option).WithHint("The only option is timeout.")
		}
		if fetch.Timeout = option.Value; fetch.Timeout == nil {
			return nil, sqlerr.New(sqlerr.SyntaxError, "timeout requires a value").At(option.Location)
		}
	}
	return fetch, c.finish()
}

func unrecognizedOption(statement string, option Option) *sqlerr.Error {
	return sqlerr.New(sqlerr.SyntaxError, `unrecognized %s option "%s"`, statement, option.Name).At(option.Location)
}

func (p *parser) copyStatement(s span) (_ Statement, err error) {
	statement := &Copy{Source: p.source(s)}
	d := p.newDraft(s.to)
	if inside, ok := p.group(s.from + 1); ok {
		if first := p.key(inside.from); first == "insert" || first == "update" || first == "delete" {
			return nil, sqlerr.Unsupported("COPY of a data-modifying statement").At(p.location(inside.from))
		}
		if statement.Query, err = p.query(inside); err != nil {
			return nil, err
		}
		d.write("COPY (SELECT", s.from)
		s.from = inside.to
	}
	d.keep(s)
	node, err := d.parse()
	if err != nil {
		return nil, err
	}
	statement.Stmt = node.GetCopyStmt()
	statement.Stmt.Query = nil
	statement.Options = definedOptions(statement.Stmt.Options)
	return statement, nil
}

var otherPreparables = wordSet("insert update delete merge")

func (p *parser) prepare(s span) (Statement, error) {
	body := span{p.find(s, "as") + 1, s.to}
	if body.empty() {
		return p.general(s)
	}
	node, err := p.parseAs("", span{s.from, body.from}, "SELECT")
	if err != nil {
		return nil, err
	}
	if first := p.key(body.from); !queryStarts[first] && !otherPreparables[first] {
		return nil, p.unexpected(body.from)
	}
	prepare := &Prepare{Source: p.source(s), Name: node.GetPrepareStmt().Name}
	for _, name := range node.GetPrepareStmt().Argtypes {
		prepare.Types = append(prepare.Types, name.GetTypeName())
	}
	prepare.Statement, err = p.general(body)
	return prepare, err
}

var otherExplainables = wordSet("create declare execute refresh")

func (c *cursor) explain(source Source) (_ Statement, err error) {
	explain := &Explain{Source: source, Format: "text", Analyze: c.accept("analyze") || c.accept("analyse")}
	if c.at("verbose") {
		return nil, sqlerr.Unsupported("EXPLAIN option VERBOSE").At(c.location(c.from))
	}
	if inside, ok := c.group(c.from); ok && !queryStarts[c.key(inside.from)] {
		if err := c.explainOptions(span{c.from, inside.to + 1}, explain); err != nil {
			return nil, err
		}
		c.from = inside.to + 1
	}
	switch first := c.key(c.from); {
	case first == "stream" || c.at("materialized", "view"):
		explain.Kind = c.objectKind()
		explain.Name, err = c.lastRelation()
	case queryStarts[first] || otherPreparables[first] || otherExplainables[first]:
		explain.Statement, err = c.statement(c.span)
	default:
		err = c.unexpected(c.from)
	}
	return explain, err
}

var (
	explainFormats = wordSet("text json dot")
	// postgresExplainOptions ask for figures that a box graph does not have, so they can only be off.
	postgresExplainOptions = wordSet("verbose costs settings buffers wal timing summary")
	switchValues           = map[string]bool{"": true, "true": true, "on": true, "1": true, "false": false, "off": false, "0": false}
)

func (p *parser) explainOptions(s span, explain *Explain) error {
	node, err := p.parseAs("EXPLAIN", s, "SELECT")
	if err != nil {
		return err
	}
	for _, option := range definedOptions(node.GetExplainStmt().Options) {
		value := foldCase(option.Text)
		switch on, isSwitch := switchValues[value]; {
		case option.Name == "format" && explainFormats[value]:
			explain.Format = value
		case option.Name == "format" && (value == "xml" || value == "yaml"):
			return sqlerr.Unsupported("EXPLAIN format %s", value).At(option.Location)
		case option.Name == "format":
			return sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized value for EXPLAIN option "format": "%s"`, option.Text).
				WithHint("The formats are text, json and dot.").At(option.Location)
		case option.Name != "analyze" && !postgresExplainOptions[option.Name]:
			return unrecognizedOption("EXPLAIN", option)
		case !isSwitch:
			return sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", option.Name).At(option.Location)
		case option.Name == "analyze":
			explain.Analyze = on
		case on:
			return sqlerr.Unsupported("EXPLAIN option %s", strings.ToUpper(option.Name)).At(option.Location)
		}
	}
	return nil
}

// show reads what follows SHOW in the statement s.
func (c *cursor) show(s span) (Statement, error) {
	if c.accept("create") {
		kind := c.objectKind()
		if kind == "" {
			kind = c.blockKind()
		}
		if kind == "" {
			return nil, c.unexpected(c.from).WithHint("SHOW CREATE takes a kind of object, such as STREAM or FUNCTION, and a name.")
		}
		name, err := c.lastRelation()
		return &ShowCreate{Source: c.source(s), Kind: kind, Name: name}, err
	}
	if (c.accept("streams") || c.accept("queries")) && c.empty() {
		return &Show{Source: c.source(s), What: c.key(s.to - 1)}, nil
	}
	return c.general(s)
}
