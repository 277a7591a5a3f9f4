package catalog

import (
	"slices"

	"aurora-sql/internal/base/lists"
)

// The kinds of object that are parts of a table or a materialized view, and are dropped with it. A sequence may also
// stand alone.
const (
	Index      Kind = "index"
	Check      Kind = "check constraint"
	ForeignKey Kind = "foreign key"
	Sequence   Kind = "sequence"
)

// IsConstraint is true of the parts whose names have to be unique only within their table. A primary key or a unique
// constraint is an Index, whose name is among those of the relations.
func (r *Relation) IsConstraint() bool { return r.Kind == Check || r.Kind == ForeignKey }

// IsIndexOrConstraint is true of the parts that have the owner of their relation, and no privileges of their own.
func (r *Relation) IsIndexOrConstraint() bool { return r.Kind == Index || r.IsConstraint() }

// ColumnsInvolved lists the numbers of the columns of its relation that a part depends on, each once.
func (r *Relation) ColumnsInvolved(of *Relation) (numbers []int) {
	switch r.Kind {
	case Index:
		numbers = lists.Without(append(r.Index.KeyColumns(), r.Index.Include...), []int{0})
	case Sequence:
		numbers = []int{r.Sequence.Column}
	case ForeignKey:
		numbers = r.ForeignKey.Columns
	default:
	}
	return lists.Union(nil, slices.Concat(numbers, lists.Map(r.ColumnsRead(of), of.Number)))
}

// Timing says when a constraint is checked. The values are stored.
type Timing string

// The timings.
const (
	NotDeferrable      Timing = ""
	InitiallyImmediate Timing = "immediate"
	InitiallyDeferred  Timing = "deferred"
)

// Parts lists the indexes, the constraints and the owned sequences of a relation, oldest first.
func (s *Snapshot) Parts(of *Relation) []*Relation { return s.linked(&s.parts, of.ID) }

// PartsOfKind is Parts for one kind.
func (s *Snapshot) PartsOfKind(of *Relation, kind Kind) (list []*Relation) {
	for _, part := range s.Parts(of) {
		if part.Kind == kind {
			list = append(list, part)
		}
	}
	return list
}

// Timing says when a key, a check or a foreign key is checked.
func (r *Relation) Timing() Timing {
	switch r.Kind {
	case Index:
		return r.Index.Timing
	case ForeignKey:
		return r.ForeignKey.Timing
	default:
		return NotDeferrable
	}
}

// IsValid is false of a constraint that has been added as NOT VALID, until it is validated.
func (r *Relation) IsValid() bool {
	return (r.Check == nil || !r.Check.NotValid) && (r.ForeignKey == nil || !r.ForeignKey.NotValid)
}

// ConstraintComment is the comment on a constraint, which for a key is not that on its index.
func (r *Relation) ConstraintComment() string {
	if r.Kind == Index {
		return r.Index.ConstraintComment
	}
	return r.Comment
}
