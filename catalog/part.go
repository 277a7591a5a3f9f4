package catalog

import "slices"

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

// Involves reports whether an index or a constraint depends on a column, given by its number, of the relation that it is of.
func (r *Relation) Involves(number int) bool {
	switch r.Kind {
	case Index:
		return slices.Contains(slices.Concat(r.Index.KeyColumns(), r.Index.Include, r.Index.Reads), number)
	case Check:
		return slices.Contains(r.Check.Reads, number)
	default:
		return r.Kind == ForeignKey && slices.Contains(r.ForeignKey.Columns, number)
	}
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
