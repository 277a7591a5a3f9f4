package session

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/pgwire"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// prepared is a statement whose parameters and columns are known. It is compiled afresh for each
// set of values, since a parameter may be a window's size, on which the whole plan depends. Only
// an INSERT of VALUES keeps a template.
type prepared struct {
	statement  sqlfront.Statement // nil if the text was empty
	parameters []types.Type
	columns    []pgwire.Column
	bytes      int64
	template   *template

	// These are for pg_prepared_statements.
	sql            string
	fromSQL        bool
	created, plans int64
}

func parameterTypes(oids []uint32) ([]types.Type, error) {
	declared := make([]types.Type, len(oids))
	for i, oid := range oids {
		kind, ok := types.ByOID(oid)
		if !ok && oid != 0 {
			return nil, sqlerr.Unsupported("the type with OID %d, which parameter $%d has,", oid, i+1)
		}
		declared[i] = kind.Type()
	}
	return declared, nil
}

func (s *Session) prepare(name string, p *prepared, declared []types.Type) error {
	if s.statements[name] != nil {
		return sqlerr.New(sqlerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	}
	if len(s.statements) >= maxStatements && name != "" {
		return errTooMany("prepared statements", maxStatements, "DEALLOCATE those that are no longer needed.")
	}
	params := translate.Describing(declared)
	cmd, err := s.compile(p.statement, params)
	if err != nil {
		return err
	}
	inferred, err := params.Types()
	if err != nil {
		return err
	}
	p.parameters, p.columns, p.bytes, p.created = inferred, cmd.columns, s.keep(), s.now()
	s.statements[name] = p
	return nil
}

func (s *Session) prepared(name string) (*prepared, error) {
	switch statement := s.statements[name]; {
	case statement != nil:
		return statement, nil
	case name == "":
		return nil, sqlerr.New(sqlerr.InvalidStatementName, "unnamed prepared statement does not exist")
	}
	return nil, sqlerr.New(sqlerr.InvalidStatementName, `prepared statement "%s" does not exist`, name)
}

// bind compiles a prepared statement with values for its parameters.
func (s *Session) bind(statement *prepared, values []train.Value) (*command, error) {
	statement.plans++
	if cmd := s.bindInsert(statement, values); cmd != nil {
		return cmd, nil
	}
	cmd, err := s.compile(statement.statement, translate.Bound(values))
	if err != nil {
		return nil, err
	}
	sameType := func(a, b pgwire.Column) bool { return a.Type.Kind == b.Type.Kind }
	if _, isQuery := statement.statement.(*sqlfront.Query); isQuery && !slices.EqualFunc(cmd.columns, statement.columns, sameType) {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cached plan must not change result type")
	}
	return cmd, nil
}

func (s *Session) compilePrepare(prepare *sqlfront.Prepare) *command {
	return action("PREPARE", func(context.Context) error {
		declared := make([]types.Type, len(prepare.Types))
		for i, name := range prepare.Types {
			t, err := translate.Type(name)
			if err != nil {
				return err
			}
			declared[i] = t.WithMod(-1)
		}
		return s.prepare(prepare.Name, &prepared{statement: prepare.Statement, sql: prepare.SQL(), fromSQL: true}, declared)
	})
}

func (s *Session) compileExecute(execute *pg.ExecuteStmt, params *translate.Params) (*command, error) {
	statement, err := s.prepared(execute.Name)
	if err != nil {
		return nil, err
	}
	if plain, ok := statement.statement.(*sqlfront.Plain); ok && plain.Node.GetUpdateStmt() == nil && plain.Node.GetDeleteStmt() == nil || statement.statement == nil {
		return nil, sqlerr.Unsupported("EXECUTE of a utility statement")
	}
	if len(execute.Params) != len(statement.parameters) {
		return nil, sqlerr.New(sqlerr.SyntaxError, `wrong number of parameters for prepared statement "%s"`, execute.Name).
			WithDetail("Expected %d parameters but got %d.", len(statement.parameters), len(execute.Params))
	}
	values := make([]train.Value, len(execute.Params))
	for i, node := range execute.Params {
		if values[i], err = translate.Constant(node, statement.parameters[i], s.environment(params)); err != nil {
			return nil, err
		}
	}
	cmd, err := s.bind(statement, values)
	if err != nil {
		return nil, sqlerr.From(err).Elsewhere()
	}
	return cmd, nil
}

func (s *Session) compileDeallocate(deallocate *pg.DeallocateStmt) *command {
	if deallocate.Name == "" {
		return action("DEALLOCATE ALL", func(context.Context) error {
			s.deallocateAll()
			return nil
		})
	}
	return action("DEALLOCATE", func(context.Context) error {
		_, err := s.prepared(deallocate.Name)
		s.CloseStatement(deallocate.Name)
		return err
	})
}

func (s *Session) deallocateAll() {
	for name := range s.statements {
		if name != "" {
			s.CloseStatement(name)
		}
	}
}

func (s *Session) compileDiscard(discard *pg.DiscardStmt) *command {
	if discard.Target != pg.DiscardMode_DISCARD_ALL {
		// No cached plan can be stale, and there are no sequences or temporary objects.
		return action("DISCARD "+discard.Target.String()[len("DISCARD_"):], func(context.Context) error { return nil })
	}
	return action("DISCARD ALL", func(context.Context) error {
		if s.txn.inBlock() {
			return sqlerr.New(sqlerr.ActiveTransaction, "DISCARD ALL cannot run inside a transaction block")
		}
		s.closeCursors()
		s.deallocateAll()
		s.restoreSettings(s.defaults, s.defaults)
		return nil
	})
}
