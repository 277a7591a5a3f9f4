package statement

import (
	"context"

	"aurora-sql/internal/backend/ddl"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// ddl compiles any statement that dispatch has no case for. It refuses those that are not DDL.
func (c *Compiler) ddl(statement sqlfront.Statement) (*portal.Command, error) {
	tag := ddl.Tag(statement)
	if tag == "" {
		return nil, sqlerr.Unsupported("%s", commandName(statement.SQL()))
	}
	return portal.Action(tag, func(ctx context.Context) error {
		if err := c.session.Transactions.Current().CheckWritable(tag); err != nil {
			return err
		}
		return c.session.Transactions.Define(ctx, statement)
	}), nil
}
