package staging

import (
	"context"

	"aurora-sql/internal/function/eval"
)

// Statement is a statement of a transaction, with all that is needed to stage it again to the same effect.
type Statement struct {
	step   Step
	caller Caller
	role   string // the name of the caller's role, whose ID is provisional if the transaction created it
	now    int64
	ids    reservedIDs
	memo   Memo

	premises premises
}

// NewStatement captures a statement that is about to be staged in this change for the first time.
func (c *Change) NewStatement(step Step, caller Caller, now int64) *Statement {
	return &Statement{step: step, caller: caller, role: c.Policy().Name(caller.Current), now: now}
}

// Stage stages a statement of a transaction, for the first time or again. After an error the change is unusable.
func (c *Change) Stage(ctx context.Context, st *Statement) error {
	st.ids.used, c.needs = 0, Needs{}
	c.ctx, c.caller, c.ids, c.memo = ctx, st.caller, &st.ids, &st.memo
	defer st.memo.Seal()
	c.at = &eval.Env{Zone: st.caller.Zone, Style: st.caller.Style, Now: st.now}
	if err := c.Policy().CheckIdentity(st.caller.Identity); err != nil {
		return err
	}
	if c.Policy().Name(st.caller.Current) != st.role {
		return Conflict(`Another transaction has created or renamed a role, so "%s" is no longer the current one.`, st.role)
	}
	before := c.catalog
	if err := st.step(c); err != nil {
		return err
	}
	return c.checkLifetimes(before)
}
