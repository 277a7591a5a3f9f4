package session

import (
	"context"

	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/prepared"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate"
)

// These methods run a statement in steps, as PostgreSQL's extended query protocol does: Parse, Bind,
// Execute. All the steps up to a Sync are one implicit transaction.

// Parse prepares a statement. parameterOIDs gives the types of the first parameters; 0 asks for one to be inferred.
func (s *Session) Parse(ctx context.Context, name, sql string, parameterOIDs []uint32) error {
	s.transactions.Begin()
	s.showActive(sql)
	if name == "" {
		s.prepared.Close("")
	}
	defer s.memory.ReleaseTo(0)
	statements, err := s.parse(ctx, sql)
	if err != nil {
		return err
	}
	statement := &prepared.Statement{SQL: sql}
	if len(statements) > 1 {
		return sqlerr.New(sqlerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	} else if len(statements) == 1 {
		statement.Syntax = statements[0]
	}
	if statement.Parameters, err = s.parameterTypes(parameterOIDs); err != nil {
		return err
	}
	return s.compiler.Prepare(name, statement)
}

// Binding is the values for a prepared statement's parameters. Bind does not keep its slices.
type Binding struct {
	Portal, Statement string
	Parameters        [][]byte // nil for NULL
	BinaryParameters  []bool   // one for each parameter
	BinaryResults     []bool   // none for all text, one for all columns, or one for each
}

// Bind makes a portal from a prepared statement.
func (s *Session) Bind(ctx context.Context, binding Binding) error {
	s.transactions.Begin()
	s.env.SetContext(ctx)
	defer s.memory.ReleaseTo(0)
	statement, err := s.prepared.Find(binding.Statement)
	if err != nil {
		return err
	}
	if given, wanted := len(binding.Parameters), len(statement.Parameters); given != wanted {
		return sqlerr.New(sqlerr.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`,
			given, binding.Statement, wanted)
	}
	size := int(statement.Bytes()) // a plan is about as large as its syntax tree
	for _, data := range binding.Parameters {
		size += len(data)
	}
	if err := s.memory.Take(size, "the statement's plan and parameters"); err != nil {
		return err
	}
	values, err := s.decodeParameters(s.compiler.Parameters(statement), binding)
	if err != nil {
		return err
	}
	cmd, err := s.compiler.Bind(statement, values)
	if err != nil {
		return err
	}
	columns, err := portal.WithFormats(cmd.Columns, binding.BinaryResults)
	if err != nil {
		return err
	}
	if binding.Portal == "" {
		s.portals.Close("")
	}
	return s.portals.Add(binding.Portal, &portal.Portal{Command: cmd, Columns: columns, SQL: statement.SQL})
}

func (s *Session) decodeParameters(parameters []types.Type, binding Binding) ([]train.Value, error) {
	values := make([]train.Value, len(parameters))
	for i, data := range binding.Parameters {
		var err error
		switch t := parameters[i]; {
		case data == nil:
			values[i] = train.Null(t)
		case t.Element().IsReference():
			values[i], err = translate.Reference(t, data, binding.BinaryParameters[i], s.env.Translation(nil))
		case binding.BinaryParameters[i]:
			values[i], err = codec.ParseBinary(t, data)
		default:
			values[i], err = codec.Parse(t, string(data), s.env.Zone())
		}
		if err != nil {
			return nil, sqlerr.From(err).WithWhere("parameter $%d", i+1)
		}
	}
	return values, nil
}

// DescribeStatement returns the types of a prepared statement's parameters, and its columns or nil.
func (s *Session) DescribeStatement(name string) ([]types.Type, []result.Column, error) {
	statement, err := s.prepared.Find(name)
	if err != nil {
		return nil, nil, err
	}
	columns, err := portal.WithFormats(s.compiler.Columns(statement), nil)
	return statement.Parameters, columns, err
}

// DescribePortal returns a portal's columns, or nil if it has no rows.
func (s *Session) DescribePortal(name string) ([]result.Column, error) {
	p, err := s.portals.Find("portal", name)
	if err != nil {
		return nil, err
	}
	return p.Columns, nil
}

// Execute runs a portal for at most maxRows rows, or for all if that is 0.
func (s *Session) Execute(ctx context.Context, name string, maxRows int64) error {
	s.transactions.Begin()
	p, err := s.portals.Find("portal", name)
	if err != nil {
		return err
	}
	s.showActive(p.SQL)
	if p.Command.Statement == nil {
		s.client.EmptyQuery()
		return nil
	}
	if err := s.transactions.CheckNotFailed(p.Command.Statement); err != nil {
		return err
	}
	if maxRows <= 0 {
		maxRows = result.Unlimited
	}
	return s.runStatement(ctx, func(ctx context.Context) error {
		switch tag, suspended, err := s.portals.Execute(ctx, p, maxRows); {
		case err != nil:
			return err
		case suspended:
			s.client.Suspended()
		default:
			s.client.Complete(tag)
		}
		return nil
	})
}

// CloseStatement removes a prepared statement, if there is one of that name.
func (s *Session) CloseStatement(name string) { s.prepared.Close(name) }

// ClosePortal closes a portal, if there is one of that name.
func (s *Session) ClosePortal(name string) { s.portals.Close(name) }

// Sync commits the implicit transaction of the steps before it.
func (s *Session) Sync(ctx context.Context) error {
	defer s.transactions.EndMessage()
	defer s.showIdle()
	defer s.memory.ReleaseTo(0)
	return s.commitImplicit(ctx)
}

func (s *Session) parameterTypes(oids []uint32) ([]types.Type, error) {
	declared := make([]types.Type, len(oids))
	for i, oid := range oids {
		kind, ok := types.ByOID(oid)
		if declared[i] = kind.Type(); !ok && oid != 0 {
			declared[i], ok = s.env.Translation(nil).Catalog.TypeByOID(oid)
		}
		if !ok && oid != 0 {
			return nil, sqlerr.Unsupported("the type with OID %d, which parameter $%d has,", oid, i+1)
		}
	}
	return declared, nil
}
