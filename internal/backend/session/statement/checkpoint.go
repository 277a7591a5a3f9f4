package statement

import (
	"context"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
)

func (c *Compiler) checkpoint(ctx context.Context) error {
	if !c.session.Transactions.Policy().HasRightsOf(c.session.Env.Role(), access.Checkpoint) {
		return sqlerr.New(sqlerr.InsufficientPrivilege, "must be superuser or have privileges of pg_checkpoint to do CHECKPOINT")
	}
	return c.session.Database.Maintenance().Checkpoint(ctx)
}
