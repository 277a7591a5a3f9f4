package sqlfront

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// CreateSchema is CREATE SCHEMA.
type CreateSchema struct {
	Source
	Stmt     *pg.CreateSchemaStmt // without its elements
	Elements []Statement          // the CREATE and GRANT statements inside it
}

// createSchema reads what follows CREATE SCHEMA in the statement s. Its elements are read as statements, so they may be of the
// dialect.
func (c *cursor) createSchema(s span) (Statement, error) {
	var starts []int
	for i := range c.outer(c.span) {
		switch before := c.key(i - 1); {
		case before == "." || before == "as":
		case c.key(i) == "create" && before != "grant" && before != ",", c.key(i) == "grant" && before != "with":
			starts = append(starts, i)
		}
	}
	starts = append(starts, s.to)
	head, err := c.general(span{s.from, starts[0]})
	if err != nil {
		return nil, err
	}
	schema := &CreateSchema{Source: c.source(s), Stmt: head.(*Plain).Node.GetCreateSchemaStmt()}
	if schema.Stmt.IfNotExists && len(starts) > 1 {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "CREATE SCHEMA IF NOT EXISTS cannot include schema elements").At(c.location(starts[0]))
	}
	for i, start := range starts[:len(starts)-1] {
		element, err := c.statement(span{start, starts[i+1]})
		if err != nil {
			return nil, err
		}
		schema.Elements = append(schema.Elements, element)
	}
	return schema, nil
}
