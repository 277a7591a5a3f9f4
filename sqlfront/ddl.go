package sqlfront

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// relation reads the name of a relation.
func (c *cursor) relation() (*pg.RangeVar, error) {
	from := c.from
	c.skipName()
	node, err := c.parseAs("REFRESH MATERIALIZED VIEW", span{from, c.from}, "")
	return node.GetRefreshMatViewStmt().GetRelation(), err
}

// lastRelation reads the name of a relation that ends the statement.
func (c *cursor) lastRelation() (*pg.RangeVar, error) {
	name, err := c.relation()
	if err != nil {
		return nil, err
	}
	return name, c.finish()
}

// objectKind reads a kind of relation, or returns "".
func (c *cursor) objectKind() ObjectKind {
	for _, kind := range []ObjectKind{Stream, View, MaterializedView, Table, Sequence, DataSource, DataSink, Secret, Superbox} {
		if c.accept(strings.Fields(foldCase(string(kind)))...) {
			return kind
		}
	}
	return ""
}

// create reads what follows CREATE in the statement s.
func (c *cursor) create(s span) (Statement, error) {
	if c.at("index") || c.at("unique", "index") {
		return c.createIndex(s)
	}
	if c.accept("schema") {
		return c.createSchema(s)
	}
	if persistence, ok := c.tableKeywords(); ok {
		return c.createTable(s, persistence)
	}
	orReplace := c.accept("or", "replace")
	if kind := c.blockKind(); kind != "" {
		return c.createBlock(s, kind, orReplace)
	}
	isTemporary := c.temporaryView()
	kind := c.objectKind()
	if kind == "" || kind == Table || kind == Sequence {
		return c.general(s)
	}
	ifNotExists, err := c.ifNotExists(orReplace)
	if err != nil {
		return nil, err
	}
	name, err := c.relation()
	if err != nil {
		return nil, err
	}
	if isTemporary {
		name.Relpersistence = "t"
	}
	if kind == Secret {
		return c.setSecret(&SetSecret{Source: c.source(s), Name: name, Create: true, OrReplace: orReplace, IfNotExists: ifNotExists})
	}
	if kind.IsConnector() {
		connector := &CreateConnector{Source: c.source(s), Kind: kind, Name: name, OrReplace: orReplace, IfNotExists: ifNotExists}
		return connector, c.connector(connector)
	}
	stream := &CreateStream{Source: c.source(s), Name: name, OrReplace: orReplace, IfNotExists: ifNotExists}
	if kind == Stream && c.find(c.span, "as") == c.to {
		return stream, c.inputStream(stream)
	}
	if err := c.definingQuery(stream); err != nil || kind == Stream {
		return stream, err
	}
	return &CreateView{
		Source: stream.Source, Name: name, Materialized: kind == MaterializedView, OrReplace: orReplace,
		IfNotExists: ifNotExists, Options: stream.Options, Query: stream.Query, ColumnNames: stream.ColumnNames, NoData: stream.NoData,
	}, nil
}

// temporaryView reads [GLOBAL | LOCAL] TEMPORARY, if that and VIEW come next.
func (c *cursor) temporaryView() bool {
	rest := *c
	_ = rest.accept("global") || rest.accept("local")
	if !rest.accept("temp") && !rest.accept("temporary") || !rest.at("view") {
		return false
	}
	*c = rest
	return true
}

func (c *cursor) ifNotExists(orReplace bool) (bool, error) {
	found := c.accept("if", "not", "exists")
	if orReplace && found {
		return false, sqlerr.New(sqlerr.SyntaxError, "OR REPLACE and IF NOT EXISTS cannot be used together").
			At(c.location(c.from - 3))
	}
	return found, nil
}

// inputStream reads (columns) or OF type, and then the options.
func (c *cursor) inputStream(stream *CreateStream) (err error) {
	switch from := c.from; {
	case c.accept("of"):
		c.skipName()
		var node *pg.Node
		node, err = c.parseAs("CREATE TABLE stream", span{from, c.from}, "")
		stream.OfType = node.GetCreateStmt().GetOfTypename()
	case c.at("("):
		stream.Columns, stream.Constraints, err = c.tableElements()
	default:
		err = c.unexpected(c.from)
	}
	if err != nil {
		return err
	}
	if stream.Options, err = c.withOptions(); err != nil {
		return err
	}
	return c.finish()
}

// columnNames reads names in parentheses, if those come next.
func (c *cursor) columnNames() (list []string, _ error) {
	names, ok := c.acceptGroup()
	if !ok {
		return nil, nil
	}
	node, err := c.parseAs("CREATE VIEW v", span{names.from - 1, c.from}, "AS SELECT")
	for _, name := range node.GetViewStmt().GetAliases() {
		list = append(list, name.GetString_().Sval)
	}
	return list, err
}

// definingQuery reads [(names)] [WITH (…)] AS query, which streams and views share.
func (c *cursor) definingQuery(into *CreateStream) (err error) {
	if into.ColumnNames, err = c.columnNames(); err != nil {
		return err
	}
	if into.Options, err = c.withOptions(); err != nil {
		return err
	}
	if !c.accept("as") {
		return c.unexpected(c.from)
	}
	switch {
	case c.acceptLast("with", "data"):
	case c.acceptLast("with", "no", "data"):
		into.NoData = true
	case c.acceptLast("with", "local", "check", "option"):
		into.Options = append(into.Options, Option{Name: "check_option", Text: "local", Location: c.location(c.to)})
	case c.acceptLast("with", "check", "option"), c.acceptLast("with", "cascaded", "check", "option"):
		into.Options = append(into.Options, Option{Name: "check_option", Text: "cascaded", Location: c.location(c.to)})
	}
	into.Query, err = c.query(c.span)
	return err
}

func (c *cursor) drop(source Source) (Statement, error) {
	drop := &Drop{Source: source, Kind: c.objectKind(), IfExists: c.accept("if", "exists")}
	for more := true; more; more = c.accept(",") {
		name, err := c.relation()
		if err != nil {
			return nil, err
		}
		drop.Names = append(drop.Names, name)
	}
	drop.Cascade = !c.accept("restrict") && c.accept("cascade")
	return drop, c.finish()
}

func (c *cursor) comment(source Source) (Statement, error) {
	kind := c.objectKind()
	name, err := c.relation()
	if err != nil {
		return nil, err
	}
	node, err := c.parseAs("COMMENT ON SCHEMA stream", c.span, "")
	return &Comment{Source: source, Kind: kind, Name: name, Comment: node.GetCommentStmt().GetComment()}, err
}

func (c *cursor) advance(source Source) (Statement, error) {
	if !c.accept("stream") {
		return nil, c.unexpected(c.from)
	}
	name, err := c.relation()
	if err != nil {
		return nil, err
	}
	if !c.accept("to") {
		return nil, c.unexpected(c.from)
	}
	to, err := c.scalar(c.span)
	return &Advance{Source: source, Name: name, To: to}, err
}
