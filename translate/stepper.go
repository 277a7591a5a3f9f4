package translate

import (
	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/joins"
	"aurora-sql/translate/internal/scalar"
)

// Stepper types a network of queries one at a time, each as a WITH query over the results of earlier
// ones. A step costs only what its own text costs, and one that fails leaves the others as they were.
type Stepper struct{ t *translation }

// NewStepper reads streams live, or from history if the environment says so.
func NewStepper(env *Env) *Stepper {
	t := newTranslation(env, reading(!env.History))
	t.plan.Joins.SetLookups(joins.Lookups{Level: catalog.AllLookups, Provisional: true})
	return &Stepper{t}
}

// Rows is the type of a step's result.
type Rows struct {
	Columns []Column
	Width   int // the columns after so many are hidden
	Time    int // the position of the default time column, or -1
	// Endless says that the rows come from a stream, and Retracts that they may be retracted.
	Endless, Retracts bool
	// Volatile says that the last WHERE may pick other rows each time.
	Volatile bool

	rows rel.Relation
}

// Outline is the type alone, which keeps nothing of its Stepper alive and cannot be the input of a step.
func (r *Rows) Outline() *Rows {
	outline := *r
	outline.rows = rel.Relation{}
	return &outline
}

// Step is a query and the names around it.
type Step struct {
	Query  *sqlfront.Query
	Inputs map[string]*Rows // of the same Stepper
	// Superbox is the name of the superbox that the query is in, if any, and Parameters are its scalar parameters.
	Superbox   string
	Parameters []catalog.Parameter
	MayRetract bool // it is for a materialized view, or for EMIT CHANGES
}

// Type translates a step. Even if that fails, it lists the relations that the text has named.
func (s *Stepper) Type(step Step) (_ *Rows, uses []uint64, _ error) {
	t := s.t
	t.report.Reset()
	t.library.Forget()
	t.setEmitsChanges(step.MayRetract)
	args := fromclause.NewArguments()
	for name, input := range step.Inputs {
		args.Ports.Define(name, input.rows, input.Width)
	}
	for _, p := range step.Parameters {
		args.AddPlaceholder(p.Name, p.Type)
	}
	r, width := t.queries.QueryKeepingTime(step.Query.Select, args.Context(step.Superbox, t.library.Statement(step.Query)))
	out := t.plan.Build.Materialize(r)
	if uses = t.bindings().Uses; t.report.Failed() {
		return nil, uses, t.report.Err()
	}
	rows := s.describe(out, width)
	if filter, ok := r.In.Box().Spec.(*graph.Filter); ok {
		rows.Volatile = scalar.IsVolatile(filter.Predicate)
	}
	return rows, uses, nil
}

// Size is about how many bytes the last step has built.
func (s *Stepper) Size() int { return s.t.report.Footprint() }

// Port makes up a stream. It is ordered by the column of the given name, else by the first timestamp,
// else by the time of the commit.
func (s *Stepper) Port(columns []catalog.Column, time string) *Rows {
	stream := fromclause.PlaceholderStream(columns, types.Kind.IsTimestamp)
	if at := stream.ColumnIndex(time); at >= 0 && stream.Columns[at].IsTime {
		stream.Time = at
	} else if time == catalog.CommitTimeName {
		stream.Time = catalog.ByCommitTime
	}
	for i, c := range columns {
		stream.Columns[i].IsTime = stream.Columns[i].IsTime && (c.IsTime || i == stream.Time)
	}
	return s.describe(s.t.plan.Build.ScanStream(stream), len(columns))
}

func (s *Stepper) describe(out rel.Relation, width int) *Rows {
	return &Rows{
		Columns: s.t.resultColumns(out), Width: width, Time: out.Position(out.Time),
		Endless: s.t.plan.Build.ReadsStream(out), Retracts: out.Retracts(), rows: out,
	}
}
