package catalog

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
