package exec

import (
	"encoding/json"
	"slices"
	"sync/atomic"

	"aurora-sql/catalog/qos"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// workPerDecision has a checkpoint make the decisions before it needless, once there are 64.
const workPerDecision = rowsPerCheckpoint / 64

// decision is how much a query drops, from a position on.
type decision struct {
	From    int64     `json:"from"`
	Cutoffs []float64 `json:"cutoffs"` // by site
	Keeps   []float64 `json:"keeps"`   // the shares that those were meant to keep

	unreadable error // why its stored form could not be read
}

func keepAll(sites int) *decision {
	return &decision{Cutoffs: make([]float64, sites), Keeps: slices.Repeat([]float64{1}, sites)}
}

func (d *decision) dropsAny() bool {
	return d != nil && slices.ContainsFunc(d.Cutoffs, func(cutoff float64) bool { return cutoff > 0 })
}

// drops is the Drop boxes of a persistent query, which stand on arcs of its graph and are not part of it.
type drops struct {
	droppers atomic.Pointer[[]*qos.Dropper] // nil until the query may shed
	inForce  atomic.Pointer[decision]
	wanted   atomic.Pointer[decision] // by the shedder, and not yet recorded
	recorded []decision               // those that the newest checkpoint does not cover, in order
	applied  int                      // how many of them are or have been in force
	// settled is the newest position when the query started. Up to there its output may have been seen.
	settled int64
}

func (d *drops) sites() []*qos.Dropper {
	if list := d.droppers.Load(); list != nil {
		return *list
	}
	return nil
}

// install readies the arcs of a pipeline, unless they are ready.
func (q *persistent) install(p *pipeline) {
	if q.drops.droppers.Load() != nil {
		return
	}
	var droppers []*qos.Dropper
	for _, site := range qos.Sites(p.Graph, q.planned.ValueColumn) {
		d := qos.NewDropper(site, q.planned.Value)
		for i, arc := range site.Arcs {
			p.nodes[arc.Box.ID].intercept(arc.Port, func(t *train.Train) *train.Train { return d.Thin(i, t, p.stamp.Position) })
		}
		if site.Gate != nil {
			p.nodes[site.Gate.Box.ID].intercept(site.Gate.Port, d.Weed)
		}
		droppers = append(droppers, d)
	}
	q.drops.droppers.Store(&droppers)
}

func (n *node) intercept(port int, thin func(*train.Train) *train.Train) {
	if n.drops == nil {
		n.drops = make([]func(*train.Train) *train.Train, len(n.box.Inputs))
	}
	n.drops[port] = thin
}

func (q *persistent) archiveDrops(a *state.Archive, p *pipeline) {
	installed := q.drops.droppers.Load() != nil
	if state.Bool(a, &installed); !installed {
		return
	}
	q.install(p)
	d := *keepAll(len(q.drops.sites()))
	if now := q.drops.inForce.Load(); now != nil {
		d = *now
	}
	state.Numbers(a, &d.Cutoffs)
	state.Numbers(a, &d.Keeps)
	for _, dropper := range q.drops.sites() {
		archiveAtomic(a, &dropper.Offered, &dropper.Passed)
		dropper.Archive(a)
	}
	q.drops.inForce.Store(&d)
}

// beginCommit puts in force the decisions that apply to a position, whose first train is about to come.
func (q *persistent) beginCommit(position int64) {
	d := &q.drops
	if position > d.settled {
		if next := q.nextDecision(); next != nil {
			q.record(decision{From: position, Cutoffs: next.Cutoffs, Keeps: next.Keeps})
		}
	}
	for ; d.applied < len(d.recorded) && d.recorded[d.applied].From <= position; d.applied++ {
		next := d.recorded[d.applied]
		q.install(q.pipeline)
		for i, dropper := range d.sites()[:min(len(d.sites()), len(next.Cutoffs))] {
			dropper.SetCutoff(next.Cutoffs[i])
		}
		d.inForce.Store(&next)
	}
}

// nextDecision takes what the shedder wants, if anything. A query whose qos_loss is gone stops dropping at once.
func (q *persistent) nextDecision() *decision {
	d := &q.drops
	wanted := d.wanted.Load()
	if wanted != nil {
		d.wanted.CompareAndSwap(wanted, nil)
	}
	var last *decision
	if len(d.recorded) > 0 {
		last = &d.recorded[len(d.recorded)-1]
	}
	switch {
	case wanted == nil && last == nil, len(q.quality().Loss) > 0:
		return wanted
	case last.dropsAny():
		return keepAll(len(last.Cutoffs))
	}
	return nil
}

// record makes a decision durable before any output depends on it. If that fails, the old one stands.
func (q *persistent) record(next decision) {
	d := &q.drops
	covered := 0
	for covered < d.applied && d.recorded[covered].From <= q.covered.Load() {
		covered++
	}
	err := q.engine.commit(func(txn *commitlog.Txn) error {
		for _, old := range d.recorded[:covered] {
			txn.Delete(q.ledger().key(old.From))
		}
		value, err := json.Marshal(next)
		txn.Put(q.ledger().key(next.From), value)
		return err
	})
	if err == nil {
		d.recorded, d.applied = append(slices.Clone(d.recorded[covered:]), next), d.applied-covered
		q.engine.ledgers.Store(q.ledger(), d.recorded)
		q.work.Add(workPerDecision)
	}
}

// withDrops is a query's graph and meters with the Drop boxes that are at work.
func (d *drops) withDrops(g *graph.Graph, meters []graph.Meter) (*graph.Graph, []graph.Meter) {
	now := d.inForce.Load()
	if !now.dropsAny() {
		return g, meters
	}
	copies, measured := make([]*graph.Box, len(g.Boxes)), map[*graph.Box]graph.Meter{}
	for id, box := range g.Boxes {
		copies[id] = &graph.Box{Spec: box.Spec, Schema: box.Schema, Barrier: box.Barrier}
		for _, input := range box.Inputs {
			copies[id].Inputs = append(copies[id].Inputs, graph.Port{Box: copies[input.Box.ID], Index: input.Index})
		}
		measured[copies[id]] = meters[id]
	}
	for i, dropper := range d.sites()[:min(len(d.sites()), len(now.Cutoffs))] {
		for _, arc := range dropper.Arcs {
			if input := &copies[arc.Box.ID].Inputs[arc.Port]; now.Cutoffs[i] > 0 {
				drop := &graph.Box{Spec: &graph.Shed{Keep: now.Keeps[i], Windows: dropper.Gate != nil, Value: arc.Value}, Inputs: []graph.Port{*input}, Schema: input.Box.Schema}
				drop.Barrier = input.Box.Barrier
				*input, measured[drop] = graph.Port{Box: drop}, graph.Meter{RowsIn: dropper.Offered.Load(), RowsOut: dropper.Passed.Load()}
			}
		}
	}
	g, meters = graph.New(copies[len(copies)-1]), nil
	for _, box := range g.Boxes {
		meters = append(meters, measured[box])
	}
	return g, meters
}

// shedRows counts the rows that have been dropped.
func (d *drops) shedRows() (rows int64) {
	for _, dropper := range d.sites() {
		passed := dropper.Passed.Load() // first, since it is added to last
		rows += dropper.Offered.Load() - passed
	}
	return rows
}
