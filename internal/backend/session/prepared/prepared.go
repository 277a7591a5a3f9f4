// Package prepared holds a session's prepared statements, whether PREPARE or the protocol's Parse made them.
package prepared

import (
	"maps"
	"slices"

	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/backend/session/quota"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/session/write"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

const maxStatements = 100_000

// Statement is a parsed statement whose parameters and columns are known. It keeps no plan, since a
// parameter may be a window's size, on which the whole plan depends.
type Statement struct {
	Syntax     sqlfront.Statement // nil if the text was empty
	SQL        string
	FromSQL    bool // PREPARE made it
	Parameters []types.Type
	Columns    []result.Column
	Created    int64

	Binds    int64           // how often it has been given values
	Template *write.Template // of an INSERT that has been bound more than once, or nil

	bytes int64 // retained in the session's account, apart from the template's
}

// Bytes returns the memory that the statement retains.
func (s *Statement) Bytes() int64 { return s.bytes + s.Template.Bytes() }

// Table is the prepared statements of one session, by name. The name "" is the protocol's unnamed statement.
type Table struct {
	memory     *quota.Account
	statements map[string]*Statement
}

// NewTable returns an empty table.
func NewTable(memory *quota.Account) *Table { return &Table{memory, map[string]*Statement{}} }

// Add calls prepare to make a statement, unless the name is taken or the table is full. The statement
// retains the session's transient memory until it is closed.
func (t *Table) Add(name string, prepare func() (*Statement, error)) error {
	if t.statements[name] != nil {
		return sqlerr.New(sqlerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	}
	if len(t.statements) >= maxStatements && name != "" {
		return quota.TooMany("prepared statements", maxStatements, "DEALLOCATE those that are no longer needed.")
	}
	statement, err := prepare()
	if err != nil {
		return err
	}
	statement.bytes = t.memory.RetainSince(0)
	t.statements[name] = statement
	return nil
}

// Find returns a statement.
func (t *Table) Find(name string) (*Statement, error) {
	switch statement := t.statements[name]; {
	case statement != nil:
		return statement, nil
	case name == "":
		return nil, sqlerr.New(sqlerr.InvalidStatementName, "unnamed prepared statement does not exist")
	}
	return nil, sqlerr.New(sqlerr.InvalidStatementName, `prepared statement "%s" does not exist`, name)
}

// List returns the rows of pg_prepared_statements.
func (t *Table) List() (list []pgcatalog.Statement) {
	for _, name := range slices.Sorted(maps.Keys(t.statements)) {
		if s := t.statements[name]; name != "" {
			list = append(list, pgcatalog.Statement{
				Name: name, SQL: s.SQL, Parameters: s.Parameters, Prepared: s.Created, FromSQL: s.FromSQL, Plans: s.Binds,
			})
		}
	}
	return list
}

// Close removes a statement, if there is one of that name.
func (t *Table) Close(name string) {
	if statement := t.statements[name]; statement != nil {
		t.memory.Free(statement.Bytes())
		delete(t.statements, name)
	}
}

// CloseNamed removes all statements but the unnamed one.
func (t *Table) CloseNamed() {
	for name := range t.statements {
		if name != "" {
			t.Close(name)
		}
	}
}
