package environment

import (
	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/backend/sequence"
)

// sequenceCaller implements sequence.Caller.
type sequenceCaller struct{ env *Env }

func (s sequenceCaller) Catalog() *catalog.Snapshot { return s.env.session.Transactions.Catalog() }
func (s sequenceCaller) Role() access.RoleID        { return s.env.Role() }

func (s sequenceCaller) Counter(r *catalog.Relation) (*sequence.Counter, error) {
	if staged := s.env.session.Transactions.Staged(); staged != nil {
		return staged.Counter(r)
	}
	return s.env.session.Database.Counter(r)
}

func (s sequenceCaller) CheckWritable(function string, r *catalog.Relation) error {
	if r.IsTemporary() {
		if s.env.session.Transactions.Path().IsOthers(r.Schema) {
			return catalog.ErrOthersTemporary()
		}
		return nil
	}
	return s.env.session.Transactions.Current().CheckWritable(function)
}

// DiscardSequences makes the session forget the values that it has drawn.
func (e *Env) DiscardSequences() { e.sequences.Discard() }

func (i introspection) Count(r *catalog.Relation) pgcatalog.Count {
	counter, err := sequenceCaller(i).Counter(r)
	if err != nil { // it has just been dropped
		return pgcatalog.Count{Last: r.Sequence.First}
	}
	state, reserved := counter.State()
	return pgcatalog.Count{Last: state.Last, Reserved: reserved, Called: state.Called}
}
