package staging

import (
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// Staging is repeated freely, so it can neither wait for a lock nor touch a row. A statement that has to, such as one that
// validates a constraint, says what it needs. Its session does that once, after the first staging.

// Session is a statement's way to stored rows. It works within the statement's transaction, sees its staged definitions
// and its writes, and checks no privileges on the relation that is being defined.
type Session interface {
	// Environment is what a query or a write is to be translated in.
	Environment() *translate.Env
	// Query passes the rows of a query that ends to a function.
	Query(ctx context.Context, plan *translate.Plan, each func(*train.Train) error) error
	// CheckRows makes sure that the stored rows of a relation that has just been altered suit its columns.
	CheckRows(ctx context.Context, old, relation *catalog.Relation) error
	// Rewrite is CheckRows for a table that first has some columns computed, by their numbers, from those that it had. The
	// expression of a generated column is nil.
	Rewrite(ctx context.Context, old, table *catalog.Relation, values map[int]*expr.Expr) error
	// Write carries out a write, and counts its rows.
	Write(ctx context.Context, plan *translate.Write) (int64, error)
	// BuildIndex builds an index that has been staged, and may check that the rows of its relation suit it.
	BuildIndex(ctx context.Context, index *catalog.Relation, checks bool) error
	// Validate holds the newest rows of a relation to one of its checks or foreign keys, or to the NOT NULL of its primary key.
	Validate(ctx context.Context, constraintID uint64) error
}

// Task reads or writes rows on behalf of a statement.
type Task func(context.Context, Session) error

// Needs is what a statement asks of its session: first the locks, and then the tasks in order.
type Needs struct {
	Locks []LockRequest
	Tasks []Task

	touched []*catalog.Relation // see touch
}

// Afterwards asks for a task to be run once the whole statement has been staged.
func (c *Change) Afterwards(task Task) { c.needs.Tasks = append(c.needs.Tasks, task) }

// First is Afterwards for a task that has to precede those that have been asked for.
func (c *Change) First(task Task) { c.needs.Tasks = slices.Insert(c.needs.Tasks, 0, task) }
