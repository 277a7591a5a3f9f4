package shed

import "aurora-sql/catalog/qos"

// load is what a query would ask of the processors, in processors.
type load struct {
	fixed float64 // whatever it drops
	loss  qos.Curve
	sites []siteLoad
}

// siteLoad is the part of a load that one site can shed.
type siteLoad struct {
	work   float64 // downstream of it, if it drops nothing
	share  float64 // of the query's output that comes through it
	grades histogram
	// keep is what allot decides: the share of the site's rows to keep.
	keep float64
}

// histogram has the share of rows in each grade. It is nil without qos_value.
type histogram []float64

// cutoff is the rank below which lie all the rows but a share.
func (h histogram) cutoff(keep float64) float64 {
	drop := 1 - keep
	for grade, share := range h {
		if share > 0 && drop <= share && keep < 1 {
			return (float64(grade) + drop/share) / grades
		}
		drop -= share
	}
	return 1 - keep
}

// worth is the share of the rows' value that is left, if only the best share of them is kept.
func (h histogram) worth(keep float64) float64 {
	var all, kept float64
	for grade := len(h) - 1; grade >= 0; grade-- {
		utility, taken := (float64(grade)+0.5)/grades, min(h[grade], keep)
		all, kept, keep = all+utility*h[grade], kept+utility*taken, keep-taken
	}
	if all == 0 {
		return keep
	}
	return kept / all
}

func (l *load) total() float64 {
	work := l.fixed
	for _, site := range l.sites {
		work += site.work * site.keep
	}
	return work
}

// delivered is the share of the output's value that is kept.
func (l *load) delivered() float64 {
	delivered := 1.0
	for _, site := range l.sites {
		delivered -= site.share * (1 - site.grades.worth(site.keep))
	}
	return max(0, delivered)
}

const (
	// Headroom is the share of a processor that is planned for. The rest absorbs bursts.
	Headroom = 0.8
	// leastKeep lets enough through for costs to be measured.
	leastKeep = 1.0 / 512
)

// allot sets each site's keep, so that the loads fit some processors and the least utility is lost.
// A query runs on one processor at a time, so each must first fit that.
func allot(loads []*load, processors int) {
	for _, l := range loads {
		for i := range l.sites {
			l.sites[i].keep = 1
		}
		dropExcess([]*load{l}, l.total()-Headroom)
	}
	excess := -Headroom * float64(processors)
	for _, l := range loads {
		excess += min(1, l.total())
	}
	dropExcess(loads, excess)
}

// dropExcess takes, again and again, the step that loses the least utility for the work that it saves. It
// looks at long steps too, since a curve that falls steeply and then levels off is best given up whole.
func dropExcess(loads []*load, excess float64) {
	for excess > 1e-9 {
		var best *siteLoad
		var bestKeep, bestPrice float64
		for _, l := range loads {
			for i := range l.sites {
				if keep, price, ok := l.cheapestStep(&l.sites[i], excess); ok && (best == nil || price < bestPrice) {
					best, bestKeep, bestPrice = &l.sites[i], keep, price
				}
			}
		}
		if best == nil {
			return
		}
		excess, best.keep = excess-(best.keep-bestKeep)*best.work, bestKeep
	}
}

func (l *load) cheapestStep(site *siteLoad, excess float64) (keep, price float64, ok bool) {
	const steps = 16
	now, utility := site.keep, l.loss.At(100*l.delivered())
	if site.work <= 0 || now <= leastKeep {
		return 0, 0, false
	}
	defer func() { site.keep = now }()
	lowest := max(leastKeep, now-excess/site.work)
	for step := 1; step <= steps; step++ {
		site.keep = max(lowest, now-float64(step)/steps)
		if p := (utility - l.loss.At(100*l.delivered())) / ((now - site.keep) * site.work); !ok || p <= price*(1+1e-9) {
			keep, price, ok = site.keep, p, site.keep < now
		}
	}
	return keep, price, ok
}

// damp gives the share to keep next, given the present one and the one that would just fit. It falls at
// once and rises by steps, and stays where it is for a small difference, so that it does not oscillate.
func damp(now, fits float64) float64 {
	switch {
	case fits < now*0.95:
		return fits
	case fits > now*1.1, fits == 1:
		return min(fits, now*1.15+0.01)
	}
	return now
}
