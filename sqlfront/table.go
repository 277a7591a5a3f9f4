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

func (p *parser) tableElement(table *CreateTable, element *pg.Node, s span) (err error) {
	if constraint := element.GetConstraint(); constraint != nil {
		table.Key, err = primaryKey(constraint, table.Key)
		return err
	}
	column, err := p.column(element, s)
	switch {
	case column.Key == nil:
	case table.Key != nil:
		return errSecondKey(column.Key.Location)
	default:
		table.Key = column.Key
	}
	table.Columns = append(table.Columns, column)
	return err
}

// primaryKey converts a constraint, given the key that has been declared before it, if any.
func primaryKey(constraint *pg.Constraint, earlier *PrimaryKey) (*PrimaryKey, error) {
	switch {
	case constraint.Contype != pg.ConstrType_CONSTR_PRIMARY:
		return nil, errConstraint(constraint)
	case earlier != nil:
		return nil, errSecondKey(constraint.Location)
	case constraint.Deferrable || constraint.Indexname+constraint.Indexspace != "" || len(constraint.Including)+len(constraint.Options) > 0:
		return nil, sqlerr.Unsupported("a PRIMARY KEY with anything but its columns").At(constraint.Location)
	}
	key := &PrimaryKey{Name: constraint.Conname, Location: constraint.Location}
	for _, name := range constraint.Keys {
		key.Columns = append(key.Columns, name.GetString_().Sval)
	}
	return key, nil
}

func errSecondKey(location int32) error {
	return sqlerr.New(sqlerr.InvalidTableDefinition, "multiple primary keys for a table are not allowed").At(location)
}

func errConstraint(constraint *pg.Constraint) error {
	return sqlerr.Unsupported("a constraint other than NOT NULL, DEFAULT and PRIMARY KEY").At(constraint.Location)
}

func errKeyOnStream(key *PrimaryKey) error {
	return sqlerr.Unsupported("a PRIMARY KEY on a stream").At(key.Location).
		WithHint("A stream is only ever appended to. Keep rows that have a key in a table.")
}
