package boxes

import (
	"slices"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
)

// churn is an input that adds rows, some of them identical, and takes them back if its schema may.
type churn struct {
	schema graph.Schema
	rows   [][]train.Value // those that stand, in order of arrival
	drawn  int64
}

func newChurn(retracts bool) *churn {
	c := &churn{schema: streamSchema(true)}
	c.schema.Retracts = retracts
	c.schema.Columns[timeColumn].IsTime = false
	return c
}

// next draws a train of changes. Of identical rows, it is the last that is taken back.
func (c *churn) next(t *rapid.T) *train.Train {
	changes := train.New(c.schema.Types())
	for range rapid.SampledFrom([]int{1, 2, 0, 5, 12}).Draw(t, "changes") {
		var row []train.Value
		diff, action := added, rapid.IntRange(0, 5).Draw(t, "action")
		if len(c.rows) > 0 && (action == 0 || action < 3 && c.schema.Retracts) {
			row = rapid.SampledFrom(c.rows).Draw(t, "row")
		}
		switch {
		case row == nil:
			c.drawn++
			row = drawValues(t, c.drawn, c.drawn/2-rapid.Int64Range(0, 6).Draw(t, "delay"))
		case action > 0:
			diff = takenBack
		}
		c.rows = applyChange(t, c.rows, row, diff)
		if changes.AppendValues(row...); c.schema.Retracts {
			changes.Diffs = append(changes.Diffs, diff)
		}
	}
	return changes
}

func applyChange(t fataler, rows [][]train.Value, row []train.Value, diff int8) [][]train.Value {
	if diff == added {
		return append(rows, row)
	}
	for i, other := range slices.Backward(rows) {
		if slices.EqualFunc(row, other, train.Value.Identical) {
			return slices.Delete(rows, i, i+1)
		}
	}
	t.Fatalf("a row that does not stand is taken back: %s", showRow(row))
	return nil
}

// mirror is a recorder whose rows are those that stand.
type mirror struct {
	*recorder
	changed [][]train.Value // the rows sent since it was last cleared
	diffs   []int8
}

func newMirror(t fataler, schema graph.Schema) *mirror {
	return &mirror{recorder: newRecorder(t, schema)}
}

func (m *mirror) Send(port int, t *train.Train) error {
	if len(t.Diffs) != 0 && len(t.Diffs) != t.Len {
		m.t.Fatalf("%d diffs in a train of %d", len(t.Diffs), t.Len)
	}
	standing := m.rows
	m.rows = nil
	err := m.recorder.Send(port, t)
	for i, row := range m.rows {
		standing = applyChange(m.t, standing, row, t.Diff(i))
		m.changed, m.diffs = append(m.changed, row), append(m.diffs, t.Diff(i))
	}
	m.rows = standing
	return err
}

// expectNet fails if, since it was last called, a row was both added and taken back, or any was taken
// back after one was added.
func (m *mirror) expectNet() {
	m.t.Helper()
	lines := showRows(m.changed)
	first := slices.Index(m.diffs, added)
	if !slices.IsSorted(m.diffs) || first > 0 && slices.ContainsFunc(lines[:first], func(line string) bool { return slices.Contains(lines[first:], line) }) {
		m.t.Fatalf("not net changes: %v of %q", m.diffs, lines)
	}
	m.changed, m.diffs = nil, nil
}

// commit pushes a few trains into a box of one input, and lets it settle.
func (c *churn) commit(t *rapid.T, box *twins) {
	for range rapid.IntRange(0, 3).Draw(t, "trains") {
		succeed(t, box.Push(0, c.next(t)))
	}
	succeed(t, box.Settle())
}

func succeed(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
