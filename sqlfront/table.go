package sqlfront

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// createTable reads what follows CREATE TABLE in the statement s.
func (c *cursor) createTable(s span) (_ Statement, err error) {
	table := &CreateTable{Source: c.source(s), IfNotExists: c.accept("if", "not", "exists")}
	if table.Name, err = c.relation(); err != nil {
		return nil, err
	}
	if as := c.find(c.span, "as"); as < c.to {
		return nil, sqlerr.Unsupported("CREATE TABLE AS").At(c.location(as)).
			WithHint("Create the table and fill it with INSERT … SELECT, or use CREATE MATERIALIZED VIEW.")
	}
	elements, ok := c.acceptGroup()
	if !ok {
		return c.general(s) // a syntax error, or a form that is refused by name
	}
	node, err := c.parseAs("CREATE TABLE t", span{elements.from - 1, c.from}, "")
	if err != nil {
		return nil, err
	}
	definitions := c.items(elements)
	for i, element := range node.GetCreateStmt().TableElts {
		if err := c.tableElement(table, element, definitions[i]); err != nil {
			return nil, err
		}
	}
	if table.Options, err = c.withOptions(); err != nil {
		return nil, err
	}
	if !c.empty() {
		if _, err := c.general(s); err != nil {
			return nil, err
		}
		return nil, sqlerr.Unsupported("this clause of CREATE TABLE").At(c.location(c.from))
	}
	return table, nil
}

func (p *parser) tableElement(table *CreateTable, element *pg.Node, s span) error {
	if constraint := element.GetConstraint(); constraint != nil {
		table.Constraints = append(table.Constraints, p.constraint(constraint, s))
		return nil
	}
	column, err := p.column(element, s)
	table.Columns, table.Constraints = append(table.Columns, column), append(table.Constraints, column.Constraints...)
	return err
}
