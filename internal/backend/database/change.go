package database

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/catalog/document"
	"aurora-sql/exec"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate"
)

// change is some DDL under way. Its statements are first staged: each is checked against a catalog of the
// change's own, and alters only that. One commit then stores the difference, and the engine follows.
type change struct {
	db     *Database
	ctx    context.Context
	caller Caller
	at     *eval.Env
	// notices wait for the lock to be free, since a client may be slow to take them.
	notices []*sqlerr.Error

	before, catalog *catalog.Snapshot
	draft           *access.Draft    // the policy that the present statement is changing, if any
	documents       *document.Change // nil unless a statement concerns them
	effects         map[uint64]effect
	pending
	ids *relationIDs // nil unless what is staged may be committed
	// checks concern stored rows. They run again at the commit, when no other can come between.
	checks []func() error

	writes     *exec.Transaction // the rows that go into the same commit, or nil
	disorder   []exec.Disorder
	committed  bool
	recomputed []*catalog.Relation // the replaced views that are computed afresh, and so can switch at any position
	awaited    []*catalog.Relation // the persistent queries that have to catch up before it ends
}

// effect is what the engine has to do about a relation that it already knows. Each includes those before it.
type effect int

const (
	altered effect = iota + 1
	resumed
	rebuilt
)

func (db *Database) newChange(ctx context.Context, caller Caller) *change {
	return &change{db: db, ctx: ctx, caller: caller, effects: map[uint64]effect{}, pending: pending{broken: map[uint64]breakage{}}}
}

// ownChange is one that the server makes for itself, and that nothing cancels.
func (db *Database) ownChange() *change {
	return db.newChange(context.Background(), Caller{Identity: access.As(access.Founder)})
}

// begin starts staging from some definitions.
func (c *change) begin(before *catalog.Snapshot) {
	c.before, c.catalog, c.at = before, before, &eval.Env{Zone: c.caller.Zone, Style: c.caller.Style, Now: datetime.FromTime(c.db.clock.Now())}
}

// pause lets go of what staging has locked.
func (c *change) pause() {
	if c.documents != nil {
		c.documents.End()
	}
}

// replay stages a statement of a transaction, for the first time or again.
func (c *change) replay(st *statement) error {
	c.caller, c.at, c.ids = st.caller, &eval.Env{Zone: st.caller.Zone, Style: st.caller.Style, Now: st.now}, &relationIDs{allotted: &st.ids}
	if err := c.policy().Vouch(st.caller.Identity); err != nil {
		return err
	}
	if c.policy().Name(st.caller.Current) != st.role {
		return errConcurrentDDL(`Another transaction has created or renamed a role, so "%s" is no longer the current one.`, st.role)
	}
	return st.stage(c)
}

// run stages some work and commits it, under the database's lock.
func (c *change) run(stage func(*change) error) error {
	defer c.db.watchers.notify()
	release, err := c.lock()
	if err != nil {
		return err
	}
	defer release()
	c.db.connectors.Halt()
	defer func() { c.db.connectors.Start(c.db.Catalog()) }()
	c.begin(c.db.Catalog())
	defer c.pause()
	c.ids = &relationIDs{allotted: new([]uint64)}
	if err := stage(c); err != nil {
		return err
	}
	return c.commit()
}

var errLockTimeout = sqlerr.New(sqlerr.LockNotAvailable, "canceling statement due to lock timeout")

func (c *change) lock() (release func(), err error) {
	ctx, cancel := context.WithCancelCause(c.ctx)
	defer cancel(nil)
	if timeout := c.caller.LockTimeout; timeout > 0 {
		defer c.db.clock.AfterFunc(timeout, func() { cancel(errLockTimeout) })()
	}
	return c.db.engine.HoldDefinitions(ctx)
}

func (c *change) notice(notice *sqlerr.Error) { c.notices = append(c.notices, notice) }

func (c *change) sendNotices() {
	for _, notice := range c.notices {
		c.caller.Notify(notice)
	}
}

// environment is what a statement needs to be translated against the staged definitions.
func (c *change) environment() *translate.Env { return Environment(c.catalog, c.at) }

// isNew is true of a relation that the change has made.
func (c *change) isNew(r *catalog.Relation) bool { return c.before.ByID(r.ID) == nil }

// starts is true of a relation that the change gives a persistent query, its first or another.
func (c *change) starts(r *catalog.Relation) bool {
	return r.IsPersistent() && (c.isNew(r) || c.effects[r.ID] == rebuilt)
}

// add stages a new relation.
func (c *change) add(relation *catalog.Relation) {
	if c.ids != nil {
		relation.ID = c.ids.next(c.db, relation.ID)
	}
	c.editPolicy().Adopt(relation.Object())
	c.put(relation)
}

// put stages new or changed definitions, and the edited policy.
func (c *change) put(relations ...*catalog.Relation) {
	if len(relations) > 0 {
		c.catalog = c.catalog.With(relations...)
	}
	if c.draft != nil {
		c.catalog, c.draft = c.catalog.WithPolicy(c.draft.Policy), nil
	}
}

// remove stages the end of some relations, and of their rows.
func (c *change) remove(relations []*catalog.Relation) {
	for _, relation := range relations {
		c.editPolicy().Forget(relation.Object())
		c.mend(relation)
	}
	c.catalog = c.catalog.Without(relations)
	c.put()
}

func (c *change) affect(r *catalog.Relation, e effect) { c.effects[r.ID] = max(c.effects[r.ID], e) }
