package dataflow_test

import (
	"bytes"
	"slices"
	"testing"

	"aurora-sql/boxes/operator"
	"aurora-sql/catalog"
	"aurora-sql/exec/dataflow"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/graph"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

type row = exectest.Row

// driver runs a network of one source with no log. It is also the operator of the Output box.
type driver struct {
	operator.Stateless
	network        *dataflow.Network
	budget         *memory.Budget
	gateIsClosed   bool
	sent, rejected []row
}

func source() *graph.Box {
	return exectest.Live(&catalog.Relation{Kind: catalog.Stream, Columns: make([]catalog.Column, 3)})
}

func windows() *graph.Box { return exectest.Count(source(), 10, 0) }

func newDriver(t *testing.T, result *graph.Box) *driver {
	d := &driver{budget: memory.NewBudget(64 << 20)}
	d.network = dataflow.New(dataflow.Config{
		Graph: exectest.Query(result).Graph, Env: &eval.Env{}, Clock: clock.NewManual(exectest.Start),
		Budget: d.budget, Account: d.budget.OpenPersistent(func() {}),
	})
	callbacks := dataflow.Driver{Poll: func() error { return nil }, GateIsClosed: func() bool { return d.gateIsClosed }, Errors: d}
	exectest.Check(t, d.network.Build(callbacks, func(n *dataflow.Node) (operator.Box, error) {
		if n == d.network.Output() {
			return d, nil
		}
		return nil, nil
	}))
	t.Cleanup(d.network.Discard)
	return d
}

func (d *driver) Push(_ int, t *train.Train) error {
	d.sent = append(d.sent, exectest.Rows(t)...)
	return nil
}

func (*driver) Late(*train.Train, int, int) {}

func (d *driver) Reject(_ *graph.Box, t *train.Train, row int, _ error) error {
	d.rejected = append(d.rejected, exectest.Rows(t)[row])
	return nil
}

func (*driver) Bytes() int64 { return 0 }

func (d *driver) emit(watermark int64, rows ...row) error {
	t := exectest.Train(rows...)
	t.Columns[exectest.Time].Watermark = watermark
	return d.network.Nodes()[0].Emit(t)
}

func TestAClosedGateDropsResultsButTheBoxesStillFill(t *testing.T) {
	d := newDriver(t, windows())
	d.gateIsClosed = true
	exectest.Check(t, d.emit(11, row{1, 0, 0}, row{11, 0, 0}))
	d.gateIsClosed = false
	exectest.Check(t, d.emit(20, row{12, 0, 0}))
	exectest.ExpectRows(t, d.sent, row{10, 20, 2})
	if meter := d.network.Nodes()[1].Meter(); meter.RowsIn != 3 || meter.RowsOut != 2 {
		t.Errorf("the meter of the window box is %+v", meter)
	}
}

func TestARowThatFailsGoesToTheDriverAndTheRestGoOn(t *testing.T) {
	d := newDriver(t, exectest.Divide(source()))
	exectest.Check(t, d.emit(0, row{0, 7, 0}, row{0, 6, 3}))
	exectest.ExpectRows(t, d.sent, row{0, 6, 2})
	exectest.ExpectRows(t, d.rejected, row{0, 7, 0})
}

func TestOtherGoroutinesSeeAWaitOnlyOnceItIsPublished(t *testing.T) {
	d := newDriver(t, windows())
	exectest.Check(t, d.emit(1, row{1, 0, 0}))
	if d.network.IsWaiting() {
		t.Error("the wait shows before it is published")
	}
	d.network.PublishWaits()
	var waits []dataflow.Wait
	d.network.EachPublishedWait(func(w dataflow.Wait) { waits = append(waits, w) })
	if want := []dataflow.Wait{{Box: d.network.Nodes()[1].Box, Watermark: 10}}; !slices.Equal(waits, want) {
		t.Errorf("the waits are %v, want %v", waits, want)
	}
}

func TestARestoredNetworkGoesOnAsTheSavedOneWould(t *testing.T) {
	first, second := newDriver(t, windows()), newDriver(t, windows())
	exectest.Check(t, first.emit(2, row{1, 0, 0}, row{2, 0, 0}))
	var file bytes.Buffer
	exectest.Check(t, state.Save(&file, first.network.Archive))
	exectest.Check(t, state.Load(&file, int64(file.Len()), "checkpoint", second.network.Archive))
	exectest.Check(t, second.emit(10, row{3, 0, 0}))
	exectest.ExpectRows(t, second.sent, row{0, 10, 3})
	if rows := second.network.Nodes()[0].Meter().RowsOut; rows != 3 {
		t.Errorf("the source has sent %d rows", rows)
	}
}

func TestARefusalOfMemoryHaltsTheNetworkForGood(t *testing.T) {
	d := newDriver(t, windows())
	output := d.network.Output()
	output.SetScratch(1 << 40)
	refusal := d.network.Memory().Measure()
	output.SetScratch(0)
	if err := d.emit(10, row{1, 0, 0}); !sqlerr.Is(refusal, sqlerr.OutOfMemory) || !sqlerr.Is(err, sqlerr.OutOfMemory) || len(d.sent) > 0 {
		t.Errorf("the refusal was %v, and the next train gave %v and the rows %v", refusal, err, d.sent)
	}
}
