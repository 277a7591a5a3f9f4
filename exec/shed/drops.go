package shed

import (
	"cmp"
	"sync/atomic"

	"aurora-sql/catalog/qos"
	"aurora-sql/exec/checkpoint"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

const (
	// workPerDecision is what a decision adds to a query's work, so that 64 of them bring about the
	// checkpoint that makes them obsolete.
	workPerDecision = checkpoint.IntervalRows / 64
	// lostScale is the whole, for Drops.lost.
	lostScale = 1 << 20
)

// Pipeline is the running boxes on whose arcs rows are dropped.
type Pipeline interface {
	Graph() *graph.Graph
	// Intercept passes the trains that come to a port of a box through a function first.
	Intercept(box *graph.Box, port int, edit func(*train.Train) *train.Train)
	// Stamp is that of the train being pushed.
	Stamp() commitlog.Stamp
}

// Drops is the Drop boxes of one persistent query, which stand on arcs of its graph and are not part of it.
// Its methods belong to the goroutine that drives the query, unless they say otherwise.
type Drops struct {
	log         *DecisionLog
	id          QueryID
	saved       *checkpoint.Tracker
	value       qos.Curve
	valueColumn int

	recorded []decision // those that the newest checkpoint may not cover, in order
	applied  int        // how many of them are or have been in force
	// settled is the newest position when the query started. Its output up to there may have been seen, so
	// no new decision applies to that.
	settled int64

	// Other goroutines use these.
	droppers atomic.Pointer[[]*dropper] // nil until the query may shed
	inForce  atomic.Pointer[decision]
	wanted   atomic.Pointer[decision] // by the Shedder, and not yet recorded
	lost     atomic.Int64             // the part of the output's value that is being shed
}

// NewDrops makes the Drop boxes of a query, which drop nothing yet. Saved is the query's checkpoint, and
// value the utility of its rows by a column of the output, which may be graph.None.
func NewDrops(log *DecisionLog, id QueryID, saved *checkpoint.Tracker, value qos.Curve, valueColumn int) *Drops {
	return &Drops{log: log, id: id, saved: saved, value: value, valueColumn: valueColumn}
}

// Load takes up the query's stored decisions, once any earlier run of it has stopped, and reports whether it has any.
// It fails if one is unreadable, since a replay would then drop other rows than the query did.
func (d *Drops) Load(head int64) (hasShed bool, err error) {
	d.recorded, d.settled = d.log.of(d.id), head
	for _, recorded := range d.recorded {
		err = cmp.Or(err, recorded.unreadable)
	}
	return len(d.recorded) > 0, err
}

func (d *Drops) sites() []*dropper {
	if list := d.droppers.Load(); list != nil {
		return *list
	}
	return nil
}

// IsInstalled reports whether Install has been called.
func (d *Drops) IsInstalled() bool { return d.droppers.Load() != nil }

// Install puts the Drop boxes on the arcs of a pipeline, unless they are there. They measure what passes even while they drop nothing.
func (d *Drops) Install(p Pipeline) {
	if d.IsInstalled() {
		return
	}
	var droppers []*dropper
	for _, site := range Sites(p.Graph(), d.valueColumn) {
		dr := newDropper(site, d.value)
		for i, arc := range site.Arcs {
			p.Intercept(arc.Box, arc.Port, func(t *train.Train) *train.Train { return dr.drop(i, t, p.Stamp().Position) })
		}
		if site.Gate != nil {
			p.Intercept(site.Gate.Box, site.Gate.Port, dr.dropIncomplete)
		}
		droppers = append(droppers, dr)
	}
	d.droppers.Store(&droppers)
}

// Archive saves or restores the Drop boxes of a pipeline, between commits.
func (d *Drops) Archive(a *state.Archive, p Pipeline) {
	installed := d.IsInstalled()
	if state.Bool(a, &installed); !installed {
		return
	}
	d.Install(p)
	now := *cmp.Or(d.inForce.Load(), keepAll(len(d.sites())))
	state.Numbers(a, &now.Cutoffs)
	state.Numbers(a, &now.Keeps)
	for _, dr := range d.sites() {
		dr.archive(a)
	}
	d.inForce.Store(&now)
}

// BeginCommit puts in force the decisions that apply to a position, whose first train is about to come.
// A query that may no longer shed stops at once.
func (d *Drops) BeginCommit(p Pipeline, position int64, mayShed bool) {
	if position > d.settled {
		if next := d.nextDecision(mayShed); next != nil {
			d.record(decision{From: position, Cutoffs: next.Cutoffs, Keeps: next.Keeps})
		}
	}
	for ; d.applied < len(d.recorded) && d.recorded[d.applied].From <= position; d.applied++ {
		next := d.recorded[d.applied]
		d.Install(p)
		for i, dr := range d.sites()[:min(len(d.sites()), len(next.Cutoffs))] {
			dr.cutoff = next.Cutoffs[i]
		}
		d.inForce.Store(&next)
	}
}

// nextDecision takes what the Shedder wants, or gives nil if nothing is to change.
func (d *Drops) nextDecision(mayShed bool) *decision {
	wanted := d.wanted.Load()
	if wanted != nil {
		d.wanted.CompareAndSwap(wanted, nil)
	}
	var last *decision
	if len(d.recorded) > 0 {
		last = &d.recorded[len(d.recorded)-1]
	}
	switch {
	case wanted == nil && last == nil, mayShed:
		return wanted
	case last.dropsAny():
		return keepAll(len(last.Cutoffs))
	}
	return nil
}

// record makes a decision durable before any output depends on it. If that fails, the old one stands.
func (d *Drops) record(next decision) {
	covered := 0
	for covered < d.applied && d.recorded[covered].From <= d.saved.Position() {
		covered++
	}
	if all, err := d.log.add(d.id, d.recorded[:covered], d.recorded[covered:], next); err == nil {
		d.recorded, d.applied = all, d.applied-covered
		d.saved.AddWork(workPerDecision)
	}
}

// IsDropping reports whether any rows are being dropped. Any goroutine may call it.
func (d *Drops) IsDropping() bool { return d.inForce.Load().dropsAny() }

// Delivered is the share of the output's value that is being kept. Any goroutine may call it.
func (d *Drops) Delivered() float64 { return 1 - float64(d.lost.Load())/lostScale }

// Dropped counts the rows that have been dropped. Any goroutine may call it.
func (d *Drops) Dropped() (rows int64) {
	for _, dr := range d.sites() {
		passed := dr.passed.Load() // first, since it is added to last
		rows += dr.offered.Load() - passed
	}
	return rows
}

// AddTo gives a copy of a query's graph and meters with the Drop boxes that are at work. Any goroutine may call it.
func (d *Drops) AddTo(g *graph.Graph, meters []graph.Meter) (*graph.Graph, []graph.Meter) {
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
	for i, dr := range d.sites()[:min(len(d.sites()), len(now.Cutoffs))] {
		for _, arc := range dr.Arcs {
			if input := &copies[arc.Box.ID].Inputs[arc.Port]; now.Cutoffs[i] > 0 {
				spec := &graph.Shed{Keep: now.Keeps[i], Windows: dr.Gate != nil, Value: arc.Value}
				drop := &graph.Box{Spec: spec, Inputs: []graph.Port{*input}, Schema: input.Box.Schema, Barrier: input.Box.Barrier}
				*input, measured[drop] = graph.Port{Box: drop}, graph.Meter{RowsIn: dr.offered.Load(), RowsOut: dr.passed.Load()}
			}
		}
	}
	g, meters = graph.New(copies[len(copies)-1]), nil
	for _, box := range g.Boxes {
		meters = append(meters, measured[box])
	}
	return g, meters
}
