package statement

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/prepared"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// Prepare infers the types of a statement's parameters and columns, and keeps it under a name. The
// statement's Parameters are those that the client has declared, which may be fewer or of unknown type.
func (c *Compiler) Prepare(name string, statement *prepared.Statement) error {
	return c.session.Prepared.Add(name, func() (*prepared.Statement, error) {
		params := translate.Describing(statement.Parameters)
		cmd, err := c.compile(statement.Syntax, params)
		if err != nil {
			return nil, err
		}
		statement.Columns, statement.Created = cmd.Columns, c.session.Env.Now()
		statement.Parameters, err = params.Types()
		return statement, err
	})
}

// Parameters returns the types of a prepared statement's parameters, as ALTER TYPE has left them.
func (c *Compiler) Parameters(statement *prepared.Statement) []types.Type {
	for i, t := range statement.Parameters {
		if t.IsNamed() {
			statement.Parameters[i] = c.session.Env.Translation(nil).Catalog.Present(t)
		}
	}
	return statement.Parameters
}

// Columns returns the columns of a prepared statement's result, or nil if it has none.
func (c *Compiler) Columns(statement *prepared.Statement) []result.Column {
	if fetch, ok := statement.Syntax.(*sqlfront.Fetch); ok {
		return c.cursors.columns(fetch) // the cursor may have been declared since
	}
	return statement.Columns
}

// Bind compiles a prepared statement with values for its parameters.
func (c *Compiler) Bind(statement *prepared.Statement, values []train.Value) (*portal.Command, error) {
	statement.Binds++
	if cmd := c.writes.templateInsert(statement, values); cmd != nil {
		return replanned(c.session.Database, cmd, func() (*portal.Command, error) { return c.compile(statement.Syntax, translate.Bound(values)) }), nil
	}
	cmd, err := c.compile(statement.Syntax, translate.Bound(values))
	if err != nil {
		return nil, err
	}
	sameType := func(a, b result.Column) bool { return a.Type.IsLike(b.Type) }
	if _, isQuery := statement.Syntax.(*sqlfront.Query); isQuery && !slices.EqualFunc(cmd.Columns, statement.Columns, sameType) {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cached plan must not change result type")
	}
	return cmd, nil
}

func (c *Compiler) prepare(prepare *sqlfront.Prepare) *portal.Command {
	return portal.Action("PREPARE", func(context.Context) error {
		declared := make([]types.Type, len(prepare.Types))
		for i, name := range prepare.Types {
			t, err := translate.Type(name, c.session.Env.Translation(nil))
			if err != nil {
				return err
			}
			declared[i] = t.WithMod(-1)
		}
		return c.Prepare(prepare.Name, &prepared.Statement{Syntax: prepare.Statement, SQL: prepare.SQL(), FromSQL: true, Parameters: declared})
	})
}

// arguments finds the statement that an EXECUTE names, and computes its parameters.
func (c *Compiler) arguments(execute *pg.ExecuteStmt, params *translate.Params) (*prepared.Statement, []train.Value, error) {
	statement, err := c.session.Prepared.Find(execute.Name)
	if err != nil {
		return nil, nil, err
	}
	if isUtility(statement.Syntax) {
		return nil, nil, sqlerr.Unsupported("EXECUTE of a utility statement")
	}
	if len(execute.Params) != len(statement.Parameters) {
		return nil, nil, sqlerr.New(sqlerr.SyntaxError, `wrong number of parameters for prepared statement "%s"`, execute.Name).
			WithDetail("Expected %d parameters but got %d.", len(statement.Parameters), len(execute.Params))
	}
	values, parameters := make([]train.Value, len(execute.Params)), c.Parameters(statement)
	for i, node := range execute.Params {
		if values[i], err = translate.Constant(node, parameters[i], c.session.Env.Translation(params)); err != nil {
			return nil, nil, err
		}
	}
	return statement, values, nil
}

func (c *Compiler) execute(execute *pg.ExecuteStmt, params *translate.Params) (*portal.Command, error) {
	statement, values, err := c.arguments(execute, params)
	if err != nil {
		return nil, err
	}
	cmd, err := c.Bind(statement, values)
	if err != nil {
		return nil, sqlerr.From(err).WithoutPosition()
	}
	return cmd, nil
}

// isUtility is true of the statements that only the protocol's Parse can prepare, such as SET and the empty one.
func isUtility(statement sqlfront.Statement) bool {
	plain, ok := statement.(*sqlfront.Plain)
	return statement == nil || ok && plain.Node.GetUpdateStmt() == nil && plain.Node.GetDeleteStmt() == nil && plain.Node.GetMergeStmt() == nil
}

func (c *Compiler) deallocate(deallocate *pg.DeallocateStmt) *portal.Command {
	statements := c.session.Prepared
	if deallocate.Name == "" {
		return portal.Action("DEALLOCATE ALL", func(context.Context) error {
			statements.CloseNamed()
			return nil
		})
	}
	return portal.Action("DEALLOCATE", func(context.Context) error {
		_, err := statements.Find(deallocate.Name)
		statements.Close(deallocate.Name)
		return err
	})
}
