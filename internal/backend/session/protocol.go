package session

import (
	"context"
	"errors"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/pgwire"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// Query implements pgwire.Session.
func (s *Session) Query(ctx context.Context, sql string) error {
	s.showActive(sql)
	defer s.showIdle()
	defer s.endMessage()
	s.CloseStatement("")
	s.ClosePortal("")
	defer s.giveBack(0)
	statements, err := s.parse(ctx, sql)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		s.client.EmptyQuery()
		return s.commitImplicit(ctx)
	}
	for i, statement := range statements {
		s.begin().block = len(statements) > 1
		tag, err := s.runSimple(ctx, statement)
		// The last statement is not complete until its commit is.
		if err == nil && i == len(statements)-1 {
			err = s.commitImplicit(ctx)
		}
		if err != nil {
			return err
		}
		s.client.Complete(tag)
	}
	return nil
}

func (s *Session) parse(ctx context.Context, sql string) ([]sqlfront.Statement, error) {
	s.statementCtx = ctx
	if err := s.takeForSyntax(len(sql)); err != nil {
		return nil, err
	}
	return sqlfront.ParseWithin(sql, s.takeForSyntax)
}

func (s *Session) runSimple(ctx context.Context, statement sqlfront.Statement) (tag string, err error) {
	if ctx.Err() != nil { // between the statements of a long script
		return "", context.Cause(ctx)
	}
	err = s.timed(ctx, func(ctx context.Context) (err error) {
		for {
			// Its client has yet to be told any columns, so they are free to change.
			if tag, err = s.runOnce(ctx, statement); !errors.Is(err, errColumnsChanged) {
				return err
			}
		}
	})
	return tag, err
}

func (s *Session) runOnce(ctx context.Context, statement sqlfront.Statement) (tag string, err error) {
	cmd, err := s.compile(statement, nil)
	if err != nil {
		return "", err
	}
	p := &portal{command: cmd, columns: cmd.columns, describes: true}
	defer p.close()
	tag, _, err = s.run(ctx, p, unlimited)
	return tag, err
}

// Parse implements pgwire.Session.
func (s *Session) Parse(ctx context.Context, name, sql string, parameterOIDs []uint32) error {
	s.begin()
	s.showActive(sql)
	if name == "" {
		s.CloseStatement("")
	}
	defer s.giveBack(0)
	statements, err := s.parse(ctx, sql)
	if err != nil {
		return err
	}
	if len(statements) > 1 {
		return sqlerr.New(sqlerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	}
	declared, err := parameterTypes(parameterOIDs)
	if err != nil {
		return err
	}
	var statement sqlfront.Statement
	if len(statements) == 1 {
		statement = statements[0]
	}
	return s.prepare(name, &prepared{statement: statement, sql: sql}, declared)
}

// Bind implements pgwire.Session.
func (s *Session) Bind(ctx context.Context, binding pgwire.Binding) error {
	s.begin()
	s.statementCtx = ctx
	defer s.giveBack(0)
	statement, err := s.prepared(binding.Statement)
	if err != nil {
		return err
	}
	if given, wanted := len(binding.Parameters), len(statement.parameters); given != wanted {
		return sqlerr.New(sqlerr.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`,
			given, binding.Statement, wanted)
	}
	size := int(statement.bytes) // a plan is about as large as its syntax tree
	for _, data := range binding.Parameters {
		size += len(data)
	}
	if err := s.take(size, "the statement's plan and parameters"); err != nil {
		return err
	}
	values, err := s.decodeParameters(statement, binding)
	if err != nil {
		return err
	}
	cmd, err := s.bind(statement, values)
	if err != nil {
		return err
	}
	columns, err := withFormats(cmd.columns, binding.BinaryResults)
	if err != nil {
		return err
	}
	if binding.Portal == "" {
		s.ClosePortal("")
	}
	return s.addPortal(binding.Portal, &portal{command: cmd, columns: columns, sql: statement.sql})
}

func (s *Session) decodeParameters(statement *prepared, binding pgwire.Binding) ([]train.Value, error) {
	values := make([]train.Value, len(statement.parameters))
	for i, data := range binding.Parameters {
		var err error
		switch t := statement.parameters[i]; {
		case data == nil:
			values[i] = train.Null(t)
		case t.Element().IsReference():
			values[i], err = translate.Reference(t, data, binding.BinaryParameters[i], s.environment(nil))
		case binding.BinaryParameters[i]:
			values[i], err = codec.ParseBinary(t, data)
		default:
			values[i], err = codec.Parse(t, string(data), s.settings.zone)
		}
		if err != nil {
			return nil, sqlerr.From(err).WithWhere("parameter $%d", i+1)
		}
	}
	return values, nil
}

// withFormats copies the columns of a result, each in the format that the client asks for.
func withFormats(columns []pgwire.Column, binary []bool) ([]pgwire.Column, error) {
	if columns == nil {
		return nil, nil
	}
	if len(binary) > 1 && len(binary) != len(columns) {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "bind message has %d result formats but query has %d columns",
			len(binary), len(columns))
	}
	formatted := make([]pgwire.Column, len(columns))
	for i, column := range columns {
		column.Binary = len(binary) > 0 && binary[min(i, len(binary)-1)]
		formatted[i] = column
	}
	return formatted, nil
}

// DescribeStatement implements pgwire.Session.
func (s *Session) DescribeStatement(name string) ([]uint32, []pgwire.Column, error) {
	statement, err := s.prepared(name)
	if err != nil {
		return nil, nil, err
	}
	oids := make([]uint32, len(statement.parameters))
	for i, t := range statement.parameters {
		oids[i] = t.OID()
	}
	columns := statement.columns
	if fetch, ok := statement.statement.(*sqlfront.Fetch); ok {
		columns = s.fetchColumns(fetch) // the cursor may have been declared since
	}
	columns, err = withFormats(columns, nil)
	return oids, columns, err
}

// DescribePortal implements pgwire.Session.
func (s *Session) DescribePortal(name string) ([]pgwire.Column, error) {
	p, err := s.portal("portal", name)
	if err != nil {
		return nil, err
	}
	return p.columns, nil
}

// Execute implements pgwire.Session.
func (s *Session) Execute(ctx context.Context, name string, maxRows int64) error {
	s.begin()
	p, err := s.portal("portal", name)
	if err != nil {
		return err
	}
	s.showActive(p.sql)
	if p.command.statement == nil {
		s.client.EmptyQuery()
		return nil
	}
	if err := s.checkNotFailed(p.command.statement); err != nil {
		return err
	}
	if maxRows <= 0 {
		maxRows = unlimited
	}
	return s.timed(ctx, func(ctx context.Context) error {
		opened := p.rows != nil
		tag, suspended, err := s.run(ctx, p, maxRows)
		if suspended && !opened { // it may hold the rows of RETURNING
			p.bytes += s.keep()
		}
		switch {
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

// CloseStatement implements pgwire.Session.
func (s *Session) CloseStatement(name string) {
	if statement := s.statements[name]; statement != nil {
		s.kept -= statement.bytes
		delete(s.statements, name)
	}
}

// ClosePortal implements pgwire.Session.
func (s *Session) ClosePortal(name string) {
	if p := s.portals[name]; p != nil {
		p.close()
		s.kept -= p.bytes
		delete(s.portals, name)
	}
}

// Sync implements pgwire.Session.
func (s *Session) Sync(ctx context.Context) error {
	defer s.endMessage()
	defer s.showIdle()
	defer s.giveBack(0)
	return s.commitImplicit(ctx)
}

// endMessage follows a Query message, or the messages up to a Sync.
func (s *Session) endMessage() {
	if s.txn != nil && s.txn.writes != nil {
		s.txn.writes.EndMessage()
	}
}
