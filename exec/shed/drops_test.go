package shed

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	"aurora-sql/exec/checkpoint"
	"aurora-sql/graph"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// passThrough is a pipeline that only scans a stream of one column.
type passThrough struct {
	graph    *graph.Graph
	position int64
	drop     func(*train.Train) *train.Train
}

func newPassThrough() *passThrough {
	schema := graph.Schema{Columns: []graph.Column{{Type: types.Int8.Type()}}, Endless: true}
	scan := &graph.Box{Spec: &graph.Scan{Columns: []int{0}}, Schema: schema}
	return &passThrough{graph: graph.New(&graph.Box{Spec: &graph.Output{}, Inputs: []graph.Port{{Box: scan}}, Schema: schema})}
}

func (p *passThrough) Graph() *graph.Graph    { return p.graph }
func (p *passThrough) Stamp() commitlog.Stamp { return commitlog.Stamp{Position: p.position} }

func (p *passThrough) Intercept(_ *graph.Box, _ int, edit func(*train.Train) *train.Train) {
	p.drop = edit
}

// commit gives the rows that are kept of a thousand.
func (p *passThrough) commit(d *Drops, position int64, mayShed bool) []int64 {
	p.position = position
	d.Install(p)
	d.BeginCommit(p, position, mayShed)
	rows := train.New([]types.Type{types.Int8.Type()})
	for n := range int64(1000) {
		rows.AppendValues(train.Int(types.Int8, n))
	}
	return slices.Clone(p.drop(rows).Columns[0].Ints)
}

func TestAReplayDropsTheSameRows(t *testing.T) {
	log, err := commitlog.Open(&vfs.Memory{}, "data", clock.NewManual(time.Unix(1e9, 0)), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	start := func(head int64) (*Drops, *passThrough) {
		d := NewDrops(LoadDecisions(log), QueryID{Relation: 1}, &checkpoint.Tracker{}, nil, graph.None)
		if _, err := d.Load(head); err != nil {
			t.Fatal(err)
		}
		return d, newPassThrough()
	}
	d, p := start(0)
	first := p.commit(d, 1, true)
	d.wanted.Store(&decision{Cutoffs: []float64{0.75}, Keeps: []float64{0.25}})
	second := p.commit(d, 2, true)
	if len(first) != 1000 || len(second) < 200 || len(second) > 300 || d.Dropped() != int64(1000-len(second)) {
		t.Fatalf("it kept %d rows and then %d, and counts %d as dropped", len(first), len(second), d.Dropped())
	}

	// Though qos_loss has since been removed, the positions that may have been seen must come out the same.
	d, p = start(2)
	if !slices.Equal(p.commit(d, 1, false), first) || !slices.Equal(p.commit(d, 2, false), second) {
		t.Error("the replay kept other rows")
	}
	if kept := p.commit(d, 3, false); len(kept) != 1000 || d.IsDropping() {
		t.Errorf("a query that may not shed kept %d rows", len(kept))
	}
}
