package sqlfront

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// CreateConnector is CREATE SOURCE or CREATE SINK.
type CreateConnector struct {
	Source
	Kind                   ObjectKind
	Name                   *pg.RangeVar
	OrReplace, IfNotExists bool
	From                   *pg.RangeVar // nil for a source
	Columns                []string     // those of From that a sink sends, or nil for all
	Into                   *pg.RangeVar // nil for a source without INTO, and for a sink into another system
	// Driver is the word that says what is at the other end, such as kafka, generator or stream.
	Driver         string
	DriverLocation int32
	Options        []Option
	Query          *Query // nil unless a source has AS SELECT
	SinceNow       bool   // of a sink
}

// IsConnector is true of sources and sinks.
func (k ObjectKind) IsConnector() bool { return k == DataSource || k == DataSink }

// connector reads what follows the name in CREATE SOURCE or CREATE SINK.
func (c *cursor) connector(st *CreateConnector) error {
	if st.Kind == DataSource {
		return c.dataSource(st)
	}
	return c.dataSink(st)
}

// dataSource reads [INTO relation] FROM driver [WITH (…)] [AS query].
func (c *cursor) dataSource(st *CreateConnector) (err error) {
	if c.accept("into") {
		if st.Into, err = c.relation(); err != nil {
			return err
		}
	}
	if err := c.driver(st, "from"); err != nil {
		return err
	}
	if st.Options, err = c.connectorOptions("with"); err != nil {
		return err
	}
	if c.accept("as") {
		st.Query, err = c.sourceQuery()
		return err
	}
	if st.Driver == "generator" {
		return c.unexpected(c.from).WithHint("A generator needs AS SELECT and a value for each column.")
	}
	return c.finish()
}

// offsetColumn is the key of the word offset in a source's query. That has no OFFSET clause, and a message has a column
// of this name, so the word need not be quoted there.
const offsetColumn = `"offset"`

// sourceQuery reads what follows AS. The query's Text has each offset quoted, so that ParseQuery can read it back.
func (c *cursor) sourceQuery() (*Query, error) {
	var quoted []token
	for i := c.from; i < c.to; i++ {
		if t := &c.tokens[i]; t.key == "offset" && c.tokens[i+1].kind != numberToken {
			t.key, quoted = offsetColumn, append(quoted, *t)
		}
	}
	query, err := c.query(c.span)
	if err != nil || len(quoted) == 0 {
		return query, err
	}
	var text strings.Builder
	copied := int32(0)
	for _, t := range quoted {
		text.WriteString(query.Text[copied:t.start-query.Location] + offsetColumn)
		copied = t.end - query.Location
	}
	query.Text = text.String() + query.Text[copied:]
	return query, nil
}

// dataSink reads FROM relation [(columns)] INTO {driver | STREAM name} [WITH (…)], and SINCE NOW on either side of the options.
func (c *cursor) dataSink(st *CreateConnector) (err error) {
	if !c.accept("from") {
		return c.unexpected(c.from)
	}
	if st.From, err = c.relation(); err != nil {
		return err
	}
	if st.Columns, err = c.columnNames(); err != nil {
		return err
	}
	st.SinceNow = c.accept("since", "now") // as it would follow the FROM of a query
	if err := c.driver(st, "into"); err != nil {
		return err
	}
	if st.Driver == "stream" {
		if st.Into, err = c.relation(); err != nil {
			return err
		}
	}
	st.SinceNow = st.SinceNow || c.accept("since", "now")
	if st.Options, err = c.connectorOptions("with"); err != nil {
		return err
	}
	if st.SinceNow = st.SinceNow || c.accept("since", "now"); !st.SinceNow && c.at("since") {
		return c.unexpected(c.from + 1).WithHint("A sink starts with what its relation holds, or else with SINCE NOW.")
	}
	return c.finish()
}

// driver reads a preposition, and the word that says what is at a connector's other end.
func (c *cursor) driver(st *CreateConnector, preposition string) error {
	if !c.accept(preposition) || c.empty() {
		return c.unexpected(c.from)
	}
	name, ok := c.identifier(c.from)
	if !ok {
		return c.unexpected(c.from)
	}
	st.Driver, st.DriverLocation = name, c.location(c.from)
	c.from++
	return nil
}

// connectorOptions reads a word and a list of options, if that word comes next.
func (c *cursor) connectorOptions(word string) ([]Option, error) {
	if !c.accept(word) {
		return nil, nil
	}
	return c.optionList(c.connectorOption)
}

// connectorOption is option, except that the value may be SECRET name.
func (p *parser) connectorOption(s span) (option Option, err error) {
	value := &cursor{p, span{s.from + 1, s.to}}
	isNull, isSecret := value.at("=", "null"), value.accept("=", "secret") && !value.empty()
	if isSecret {
		s.to = s.from + 1
	}
	switch option, err = p.option(s); {
	case err != nil:
	case isNull:
		err = sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" cannot be null`, option.Name).At(p.location(s.from + 2)).
			WithHint("Leave it out, or remove it with ALTER … RESET.")
	case isSecret:
		option.Secret, err = value.lastRelation()
	default:
		_, isName := p.identifier(s.from + 2)
		option.IsName = isName && s.to == s.from+3
	}
	return option, err
}

// alterConnector reads PAUSE, RESUME, REFRESH, or any number of SET (…) and RESET (…).
func (c *cursor) alterConnector(alter *Alter) error {
	if alter.Refresh = alter.Kind == DataSource && c.accept("refresh"); alter.Refresh {
		return c.refreshedTables(alter)
	}
	alter.Pause = c.accept("pause")
	if alter.Resume = !alter.Pause && c.accept("resume"); alter.Pause || alter.Resume {
		return c.finish()
	}
	for more := true; more; more = c.accept(",") {
		var options []Option
		var err error
		switch {
		case c.at("set"):
			options, err = c.connectorOptions("set")
			alter.Set = append(alter.Set, options...)
		case c.accept("reset"):
			options, err = c.optionList(c.resetOption)
			alter.Reset = append(alter.Reset, options...)
		default:
			err = c.unexpected(c.from).WithHint("ALTER %s takes SET (option = value), RESET (option), PAUSE, RESUME or OWNER TO.", alter.Kind)
		}
		if err != nil {
			return err
		}
	}
	return c.finish()
}

// refreshedTables reads what follows REFRESH: nothing, or TABLE and a list of names.
func (c *cursor) refreshedTables(alter *Alter) error {
	for more := c.accept("table"); more; more = c.accept(",") {
		name, err := c.relation()
		if err != nil {
			return err
		}
		alter.Tables = append(alter.Tables, name)
	}
	return c.finish()
}

func (p *parser) resetOption(s span) (Option, error) {
	if s.to > s.from+1 && p.key(s.from+1) == "=" {
		return Option{}, sqlerr.New(sqlerr.SyntaxError, "RESET must not include values for parameters").At(p.location(s.from + 1))
	}
	return p.option(s)
}
