package boxtest

import (
	"testing"

	"aurora-sql/boxes/operator"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Discard is an Outlet for benchmarks. It only counts rows.
type Discard struct{ Rows int }

// Send implements operator.Outlet.
func (d *Discard) Send(_ int, t *train.Train) error { d.Rows += t.Len; return nil }

// Connected implements operator.Outlet.
func (*Discard) Connected(port int) bool { return port == 0 }

// Late implements operator.Outlet.
func (*Discard) Late(*train.Train, int, int) {}

// Reject implements operator.Outlet.
func (*Discard) Reject(_ *train.Train, _ int, cause error) error { return cause }

// Poll implements operator.Outlet.
func (*Discard) Poll() error { return nil }

// SteadyTrain is a full train with the columns of a drawn stream. AdvanceTrain sets its times and keys.
func SteadyTrain(text string) *train.Train {
	t := train.New(StreamSchema(true).Types())
	for i := range int64(train.TargetRows) {
		t.AppendValues(train.Int(types.Int8, i), train.Int(types.Int8, 0), train.Int(types.Int8, 0), train.Int(types.Int4, i%100),
			train.Text(text), train.Value{Type: types.Float8.Type(), Float: float64(i)}, train.Bool(true))
	}
	return t
}

// AdvanceTrain gives the rows the next times, one apart, and keys that depend on them.
func AdvanceTrain(t *train.Train, key func(time int64) int64) {
	times := t.Columns[TimeColumn]
	start := times.Ints[t.Len-1] + 1
	for row := range t.Len {
		times.Ints[row] = start + int64(row)
		t.Columns[KeyColumn].Ints[row] = key(times.Ints[row])
	}
	times.Watermark = times.Ints[t.Len-1]
}

// FreshKeys gives each row a key that never comes again.
func FreshKeys(time int64) int64 { return time }

// ExpectSteadyState fails if a box's memory grows, or it allocates for each row, once it is warm.
func ExpectSteadyState(t *testing.T, box operator.Box, step func()) {
	t.Helper()
	for range 30 {
		step()
	}
	warm := box.StateBytes()
	if allocations := testing.AllocsPerRun(60, step); allocations > 4 {
		t.Errorf("%v allocations a train", allocations)
	}
	if now := box.StateBytes(); now > warm*5/4 {
		t.Errorf("the state grew from %d to %d bytes", warm, now)
	}
}

// MeasureRows runs a benchmark, and reports its time for each row.
func MeasureRows(b *testing.B, rowsPerStep int, step func()) {
	b.ReportAllocs()
	for b.Loop() {
		step()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rowsPerStep), "ns/row")
}
