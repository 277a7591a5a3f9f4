package translate

import (
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Stepper types a network of queries one at a time, each as a WITH query over the results of earlier
// ones. A step costs what its own text costs, and one that fails leaves the others as they were.
type Stepper struct{ t *translator }

// NewStepper reads streams live, or from history if the environment says so.
func NewStepper(env *Env) *Stepper {
	t := newTranslator(env, reading(env.History))
	t.lookups, t.guessesLookups = catalog.AllLookups, true
	return &Stepper{t}
}

// Rows is the type of a step's result.
type Rows struct {
	Columns []Column
	Width   int // the columns after so many are hidden
	Time    int // the place of the default time column, or -1
	// Endless says that a stream is under it, and Retracts that rows may be taken back.
	Endless, Retracts bool
	// Volatile says that the last WHERE may pick other rows each time.
	Volatile bool

	rows relation
}

// Outline is the type alone, which keeps nothing of its Stepper alive and cannot be the input of a step.
func (r *Rows) Outline() *Rows {
	outline := *r
	outline.rows = relation{}
	return &outline
}

// Step is a query and the names around it.
type Step struct {
	Query  *sqlfront.Query
	Inputs map[string]*Rows // of the same Stepper
	// Superbox is the name of the one that the query is in, if any, and Parameters its scalar ones.
	Superbox   string
	Parameters []catalog.Parameter
	MayRetract bool // it is for a materialized view, or for EMIT CHANGES
}

// Type translates a step. Even if that fails, it lists the relations that the text has named.
func (s *Stepper) Type(step Step) (_ *Rows, uses []uint64, _ error) {
	t := s.t
	t.err, t.work, t.boxes, t.seen, t.findings = nil, 0, 0, map[uint64][]string{}, findings{emitsChanges: step.MayRetract}
	around := newSuperboxScope()
	for name, input := range step.Inputs {
		around.ctes[name], around.widths[name] = input.rows, input.Width
	}
	for i, p := range step.Parameters {
		around.fields = append(around.fields, field{name: p.Name, value: &expr.Expr{Op: expr.Param, Type: p.Type, Index: i}})
	}
	around.items = []item{{name: step.Superbox, fields: around.fields}}
	r, width := t.binder(step.Query).queryKeepingTime(step.Query.Select, around)
	out := t.materializeInner(r)
	if uses = slices.Sorted(maps.Keys(t.seen)); t.failed() {
		return nil, uses, t.err
	}
	rows := t.describe(out, width)
	if filter, ok := r.in.port.Box.Spec.(*graph.Filter); ok {
		rows.Volatile = isVolatile(filter.Predicate)
	}
	return rows, uses, nil
}

// Size is about how many bytes the last step has built.
func (s *Stepper) Size() int {
	const boxSize, nodeSize = 1 << 10, 128
	return s.t.boxes*boxSize + (s.t.work-s.t.boxes*boxCost)*nodeSize
}

// Port makes up a stream. It is ordered by the column of the given name, else by the first timestamp,
// else by the time of the commit.
func (s *Stepper) Port(columns []catalog.Column, time string) *Rows {
	stream := madeUpStream(columns, types.Kind.IsTimestamp)
	if at := stream.ColumnIndex(time); at >= 0 && stream.Columns[at].IsTime {
		stream.Time = at
	} else if time == catalog.CommitTimeName {
		stream.Time = catalog.ByCommitTime
	}
	for i, c := range columns {
		stream.Columns[i].IsTime = stream.Columns[i].IsTime && (c.IsTime || i == stream.Time)
	}
	return s.t.describe(s.t.scan(stream, true), len(columns))
}

func (t *translator) describe(out relation, width int) *Rows {
	return &Rows{
		Columns: t.resultColumns(out), Width: width, Time: out.position(out.time),
		Endless: t.flows(out), Retracts: out.schema().Retracts, rows: out,
	}
}
