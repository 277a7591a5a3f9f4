package exec

import (
	"cmp"
	"math"
	"slices"

	"aurora-sql/catalog/qos"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// memorySeconds is how long a measurement takes to fade to a third.
const memorySeconds = 0.4

// fading is the recent growth of a counter.
type fading struct {
	last int64
	sum  float64
}

func (f *fading) add(counter int64, fade float64) (growth float64) {
	growth, f.last = float64(counter-f.last), counter
	f.sum = f.sum*fade + growth
	return growth
}

func (f *fading) per(other fading) float64 { return f.sum / max(other.sum, 1e-9) }

// estimate turns the meters of a query into the load that it would make.
type estimate struct {
	query   *persistent
	arrived fading // at its inputs
	seconds float64
	boxes   []boxEstimate
	sites   []siteEstimate

	quiet int // rounds with no input, new or waiting
	delay int64
	keeps []float64 // by site, as last decided
	load  qos.Load
}

type boxEstimate struct{ in, out, nanos fading }

func (b boxEstimate) cost() float64        { return b.nanos.per(b.in) / 1e9 }
func (b boxEstimate) selectivity() float64 { return b.out.per(b.in) }

// siteEstimate is the rows of each grade.
type siteEstimate [qos.Grades]fading

// newEstimate starts the costs from all that has been measured, and the rate from now.
func newEstimate(q *persistent) *estimate {
	est := &estimate{query: q, boxes: make([]boxEstimate, len(q.nodes))}
	est.arrived.last = q.arrived()
	est.measureBoxes(0)
	for i := range est.boxes { // so that the past does not outweigh the present
		b := &est.boxes[i]
		scale := min(1, train.TargetRows/max(b.in.sum, 1))
		b.in.sum, b.out.sum, b.nanos.sum = b.in.sum*scale, b.out.sum*scale, b.nanos.sum*scale
	}
	return est
}

func (p *pipeline) arrived() (rows int64) {
	for _, s := range p.live {
		written, _ := s.stream.stored.Written()
		rows += written
	}
	return rows
}

func (est *estimate) update(now int64, seconds float64, known backlogs) {
	q, fade := est.query, math.Exp(-seconds/memorySeconds)
	fresh := est.arrived.add(q.arrived(), fade)
	est.seconds = est.seconds*fade + seconds
	var waiting int64
	position := q.position()
	est.delay = 0
	for _, s := range q.live {
		if b := known.after(s.stream, position); b.rows > 0 {
			waiting, est.delay = waiting+b.rows, max(est.delay, b.age(now))
		}
	}
	if est.quiet++; fresh > 0 || waiting > 0 {
		est.quiet = 0
	}
	est.measureBoxes(fade)

	// What waits is to be worked off well within the delay that the output can bear.
	rate := est.arrived.sum/est.seconds + float64(waiting)/(float64(q.quality().Patience())/float64(datetime.Second)/2)
	flows := est.flows(rate)
	est.load = qos.Load{Loss: q.quality().Loss}
	for id, b := range est.boxes {
		est.load.Fixed += flows[id] * b.cost()
	}
	est.updateSites(fade, flows)
}

func (est *estimate) measureBoxes(fade float64) {
	for i, n := range est.query.nodes {
		// A box that gets no rows, perhaps because they are dropped, keeps the cost that it had.
		if b := &est.boxes[i]; n.rowsIn.Load() != b.in.last && n.nanos.Load() != b.nanos.last {
			b.in.add(n.rowsIn.Load(), fade)
			b.out.add(n.rowsOut.Load(), fade)
			b.nanos.add(n.nanos.Load(), fade)
		}
	}
}

// flows gives the rows a second that would reach each box, if nothing were dropped.
func (est *estimate) flows(rate float64) []float64 {
	flows := make([]float64, len(est.boxes))
	var read fading
	for _, s := range est.query.live {
		read.sum += est.boxes[s.node.box.ID].in.sum
	}
	for _, s := range est.query.live {
		flows[s.node.box.ID] = rate * est.boxes[s.node.box.ID].in.per(read)
	}
	for id, n := range est.query.nodes {
		for _, a := range n.arcs {
			flows[a.to.box.ID] += flows[id] * est.boxes[id].selectivity()
		}
	}
	return flows
}

// costFrom is the seconds that a row takes from a box on. No arc forks downstream of a site.
func (est *estimate) costFrom(n *node) (cost float64) {
	if len(n.arcs) > 0 {
		cost = est.boxes[n.box.ID].selectivity() * est.costFrom(n.arcs[0].to)
	}
	return cost + est.boxes[n.box.ID].cost()
}

// yieldFrom is how many rows of the output a row makes, from a box on.
func (est *estimate) yieldFrom(n *node) float64 {
	yield := 1.0
	for ; len(n.arcs) > 0; n = n.arcs[0].to {
		yield *= est.boxes[n.box.ID].selectivity()
	}
	return yield
}

func (est *estimate) updateSites(fade float64, flows []float64) {
	q, droppers := est.query, est.query.drops.sites()
	if len(est.sites) != len(droppers) {
		est.sites, est.keeps = make([]siteEstimate, len(droppers)), slices.Repeat([]float64{1}, len(droppers))
		if now := cmp.Or(q.drops.wanted.Load(), q.drops.inForce.Load()); now != nil {
			copy(est.keeps, now.Keeps)
		}
	}
	var output float64
	for i, d := range droppers {
		site := qos.SiteLoad{Share: 1e-9, Grades: est.sites[i].update(d, fade), Keep: 1}
		for _, arc := range d.Arcs {
			from, to := arc.Box.Inputs[arc.Port].Box.ID, q.nodes[arc.Box.ID]
			flow := flows[from] * est.boxes[from].selectivity()
			if site.Share += flow * est.yieldFrom(to); len(est.load.Loss) > 0 {
				site.Work = min(est.load.Fixed, site.Work+flow*est.costFrom(to))
			}
		}
		est.load.Fixed, est.load.Sites, output = est.load.Fixed-site.Work, append(est.load.Sites, site), output+site.Share
	}
	for i := range est.load.Sites {
		est.load.Sites[i].Share /= output
	}
}

func (s *siteEstimate) update(d *qos.Dropper, fade float64) (h qos.Histogram) {
	var all fading
	for grade := range s {
		s[grade].add(d.Graded[grade].Load(), fade)
		all.sum += s[grade].sum
	}
	for grade := 0; grade < qos.Grades && all.sum > 0; grade++ {
		h = append(h, s[grade].sum/all.sum)
	}
	return h
}
