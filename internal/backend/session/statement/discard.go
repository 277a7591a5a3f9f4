package statement

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/base/sqlerr"
)

func (c *Compiler) discard(discard *pg.DiscardStmt) *portal.Command {
	if discard.Target == pg.DiscardMode_DISCARD_TEMP {
		return portal.Action("DISCARD TEMP", c.session.Transactions.DiscardTemporary)
	}
	if discard.Target == pg.DiscardMode_DISCARD_SEQUENCES {
		return portal.Action("DISCARD SEQUENCES", func(context.Context) error {
			c.session.Env.DiscardSequences()
			return nil
		})
	}
	if discard.Target == pg.DiscardMode_DISCARD_PLANS {
		return portal.Action("DISCARD PLANS", doNothing) // no cached plan can be stale
	}
	return portal.Action("DISCARD ALL", func(ctx context.Context) error {
		if c.session.Transactions.Current().InBlock() {
			return sqlerr.New(sqlerr.ActiveTransaction, "DISCARD ALL cannot run inside a transaction block")
		}
		c.session.Portals.CloseCursors()
		c.session.Prepared.CloseNamed()
		c.session.Settings.Discard()
		c.session.Env.DiscardSequences()
		c.session.Transactions.Locks().ReleaseAllLasting()
		return c.session.Transactions.DiscardTemporary(ctx)
	})
}
