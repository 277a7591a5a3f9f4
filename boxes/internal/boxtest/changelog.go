package boxtest

import (
	"slices"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// Changelog is an input that inserts rows, some of them identical, and retracts them if its schema allows.
type Changelog struct {
	Schema graph.Schema
	Rows   [][]train.Value // those that stand, in order of arrival
	drawn  int64
}

// NewChangelog returns an empty input with the columns of a drawn stream.
func NewChangelog(retracts bool) *Changelog {
	c := &Changelog{Schema: StreamSchema(true)}
	c.Schema.Retracts = retracts
	c.Schema.Columns[TimeColumn].IsTime = false
	return c
}

// Next draws a train of changes. Of identical rows, the last is retracted first.
func (c *Changelog) Next(t *rapid.T) *train.Train {
	changes := train.New(c.Schema.Types())
	for range rapid.SampledFrom([]int{1, 2, 0, 5, 12}).Draw(t, "changes") {
		var row []train.Value
		diff, action := train.Insertion, rapid.IntRange(0, 5).Draw(t, "action")
		if len(c.Rows) > 0 && (action == 0 || action < 3 && c.Schema.Retracts) {
			row = rapid.SampledFrom(c.Rows).Draw(t, "row")
		}
		switch {
		case row == nil:
			c.drawn++
			row = drawValues(t, c.drawn, c.drawn/2-rapid.Int64Range(0, 6).Draw(t, "delay"))
		case action > 0:
			diff = train.Retraction
		}
		c.Rows = applyChange(t, c.Rows, row, diff)
		if changes.AppendValues(row...); c.Schema.Retracts {
			changes.Diffs = append(changes.Diffs, diff)
		}
	}
	return changes
}

func applyChange(t Fataler, rows [][]train.Value, row []train.Value, diff int8) [][]train.Value {
	if diff == train.Insertion {
		return append(rows, row)
	}
	for i, other := range slices.Backward(rows) {
		if slices.EqualFunc(row, other, train.Value.Identical) {
			return slices.Delete(rows, i, i+1)
		}
	}
	t.Fatalf("a row that does not stand is retracted: %s", FormatRow(row))
	return nil
}

// Commit pushes a few trains into a box of one input, and lets it settle.
func (c *Changelog) Commit(t *rapid.T, box *Twins) {
	for range rapid.IntRange(0, 3).Draw(t, "trains") {
		NoError(t, box.Push(0, c.Next(t)))
	}
	NoError(t, box.Settle())
}

// AsStream gives the present rows as a stream that has ended, for the naive recomputations.
func (c *Changelog) AsStream() Stream {
	s := Stream{Schema: c.Schema, Watermark: train.FinalWatermark}
	for _, values := range c.Rows {
		s.Rows = append(s.Rows, Row{Values: values, Arrival: train.NoWatermark})
	}
	return s
}

// RetractAll gives a train that retracts every row.
func (c *Changelog) RetractAll() *train.Train {
	changes := train.New(c.Schema.Types())
	for _, row := range c.Rows {
		changes.AppendValues(row...)
		changes.Diffs = append(changes.Diffs, train.Retraction)
	}
	c.Rows = nil
	return changes
}

// DrawChangelog draws the input of an incremental TopN or Over, and places the box after it. The function that it
// returns gives the present rows in the order that breaks ties: by arrival, or by value if the input is a table.
func DrawChangelog(t *rapid.T, node func(graph.Schema) *graph.Box) (in *Changelog, _ *graph.Box, standing func() Stream) {
	in = NewChangelog(rapid.IntRange(0, 2).Draw(t, "retracts") > 0)
	box, isTable := node(in.Schema), in.Schema.Retracts && rapid.Bool().Draw(t, "table")
	if !isTable {
		box.Inputs[0].Box = Node(&graph.Expire{}, in.Schema, StreamSchema(true))
	}
	return in, box, func() Stream {
		s := Stream{Watermark: train.FinalWatermark}
		for _, row := range in.Rows {
			s.Rows = append(s.Rows, Row{Values: row, Arrival: train.NoWatermark})
		}
		if isTable {
			s.Rows = SortNaively(keys.Ascending([]int{IDColumn}), s.Rows)
		}
		return s
	}
}
