package boxtest

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
)

// View is a recorder whose rows are those that stand.
type View struct {
	*Recorder
	Changed [][]train.Value // the rows sent since it was last cleared
	diffs   []int8
}

func NewView(t Fataler, schema graph.Schema) *View {
	return &View{Recorder: NewRecorder(t, schema)}
}

func (m *View) Send(port int, t *train.Train) error {
	if len(t.Diffs) != 0 && len(t.Diffs) != t.Len {
		m.t.Fatalf("%d diffs in a train of %d", len(t.Diffs), t.Len)
	}
	standing := m.Rows
	m.Rows = nil
	err := m.Recorder.Send(port, t)
	for i, row := range m.Rows {
		standing = applyChange(m.t, standing, row, t.Diff(i))
		m.Changed, m.diffs = append(m.Changed, row), append(m.diffs, t.Diff(i))
	}
	m.Rows = standing
	return err
}

// ExpectNet fails if, since it was last called, a row was both added and taken back, or any was taken
// back after one was added.
func (m *View) ExpectNet() {
	m.t.Helper()
	lines := formatRows(m.Changed)
	first := slices.Index(m.diffs, train.Insertion)
	if !slices.IsSorted(m.diffs) || first > 0 && slices.ContainsFunc(lines[:first], func(line string) bool { return slices.Contains(lines[first:], line) }) {
		m.t.Fatalf("not net changes: %v of %q", m.diffs, lines)
	}
	m.Changed, m.diffs = nil, nil
}
