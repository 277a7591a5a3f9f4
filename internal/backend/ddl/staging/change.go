// Package staging holds DDL that has been checked but not committed.
//
// A Change starts from a snapshot of the catalog. Each statement is checked against the change's own
// catalog and alters only that, so staging takes no lock on the definitions and can be abandoned or
// repeated freely. The change also records what the engine will have to do once it commits.
package staging

import (
	"context"
	"maps"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/catalog/document"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate"
)

// Caller is the session for which DDL runs.
type Caller struct {
	access.Identity
	SearchPath  catalog.SearchPath
	TempSchema  string // the name of its own, which may not exist yet; empty if it cannot have one
	Zone        *datetime.Zone
	Style       codec.Style
	TableMethod string              // the access method of new tables, or "" for heap
	Started     int64               // the timestamp of its transaction, or 0 if it has none
	LockTimeout time.Duration       // 0 for none
	Notify      func(*sqlerr.Error) // takes notices and warnings
	// Setting checks the SET or RESET clause of an ALTER ROLE, and returns what to store, if anything.
	Setting func(*pg.VariableSetStmt, *access.Policy) (*access.Setting, error)
}

// Step stages one statement.
type Step func(*Change) error

// Change is the staged effect of some statements of DDL.
type Change struct {
	host Host

	// These belong to the statement that is being staged.
	ctx    context.Context
	caller Caller
	at     *eval.Env
	draft  *access.Draft // the policy that it is editing, if any
	ids    *reservedIDs  // nil unless the change may be committed
	memo   *Memo
	needs  Needs

	before, catalog *catalog.Snapshot
	absorbed        bool                    // before is newer than what some statements were staged on
	sketch          catalog.MutableSnapshot // see MakeMutable
	documents       *document.Change        // nil unless a statement concerns them
	effects         map[uint64]Effect
	sentRows        map[uint64]*SentRows
	batch           batch
	commitChecks    []func() error
	notices         []*sqlerr.Error // held back, since a slow client must not be written to under a lock
}

// New begins a change on top of some definitions. now is the timestamp of its statements.
func New(ctx context.Context, host Host, caller Caller, before *catalog.Snapshot, now int64) *Change {
	return &Change{
		host: host, ctx: ctx, caller: caller, memo: &Memo{}, at: &eval.Env{Zone: caller.Zone, Style: caller.Style, Now: now},
		before: before, catalog: before, effects: map[uint64]Effect{}, sentRows: map[uint64]*SentRows{},
		batch: batch{broken: map[uint64]breakage{}},
	}
}

// Before returns the definitions that the change began with.
func (c *Change) Before() *catalog.Snapshot { return c.before }

// Catalog returns the definitions with all that has been staged.
func (c *Change) Catalog() *catalog.Snapshot { return c.catalog }

// MakeMutable makes the change's catalog one that can be edited in place, for a change that will never be committed.
func (c *Change) MakeMutable() catalog.MutableSnapshot {
	c.sketch = c.before.Mutable(c.EditPolicy().Policy)
	c.catalog = c.sketch.Snapshot
	return c.sketch
}

// Caller returns the session that runs the current statement.
func (c *Change) Caller() Caller { return c.caller }

// Path returns what the caller's search path means with all that has been staged.
func (c *Change) Path() catalog.Path {
	return c.catalog.Path(c.caller.SearchPath, c.caller.Current, c.caller.TempSchema)
}

// Eval returns the time zone, the style and the timestamp of the current statement.
func (c *Change) Eval() *eval.Env { return c.at }

// Options returns the parser for the current statement's options.
func (c *Change) Options() option.Parser { return option.NewParser(c.Environment, c.Notice) }

// SendNotices passes the held notices to a function, and forgets them.
func (c *Change) SendNotices(send func(*sqlerr.Error)) {
	for _, notice := range c.notices {
		send(notice)
	}
	c.notices = nil
}

// Notice holds a notice or a warning for SendNotices.
func (c *Change) Notice(notice *sqlerr.Error) { c.notices = append(c.notices, notice) }

// Environment returns what a statement needs to be translated against the staged definitions.
func (c *Change) Environment() *translate.Env {
	env := stored.Environment(c.catalog, c.at)
	env.Path = c.Path()
	return env
}

// Reader writes stored texts as the caller would have to write them now.
func (c *Change) Reader() translate.Reader { return stored.Reader(c.catalog, c.Path(), c.at.Zone) }

// StoredText gives the stored form of a query or an expression that the current statement has written.
func (c *Change) StoredText(sql string, bindings translate.Bindings) *catalog.Query {
	return &catalog.Query{
		SQL: sql, TimeZone: c.at.Zone.Name(), Style: c.at.Style, Time: c.at.Now, Bindings: bindings,
	}
}

// Policy returns the roles and privileges with all that has been staged.
func (c *Change) Policy() *access.Policy { return c.catalog.Policy() }

// IsNew reports whether the change creates a relation.
func (c *Change) IsNew(r *catalog.Relation) bool { return c.before.ByID(r.ID) == nil }

// Redefines reports whether the change creates a relation, or alters it in a way that concerns the engine.
func (c *Change) Redefines(r *catalog.Relation) bool {
	old := c.before.ByID(r.ID)
	return old == nil || c.effects[r.ID] != None || r.Kind == catalog.Table && !r.SameLayout(old)
}

// Starts reports whether the change gives a relation a persistent query, either its first or a replacement.
func (c *Change) Starts(r *catalog.Relation) bool {
	return r.IsPersistent() && (c.IsNew(r) || c.effects[r.ID] >= Replayed)
}

// Effect is what the engine has to do about a relation that it already has.
type Effect int

// The effects. Each includes those before it.
const (
	None     Effect = iota
	Altered         // take its new options or columns
	Resumed         // restart its query, if that has failed
	Replayed        // run its query again, over what an erasure has left
	Rebuilt         // replace its query
)

// Affect records an effect on a relation, unless it has a greater one.
func (c *Change) Affect(r *catalog.Relation, e Effect) { c.effects[r.ID] = max(c.effects[r.ID], e) }

// Effect returns the effect on a relation.
func (c *Change) Effect(id uint64) Effect { return c.effects[id] }

// Affected returns in order the IDs of the relations for which Affect has been called.
func (c *Change) Affected() []uint64 { return slices.Sorted(maps.Keys(c.effects)) }

// CheckAtCommit adds a check of stored rows. It runs when the change commits, and no other commit can come between.
func (c *Change) CheckAtCommit(check func() error) { c.commitChecks = append(c.commitChecks, check) }

// RunCommitChecks runs the checks that CheckAtCommit has added.
func (c *Change) RunCommitChecks() error {
	for _, check := range c.commitChecks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}
