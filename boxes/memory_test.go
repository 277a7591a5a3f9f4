package boxes

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math/big"
	"runtime"
	"slices"
	"testing"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// A burst is many rows of one time, each with a key of its own and a numeric that is too long for an int64.
const (
	burstTime = iota
	burstKey
	burstValue
	burstRows = 16 * train.TargetRows
)

// burstNodes has a box of each kind whose state grows with its keys. Their rows go as the watermark
// passes, or else when they are retracted.
func burstNodes() map[string]*graph.Box {
	number, numeric := graph.Column{Type: types.Int8.Type()}, graph.Column{Type: types.Numeric.Type()}
	stream := graph.Schema{Endless: true, Columns: []graph.Column{{Type: number.Type, IsTime: true}, {Type: types.Text.Type()}, numeric}}
	changes := graph.Schema{Endless: true, Retracts: true, Columns: []graph.Column{number, stream.Columns[burstKey], numeric}}
	key, byTime := []int{burstKey}, []graph.SortKey{{Column: burstTime}}
	call := func(name string, distinct bool) graph.AggregateCall {
		return graph.AggregateCall{Name: name, Args: []int{burstValue}, Type: numeric.Type, Distinct: distinct, Filter: graph.None}
	}
	calls := []graph.AggregateCall{call("sum", false), call("max", false), call("sum", true)}
	grouped := func(spec graph.Spec, input graph.Schema, leading ...graph.Column) *graph.Box {
		output := graph.Schema{Endless: true, Columns: slices.Concat(leading, slices.Repeat([]graph.Column{numeric}, len(calls)))}
		return boxtest.Node(spec, output, input)
	}
	windowed := func(spec graph.Spec) *graph.Box {
		return grouped(spec, stream, stream.Columns[burstKey], number, number)
	}
	grouping, early := graph.Grouping{Keys: key, Calls: calls}, graph.Grouping{Keys: key, Calls: calls, Early: true}
	keyed := graph.Match{Keys: []graph.JoinKey{{Left: burstKey, Right: burstKey}}}
	near := graph.Match{Keys: keyed.Keys, Bound: &graph.TimeBound{Low: -5, High: 5}}
	over := []graph.OverCall{{AggregateCall: calls[0], Frame: boxtest.Trailing(graph.Range, train.Int(types.Int8, 5))}}
	nodes := map[string]*graph.Box{
		"aggregate":       grouped(&graph.Aggregate{Keys: key, Calls: calls}, changes, stream.Columns[burstKey]),
		"tumble":          windowed(&graph.TimeWindow{Grouping: grouping, Windows: graph.Windows{Size: 9, Advance: 9}}),
		"slide":           windowed(&graph.TimeWindow{Grouping: grouping, Windows: graph.Windows{Size: 3, Advance: 1}}),
		"fill":            windowed(&graph.TimeWindow{Grouping: grouping, Windows: graph.Windows{Size: 1, Advance: 1}, Fill: 2}),
		"early":           windowed(&graph.TimeWindow{Grouping: early, Windows: graph.Windows{Size: 9, Advance: 9}}),
		"session":         windowed(&graph.Session{Grouping: grouping, Gap: 5}),
		"xsection":        windowed(&graph.XSection{Grouping: grouping, Timeout: 5, Committed: graph.None}),
		"rows":            windowed(&graph.RowWindow{Grouping: graph.Grouping{Keys: key, Calls: calls, Slack: 5}, Size: 1, Advance: 1}),
		"sort":            boxtest.Node(&graph.Sort{Keys: keys.Ascending([]int{burstTime, burstKey}), Timed: true, Slack: 5, Count: graph.Unlimited}, stream, stream),
		"expire":          boxtest.Node(&graph.Expire{Age: 5}, changes, stream),
		"join":            boxtest.JoinNode(&graph.Join{Type: graph.FullJoin, Match: near, Keep: []int{burstValue}}, stream, stream),
		"join of changes": boxtest.Node(&graph.Join{Type: graph.FullJoin, Match: keyed, Keep: []int{0, 1, 2}}, changes, changes, changes),
		"asof":            boxtest.Node(&graph.AsOfJoin{Match: near, Keep: []int{0, 1, 2}}, stream, stream, stream),
		"resample join":   grouped(&graph.ResampleJoin{Match: near, Calls: calls}, stream, stream.Columns...),
		"over":            boxtest.OverNode(&graph.Over{Partition: key, Order: byTime, Pace: graph.ByOrder, Calls: over}, stream),
		"over of changes": boxtest.OverNode(&graph.Over{Partition: key, Order: byTime, Calls: over}, changes),
		"top":             boxtest.TopNNode(&graph.TopN{Partition: []int{burstValue, burstKey}, Order: byTime, Ranking: graph.Rank, Last: 1}, changes),
		"top of a window": boxtest.TopNNode(&graph.TopN{Partition: []int{burstTime, burstKey}, Pace: graph.ByPartition, Ranking: graph.Rank, Last: 1}, stream),
	}
	nodes["resample join"].Inputs = slices.Repeat(nodes["resample join"].Inputs, 2)
	return nodes
}

// pushBurst commits some of the rows of a burst on every port, with the given time for a watermark.
func pushBurst(t testing.TB, node *graph.Box, box operator.Box, rows int, time int64, diff int8) {
	for start := 0; start < rows; start += train.TargetRows {
		burst := train.New(node.Input(0).Types())
		for n := start; n < min(start+train.TargetRows, rows); n++ {
			value, _ := decimal.FromBig(new(big.Int).Lsh(big.NewInt(int64(n+1)), 400), 0)
			burst.AppendValues(train.Int(types.Int8, time), train.Text(fmt.Sprint("key ", n)), train.Value{Decimal: value})
			if node.Input(0).Retracts {
				burst.Diffs = append(burst.Diffs, diff)
			}
		}
		burst.Columns[burstTime].Watermark = time
		for port := range node.Inputs {
			boxtest.NoError(t, box.Push(port, burst))
		}
	}
	if settler, ok := box.(operator.Settler); ok {
		boxtest.NoError(t, settler.Settle())
	}
}

func mustBuild(tb testing.TB, node *graph.Box) operator.Box {
	box, err := New(node, &boxtest.Discard{}, &eval.Env{})
	boxtest.NoError(tb, err)
	return box
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestStateBytesCoversTheHeap(t *testing.T) {
	for name, node := range burstNodes() {
		box, restored, before := mustBuild(t, node), mustBuild(t, node), liveHeap()
		pushBurst(t, node, box, burstRows, 0, train.Insertion)
		heap, size := liveHeap()-before, box.StateBytes()
		if heap > size*5/4+300_000 {
			t.Errorf("%s reports %d bytes, and has %d", name, size, heap)
		}
		if boxtest.Restore(t, restored, boxtest.Save(t, box)); restored.StateBytes() < size/2 || restored.StateBytes() > size*5/4 {
			t.Errorf("%s reports %d bytes, and %d once restored", name, size, restored.StateBytes())
		}
	}
}

func TestMemoryOfAPeakIsGivenBack(t *testing.T) {
	for name, node := range burstNodes() {
		env := &eval.Env{}
		build := func() operator.Box {
			box, err := New(node, &boxtest.Discard{}, env)
			boxtest.NoError(t, err)
			return box
		}
		box, fresh := build(), build()
		if pushBurst(t, node, box, burstRows, 0, train.Insertion); operator.Shrink(box, build()) {
			t.Errorf("%s was shrunk while it was full", name)
		}
		env.Now = 100
		if pushBurst(t, node, box, 1, env.Now, train.Insertion); node.Input(0).Retracts {
			pushBurst(t, node, box, burstRows, 0, train.Retraction)
		} else if timer, ok := box.(operator.Timer); ok {
			boxtest.NoError(t, timer.Ring())
		}
		if size := len(boxtest.Save(t, box)); size > 1000 {
			t.Errorf("%s saves %d bytes for one row", name, size)
		}
		if !operator.Shrink(box, fresh) || fresh.StateBytes() > 4000 {
			t.Errorf("%s went from %d to %d bytes", name, box.StateBytes(), fresh.StateBytes())
		}
	}
}

// An archive gives only zeros after a damaged frame, which must not send a box round in circles.
func TestAnArchiveDamagedAnywhereIsReported(t *testing.T) {
	const header, frame = 20, 8
	castagnoli := crc32.MakeTable(crc32.Castagnoli)
	for name, node := range burstNodes() {
		box := mustBuild(t, node)
		pushBurst(t, node, box, 2, 0, train.Insertion)
		pushBurst(t, node, box, 1, 1, train.Insertion)
		file := boxtest.Save(t, box)
		body := file[header+frame : len(file)-frame]
		for n := range body {
			cut := binary.LittleEndian.AppendUint32(slices.Clone(file[:header]), uint32(n))
			sum := crc32.Update(binary.LittleEndian.Uint32(file[4:]), castagnoli, slices.Concat(cut[header:], body[:n]))
			cut = slices.Concat(binary.LittleEndian.AppendUint32(cut, sum), body[:n], make([]byte, len(file)))
			err := state.Load(bytes.NewReader(cut), int64(len(cut)), name, mustBuild(t, node).Archive)
			if !sqlerr.Is(err, sqlerr.DataCorrupted) {
				t.Fatalf("%s cut at byte %d: %v", name, n, err)
			}
		}
	}
}

func BenchmarkSave(b *testing.B) {
	for name, node := range burstNodes() {
		b.Run(name, func(b *testing.B) {
			box := mustBuild(b, node)
			pushBurst(b, node, box, 8*burstRows, 0, train.Insertion)
			b.SetBytes(int64(box.StateBytes()))
			b.ReportAllocs()
			for b.Loop() {
				boxtest.NoError(b, state.Save(io.Discard, box.Archive))
			}
		})
	}
}
