package sqlfront

import (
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
	Into                   *pg.RangeVar
	Options                []Option
	Query                  *Query // nil for a sink
}

// IsConnector is true of sources and sinks.
func (k ObjectKind) IsConnector() bool { return k == DataSource || k == DataSink }

// connector reads what follows the name in CREATE SOURCE or CREATE SINK.
func (c *cursor) connector(st *CreateConnector) (err error) {
	if st.Kind == DataSource {
		if st.Into, err = c.relationAfter("into"); err == nil {
			err = c.driver(st.Kind, "from", "generator")
		}
	} else if st.From, err = c.relationAfter("from"); err == nil {
		if err = c.driver(st.Kind, "into", "stream"); err == nil {
			st.Into, err = c.relation()
		}
	}
	if err != nil {
		return err
	}
	if st.Options, err = c.withOptions(); err != nil {
		return err
	}
	if st.Kind == DataSink {
		return c.finish()
	}
	if !c.accept("as") {
		return c.unexpected(c.from).WithHint("A generator needs AS SELECT and a value for each column.")
	}
	st.Query, err = c.query(c.span)
	return err
}

func (c *cursor) relationAfter(word string) (*pg.RangeVar, error) {
	if !c.accept(word) {
		return nil, c.unexpected(c.from)
	}
	return c.relation()
}

// driver reads a preposition, and the word that says what is at a connector's other end.
func (c *cursor) driver(kind ObjectKind, preposition, known string) error {
	if c.accept(preposition, known) {
		return nil
	}
	if !c.accept(preposition) || c.empty() {
		return c.unexpected(c.from)
	}
	return sqlerr.Unsupported("a %s of kind %s", foldCase(string(kind)), c.text(c.from)).At(c.location(c.from)).
		WithHint("Write CREATE SOURCE name INTO stream FROM generator, or CREATE SINK name FROM stream INTO STREAM stream.")
}

// alterConnector reads SET (…), PAUSE or RESUME.
func (c *cursor) alterConnector(alter *Alter) (err error) {
	switch {
	case c.accept("pause"):
		alter.Pause = true
	case c.accept("resume"):
		alter.Resume = true
	case c.accept("set"):
		if alter.Set, err = c.options(); err != nil {
			return err
		}
	default:
		return c.unexpected(c.from).WithHint("ALTER %s takes SET (option = value), PAUSE, RESUME or OWNER TO.", alter.Kind)
	}
	return c.finish()
}
