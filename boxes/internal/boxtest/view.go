package boxtest

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
)

// View is a Recorder that applies retractions, so that its rows are the box's present result.
type View struct {
	*Recorder
	Changed [][]train.Value // the rows sent since it was last cleared
	diffs   []int8
}

// NewView returns an empty view for an output of the given schema.
func NewView(t Fataler, schema graph.Schema) *View {
	return &View{Recorder: NewRecorder(t, schema)}
}

// Send implements operator.Outlet.
func (v *View) Send(port int, t *train.Train) error {
	if len(t.Diffs) != 0 && len(t.Diffs) != t.Len {
		v.t.Fatalf("%d diffs in a train of %d", len(t.Diffs), t.Len)
	}
	standing := v.Rows
	v.Rows = nil
	err := v.Recorder.Send(port, t)
	for i, row := range v.Rows {
		standing = applyChange(v.t, standing, row, t.Diff(i))
		v.Changed, v.diffs = append(v.Changed, row), append(v.diffs, t.Diff(i))
	}
	v.Rows = standing
	return err
}

// ExpectNet fails if, since it was last called, a row was both inserted and retracted, or a retraction followed an
// insertion.
func (v *View) ExpectNet() {
	v.t.Helper()
	lines := formatRows(v.Changed)
	first := slices.Index(v.diffs, train.Insertion)
	if !slices.IsSorted(v.diffs) || first > 0 && slices.ContainsFunc(lines[:first], func(line string) bool { return slices.Contains(lines[first:], line) }) {
		v.t.Fatalf("not net changes: %v of %q", v.diffs, lines)
	}
	v.Changed, v.diffs = nil, nil
}
