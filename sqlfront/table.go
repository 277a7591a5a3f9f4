package sqlfront

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// CreateTable is CREATE TABLE, or SELECT INTO.
type CreateTable struct {
	Source
	Name               *pg.RangeVar // its Relpersistence says whether the table is temporary
	IfNotExists        bool
	Columns            []Column
	Constraints        []Constraint // in the order written, with those of the columns
	Options            []Option
	OnCommit           pg.OnCommitAction
	Method, Tablespace string // or ""

	// These are for a table that is made from Query, or from Execute.
	Query       *Query
	Execute     *pg.ExecuteStmt
	ColumnNames []string
	NoData      bool
}

// HasQuery reports whether the table takes its columns from a query.
func (t *CreateTable) HasQuery() bool { return t.Query != nil || t.Execute != nil }

// tableKeywords reads [TEMPORARY | UNLOGGED] TABLE, if that comes next, and gives the relpersistence.
func (c *cursor) tableKeywords() (persistence string, found bool) {
	rest := *c
	switch scoped := rest.accept("global") || rest.accept("local"); {
	case rest.accept("temp"), rest.accept("temporary"):
		persistence = "t"
	case scoped:
		return "", false
	case rest.accept("unlogged"):
		persistence = "u"
	default:
		persistence = "p"
	}
	if found = rest.accept("table"); found {
		*c = rest
	}
	return persistence, found
}

// createTable reads what follows CREATE TABLE in the statement s.
func (c *cursor) createTable(s span, persistence string) (_ Statement, err error) {
	table := &CreateTable{Source: c.source(s), IfNotExists: c.accept("if", "not", "exists"), OnCommit: pg.OnCommitAction_ONCOMMIT_NOOP}
	if table.Name, err = c.relation(); err != nil {
		return nil, err
	}
	table.Name.Relpersistence = persistence
	as := c.find(c.span, "as")
	switch {
	case as < c.to:
		if table.ColumnNames, err = c.columnNames(); err == nil {
			err = (&cursor{c.parser, span{as + 1, c.to}}).tableQuery(table)
		}
		c.to = as
	case c.at("("):
		table.Columns, table.Constraints, err = c.tableElements()
	case c.empty():
		err = c.unexpected(c.from)
	}
	if err == nil {
		err = c.tableClauses(table)
	}
	if err != nil || c.empty() {
		return table, err
	}
	if _, err := c.general(s); err != nil {
		return nil, err
	}
	return nil, sqlerr.Unsupported("CREATE TABLE … %s", strings.ToUpper(c.text(c.from))).At(c.location(c.from))
}

// tableElements reads the columns and the constraints of a table or a stream, in their parentheses.
func (c *cursor) tableElements() (columns []Column, constraints []Constraint, _ error) {
	from := c.from
	elements, closed := c.acceptGroup()
	if !closed {
		c.from = c.to // the parser will find the first fault
	}
	node, err := c.parseAs("CREATE TABLE stream", span{from, c.from}, "")
	if err != nil {
		return nil, nil, err
	}
	definitions := c.items(elements)
	for i, element := range node.GetCreateStmt().TableElts {
		if constraint := element.GetConstraint(); constraint != nil {
			constraints = append(constraints, c.constraint(constraint, definitions[i]))
			continue
		}
		column, err := c.column(element, definitions[i])
		if err != nil {
			return nil, nil, err
		}
		columns, constraints = append(columns, column), append(constraints, column.Constraints...)
	}
	return columns, constraints, nil
}

// tableClauses reads the clauses that follow the columns, as far as it knows them.
func (c *cursor) tableClauses(table *CreateTable) (err error) {
	if c.accept("using") {
		if table.Method, err = c.word(); err != nil {
			return err
		}
	}
	if !c.accept("without", "oids") {
		if table.Options, err = c.withOptions(); err != nil {
			return err
		}
	}
	switch {
	case c.accept("on", "commit", "drop"):
		table.OnCommit = pg.OnCommitAction_ONCOMMIT_DROP
	case c.accept("on", "commit", "delete", "rows"):
		table.OnCommit = pg.OnCommitAction_ONCOMMIT_DELETE_ROWS
	case c.accept("on", "commit", "preserve", "rows"):
		table.OnCommit = pg.OnCommitAction_ONCOMMIT_PRESERVE_ROWS
	}
	if c.accept("tablespace") {
		table.Tablespace, err = c.word()
	}
	return err
}

// word reads a name that has no schema.
func (c *cursor) word() (string, error) {
	name, ok := c.identifier(c.from)
	if !ok || c.empty() {
		return "", c.unexpected(c.from)
	}
	c.from++
	return name, nil
}

// tableQuery reads what follows the AS of CREATE TABLE.
func (c *cursor) tableQuery(table *CreateTable) (err error) {
	if tail := (cursor{c.parser, span{max(c.from, c.to-3), c.to}}); tail.at("with", "no", "data") {
		c.to, table.NoData = c.to-3, true
	} else if tail.from = max(c.from, c.to-2); tail.at("with", "data") {
		c.to -= 2
	}
	if !c.at("execute") {
		table.Query, err = c.query(c.span)
		return err
	}
	node, err := c.parseAs("", c.span, "")
	table.Execute = node.GetExecuteStmt()
	return err
}

// selectInto turns a statement that is SELECT INTO into the CREATE TABLE AS that it means.
func selectInto(statement Statement, err error) (Statement, error) {
	query, isQuery := statement.(*Query)
	if !isQuery {
		return statement, err
	}
	first := query.Select
	for first.Larg != nil {
		first = first.Larg
	}
	if first.IntoClause == nil {
		return query, nil
	}
	table := &CreateTable{Source: query.Source, Name: first.IntoClause.Rel, OnCommit: pg.OnCommitAction_ONCOMMIT_NOOP, Query: query}
	first.IntoClause = nil
	return table, nil
}
