package parallel

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"aurora-sql/boxes"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// recorder keeps what is sent as lines, and fails once it has so many, if that is set.
type recorder struct {
	operator.Outlet
	lines  []string
	failAt int
}

var errFull = errors.New("enough")

func (r *recorder) Send(_ int, t *train.Train) error {
	for row := range t.Len {
		line := fmt.Sprintf("%+d", t.Diff(row))
		for _, column := range t.Columns {
			line += fmt.Sprint(" ", column.Value(row))
		}
		r.lines = append(r.lines, line)
	}
	if r.failAt > 0 && len(r.lines) >= r.failAt {
		return errFull
	}
	return nil
}

func (*recorder) Poll() error { return nil }

var (
	keyColumn   = graph.Column{Type: types.Text.Type()}
	valueColumn = graph.Column{Type: types.Int8.Type()}
	input       = graph.Schema{Columns: []graph.Column{keyColumn, valueColumn, valueColumn}, Endless: true}
)

func divisible(spec graph.Spec, retracts bool, output ...graph.Column) *graph.Box {
	source := &graph.Box{Spec: &graph.Scan{}, Schema: input}
	source.Schema.Retracts = retracts
	return &graph.Box{
		Spec: spec, Inputs: []graph.Port{{Box: source}}, Shardable: true,
		Schema: graph.Schema{Columns: output, Endless: true, Retracts: true},
	}
}

func topTwo(retracts bool) *graph.Box {
	spec := &graph.TopN{Partition: []int{0}, Order: []graph.SortKey{{Column: 1}}, Ranking: graph.RowNumber, Last: 2, Numbered: true}
	return divisible(spec, retracts, keyColumn, valueColumn, valueColumn, valueColumn)
}

func greatest(retracts bool) *graph.Box {
	call := graph.AggregateCall{Name: "max", Args: []int{1}, Type: valueColumn.Type, Filter: graph.None}
	return divisible(&graph.Aggregate{Keys: []int{0}, Calls: []graph.AggregateCall{call}}, retracts, keyColumn, valueColumn)
}

type fataler interface{ Fatalf(string, ...any) }

func succeed(t fataler, err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func newSharded(t fataler, node *graph.Box, out operator.Outlet, l limits) *sharded {
	box, err := New(node, out, &eval.Env{})
	succeed(t, err)
	box.(*sharded).limits = l
	return box.(*sharded)
}

// drawTrain adds rows to those that stand, and may take some back.
func drawTrain(t *rapid.T, standing *[][]train.Value, retracts bool) *train.Train {
	rows := train.New(input.Types())
	for range rapid.IntRange(0, 12).Draw(t, "rows") {
		if last := len(*standing) - 1; retracts && last >= 0 && rapid.IntRange(0, 2).Draw(t, "action") == 0 {
			at := rapid.IntRange(0, last).Draw(t, "retracted")
			rows.AppendValues((*standing)[at]...)
			rows.Diffs, *standing = append(rows.Diffs, -1), slices.Delete(*standing, at, at+1)
			continue
		}
		number := func(most int64) train.Value { return train.Int(types.Int8, rapid.Int64Range(0, most).Draw(t, "value")) }
		row := []train.Value{train.Text(rapid.StringMatching("[a-h]").Draw(t, "key")), number(5), number(1)}
		if rows.AppendValues(row...); retracts {
			rows.Diffs = append(rows.Diffs, 1)
		}
		*standing = append(*standing, row)
	}
	return rows
}

func TestShardsSendWhatTheWholeWould(t *testing.T) {
	splits := 0
	rapid.Check(t, func(t *rapid.T) {
		retracts := rapid.Bool().Draw(t, "retracts")
		node := rapid.SampledFrom([]func(bool) *graph.Box{topTwo, greatest}).Draw(t, "box")(retracts)
		l := limits{batchRows: rapid.IntRange(1, 30).Draw(t, "batch"), batchBytes: 500, cloneBytes: rapid.SampledFrom([]int{1000, 60}).Draw(t, "cloned")}
		var want, got, resumed recorder
		whole, err := boxes.New(node, &want, &eval.Env{})
		succeed(t, err)
		shards, restored := newSharded(t, node, &got, l), newSharded(t, node, &resumed, l)
		var standing [][]train.Value
		for range 6 {
			want.lines, got.lines, resumed.lines = nil, nil, nil
			all := []operator.Box{whole, shards, restored}
			for range rapid.IntRange(0, 6).Draw(t, "trains") {
				rows := drawTrain(t, &standing, retracts)
				for _, box := range all {
					succeed(t, box.Push(0, rows))
				}
			}
			for _, box := range all {
				succeed(t, box.(operator.Settler).Settle())
			}
			if !slices.Equal(resumed.lines, got.lines) {
				t.Fatalf("after a restart it sent %q, and not %q", resumed.lines, got.lines)
			}
			bySign := func(a, b string) int { return strings.Compare(b[:1], a[:1]) }
			if _, isTopN := node.Spec.(*graph.TopN); isTopN && !slices.IsSortedFunc(got.lines, bySign) {
				t.Fatalf("retractions do not come first in %q", got.lines)
			}
			if slices.Sort(got.lines); !slices.Equal(got.lines, slices.Sorted(slices.Values(want.lines))) {
				t.Fatalf("sent %q, want %q", got.lines, want.lines)
			}
			saved := restored
			restored = newSharded(t, node, &resumed, l)
			succeed(t, operator.Clone(saved, restored))
		}
		if len(shards.shards) > 1 {
			splits++
		}
	})
	if splits == 0 {
		t.Error("no box was split")
	}
}

func manyKeys() *train.Train {
	rows := train.New(input.Types())
	for i := range int64(20 * train.TargetRows) {
		rows.AppendValues(train.Text(fmt.Sprint(i)), train.Int(types.Int8, i), train.Int(types.Int8, i))
	}
	return rows
}

func TestALargeCommitDoesNotMultiplyMuchState(t *testing.T) {
	box, rows := newSharded(t, greatest(false), &recorder{}, defaultLimits), train.New(input.Types())
	for i := range int64(64 * train.TargetRows) {
		if rows.AppendValues(train.Text(fmt.Sprint(i)), train.Int(types.Int8, i), train.Int(types.Int8, i)); rows.Full() {
			succeed(t, errors.Join(box.Push(0, rows), box.Settle()))
			rows.Reset()
		}
	}
	before := box.StateBytes()
	succeed(t, errors.Join(box.Push(0, manyKeys()), box.Settle()))
	if after := box.StateBytes(); after > before*3/2 {
		t.Errorf("with no new key, the state went from %d bytes to %d", before, after)
	}
}

func TestAFailedOutletStopsEveryShard(t *testing.T) {
	out := &recorder{failAt: 1}
	box := newSharded(t, topTwo(false), out, defaultLimits)
	succeed(t, box.Push(0, manyKeys()))
	if err := box.Settle(); !errors.Is(err, errFull) || len(out.lines) != train.TargetRows {
		t.Errorf("got %v after %d rows, want the outlet's error after one train", err, len(out.lines))
	}
}

type faulty struct{ operator.Keyed }

func (faulty) PushRows(*train.Train, []int32, []uint64) { panic("a fault") }

func TestAPanicInAShardReachesTheQuery(t *testing.T) {
	box := newSharded(t, greatest(false), &recorder{}, defaultLimits)
	succeed(t, box.split())
	box.shards[2].box = faulty{box.shards[2].box}
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "a fault") {
			t.Errorf("recovered %s", cause)
		}
	}()
	succeed(t, box.Push(0, manyKeys()))
	succeed(t, box.Settle())
}
