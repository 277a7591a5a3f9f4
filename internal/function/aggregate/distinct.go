package aggregate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// retractableDistinct is DISTINCT over rows that may be retracted. It groups the equal rows of each slot into a class
// and counts them. The plain call, without DISTINCT, holds one row of each class that is not empty.
type retractableDistinct struct {
	plain   callState
	classes *keys.Table // of a slot and a row
	counts  states[int64]
	// spellings has the rows of each class, if equal values can be written differently, as 1.0 and 1.00 can. The plain
	// call then holds the row at the root of the class's tree.
	spellings *tree
	sources   []int
	columns   []int

	keyed, rows *train.Train // scratch
	ids         []int32
	passed      batch
}

func newRetractableDistinct(a arguments, f overload) *retractableDistinct {
	a.Distinct = false
	if !f.has(ignoresOrder) {
		a.Order = slices.Clone(a.Order)
		for _, arg := range a.Args {
			a.Order = append(a.Order, graph.SortKey{Column: arg})
		}
	}
	narrowed, sources := a.narrow()
	keyTypes := append(slices.Clone(narrowed.input), types.Int4.Type())
	d := &retractableDistinct{
		plain: f.reversible(narrowed), classes: keys.NewTable(keyTypes), sources: sources,
		columns: upTo(len(keyTypes)), keyed: train.New(keyTypes), rows: train.New(narrowed.input),
	}
	if a.Name != "count" && slices.ContainsFunc(narrowed.input, types.Type.HasSpellings) {
		d.spellings = newTree(narrowed)
	}
	d.passed.columns = d.rows.Columns
	return d
}

func (d *retractableDistinct) grow() { d.plain.grow() }

func (d *retractableDistinct) add(b *batch) {
	d.classify(b)
	d.rows.Reset()
	d.passed.clear()
	for i, id := range d.ids {
		diff := b.diff(b.rows[i])
		d.counts.of[id] += diff
		if d.spellings != nil {
			d.respell(int32(i), id, b.slots[i], diff)
		} else if count := d.counts.of[id]; count == 0 || count == diff {
			d.passRow(int32(i), b.slots[i], diff)
		}
	}
	d.plain.add(&d.passed)
	for _, id := range d.ids {
		if d.counts.of[id] == 0 && d.classes.Has(id) {
			d.classes.Delete(id)
		}
	}
}

// classify copies the rows of a batch to keyed, and finds their classes.
func (d *retractableDistinct) classify(b *batch) {
	d.keyed.Reset()
	for i, source := range d.sources {
		d.keyed.Columns[i].AppendRows(b.columns[source], b.rows)
	}
	slots := d.keyed.Columns[len(d.sources)]
	for _, slot := range b.slots {
		slots.Ints = append(slots.Ints, int64(slot))
	}
	d.keyed.Len = len(b.rows)
	d.ids = d.classes.Insert(d.ids[:0], d.keyed, d.columns)
	d.counts.extendTo(d.classes.Span())
}

func (d *retractableDistinct) passRow(row, slot int32, diff int64) {
	for column, to := range d.rows.Columns {
		to.AppendRow(d.keyed.Columns[column], int(row))
	}
	d.pass(slot, diff)
}

// pass hands the plain call the last of the rows.
func (d *retractableDistinct) pass(slot int32, diff int64) {
	d.passed.include(int32(len(d.passed.rows)), slot)
	d.passed.diffs = append(d.passed.diffs, int8(diff))
}

// respell applies a row to the spellings of its class, and passes on any change of their root.
func (d *retractableDistinct) respell(row, class, slot int32, diff int64) {
	t := d.spellings
	t.roots.extendTo(int(class) + 1)
	old := t.roots.of[class]
	t.input.Columns = d.keyed.Columns
	t.roots.of[class] = t.apply(old, &change{row: row, diff: diff})
	root := t.roots.of[class]
	if root == old {
		return
	}
	// All priorities are the same, so a root changes only when its last row is retracted.
	if old != none {
		d.passRow(row, slot, -1)
	}
	if root != none {
		for column, to := range d.rows.Columns {
			t.values[column].appendTo(to, root)
		}
		d.pass(slot, 1)
	}
}

func (d *retractableDistinct) result(slot int32, out *train.Vector) error {
	return d.plain.result(slot, out)
}

func (d *retractableDistinct) archive(a *state.Archive, slots *state.IDs) {
	d.plain.archive(a, slots)
	classes := d.classes.ArchiveOwned(a, len(d.sources), slots)
	if state.IntsBy(a, classes, &d.counts.of); d.spellings != nil {
		d.spellings.archive(a, classes)
	}
}

func (d *retractableDistinct) bytes() int {
	size := d.plain.bytes() + d.classes.Bytes() + d.counts.bytes() + d.keyed.Footprint() + d.rows.Footprint()
	if d.spellings != nil {
		size += d.spellings.bytes()
	}
	return size
}
