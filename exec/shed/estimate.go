package shed

import (
	"cmp"
	"math"
	"slices"

	"aurora-sql/exec/stream"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// decaySeconds is how long a measurement takes to lose two thirds of its weight.
const decaySeconds = 0.4

// decayed is the growth of a counter, with exponentially less weight on the older part.
type decayed struct {
	last int64
	sum  float64
}

func (f *decayed) add(counter int64, decay float64) (growth float64) {
	growth, f.last = float64(counter-f.last), counter
	f.sum = f.sum*decay + growth
	return growth
}

func (f *decayed) per(other decayed) float64 { return f.sum / max(other.sum, 1e-9) }

// estimate turns the meters of a query into the load that it would make if it dropped nothing.
type estimate struct {
	query   Query
	readers [][]int // for each box, the boxes that its arcs lead to
	arrived decayed // the rows at its inputs
	seconds float64
	boxes   []boxEstimate
	sites   []siteEstimate

	quiet int // rounds with no input, new or waiting
	delay int64
	keeps []float64 // by site, as last decided
	load  load
}

type boxEstimate struct{ in, out, nanos decayed }

func (b boxEstimate) cost() float64 { return b.nanos.per(b.in) / 1e9 }

func (b boxEstimate) selectivity() float64 { return b.out.per(b.in) }

// siteEstimate is the rows of each grade.
type siteEstimate [grades]decayed

// newEstimate starts the costs from all that has been measured, and the rate from now.
func newEstimate(q Query) *estimate {
	all := q.Graph().Boxes
	est := &estimate{query: q, boxes: make([]boxEstimate, len(all)), readers: make([][]int, len(all))}
	for _, arc := range q.Graph().Arcs() {
		est.readers[arc.FromBox] = append(est.readers[arc.FromBox], arc.ToBox)
	}
	est.arrived.last = rowsWritten(q.Live())
	est.measureBoxes(0)
	for i := range est.boxes { // so that the past does not outweigh the present
		b := &est.boxes[i]
		scale := min(1, train.TargetRows/max(b.in.sum, 1))
		b.in.sum, b.out.sum, b.nanos.sum = b.in.sum*scale, b.out.sum*scale, b.nanos.sum*scale
	}
	return est
}

func rowsWritten(inputs stream.Inputs) (rows int64) {
	for _, input := range inputs {
		written, _ := input.Stream.Stored().Written()
		rows += written
	}
	return rows
}

func (est *estimate) update(now int64, seconds float64, known stream.Backlogs) {
	q, decay := est.query, math.Exp(-seconds/decaySeconds)
	fresh := est.arrived.add(rowsWritten(q.Live()), decay)
	est.seconds = est.seconds*decay + seconds
	var waiting int64
	position := q.Position()
	est.delay = 0
	for _, input := range q.Live() {
		if b := known.After(input.Stream, position); b.Rows > 0 {
			waiting, est.delay = waiting+b.Rows, max(est.delay, b.Age(now))
		}
	}
	if est.quiet++; fresh > 0 || waiting > 0 {
		est.quiet = 0
	}
	est.measureBoxes(decay)

	// What waits is to be worked off well within the delay that the output can bear.
	rate := est.arrived.sum/est.seconds + float64(waiting)/(float64(q.Quality().Patience())/float64(datetime.Second)/2)
	flows := est.flows(rate)
	est.load = load{loss: q.Quality().Loss}
	for id, b := range est.boxes {
		est.load.fixed += flows[id] * b.cost()
	}
	est.updateSites(decay, flows)
}

func (est *estimate) measureBoxes(decay float64) {
	for i := range est.boxes {
		// A box that gets no rows, perhaps because they are dropped, keeps the cost that it had.
		if b, m := &est.boxes[i], est.query.Meter(i); m.RowsIn != b.in.last && m.Nanos != b.nanos.last {
			b.in.add(m.RowsIn, decay)
			b.out.add(m.RowsOut, decay)
			b.nanos.add(m.Nanos, decay)
		}
	}
}

// flows gives the rows a second that would reach each box, if nothing were dropped.
func (est *estimate) flows(rate float64) []float64 {
	flows := make([]float64, len(est.boxes))
	var read decayed
	for _, input := range est.query.Live() {
		read.sum += est.boxes[input.Box.ID].in.sum
	}
	for _, input := range est.query.Live() {
		flows[input.Box.ID] = rate * est.boxes[input.Box.ID].in.per(read)
	}
	for id, readers := range est.readers {
		for _, to := range readers {
			flows[to] += flows[id] * est.boxes[id].selectivity()
		}
	}
	return flows
}

// costFrom is the seconds that a row takes from a box on. No arc forks downstream of a site.
func (est *estimate) costFrom(box int) (cost float64) {
	if next := est.readers[box]; len(next) > 0 {
		cost = est.boxes[box].selectivity() * est.costFrom(next[0])
	}
	return cost + est.boxes[box].cost()
}

// yieldFrom is how many rows of the output a row makes, from a box on.
func (est *estimate) yieldFrom(box int) float64 {
	yield := 1.0
	for ; len(est.readers[box]) > 0; box = est.readers[box][0] {
		yield *= est.boxes[box].selectivity()
	}
	return yield
}

func (est *estimate) updateSites(decay float64, flows []float64) {
	q, droppers := est.query, est.query.Drops().sites()
	if len(est.sites) != len(droppers) {
		est.sites, est.keeps = make([]siteEstimate, len(droppers)), slices.Repeat([]float64{1}, len(droppers))
		if now := cmp.Or(q.Drops().wanted.Load(), q.Drops().inForce.Load()); now != nil {
			copy(est.keeps, now.Keeps)
		}
	}
	var output float64
	for i, d := range droppers {
		site := siteLoad{share: 1e-9, grades: est.sites[i].update(d, decay), keep: 1}
		for _, arc := range d.Arcs {
			from, to := arc.Box.Inputs[arc.Port].Box.ID, arc.Box.ID
			flow := flows[from] * est.boxes[from].selectivity()
			if site.share += flow * est.yieldFrom(to); len(est.load.loss) > 0 {
				site.work = min(est.load.fixed, site.work+flow*est.costFrom(to))
			}
		}
		est.load.fixed, est.load.sites, output = est.load.fixed-site.work, append(est.load.sites, site), output+site.share
	}
	for i := range est.load.sites {
		est.load.sites[i].share /= output
	}
}

func (s *siteEstimate) update(d *dropper, decay float64) (h histogram) {
	var all decayed
	for grade := range s {
		s[grade].add(d.graded[grade].Load(), decay)
		all.sum += s[grade].sum
	}
	for grade := 0; grade < grades && all.sum > 0; grade++ {
		h = append(h, s[grade].sum/all.sum)
	}
	return h
}
