package qos

// Load is what a query would ask of the processors, in processors.
type Load struct {
	Fixed float64 // whatever it drops
	Loss  Curve
	Sites []SiteLoad
}

// SiteLoad is the part of a load that one site can shed.
type SiteLoad struct {
	Work   float64 // downstream of it, if it drops nothing
	Share  float64 // of the query's output that comes through it
	Grades Histogram
	// Keep is the answer: the share of its rows to keep.
	Keep float64
}

// Histogram has the share of rows in each grade. It is nil without qos_value.
type Histogram []float64

// Cutoff is the rank below which lie all the rows but a share.
func (h Histogram) Cutoff(keep float64) float64 {
	drop := 1 - keep
	for grade, share := range h {
		if share > 0 && drop <= share && keep < 1 {
			return (float64(grade) + drop/share) / Grades
		}
		drop -= share
	}
	return 1 - keep
}

// Worth is the share of the rows' value that is left, if only the best share of them is kept.
func (h Histogram) Worth(keep float64) float64 {
	var all, kept float64
	for grade := len(h) - 1; grade >= 0; grade-- {
		utility, taken := (float64(grade)+0.5)/Grades, min(h[grade], keep)
		all, kept, keep = all+utility*h[grade], kept+utility*taken, keep-taken
	}
	if all == 0 {
		return keep
	}
	return kept / all
}

func (l *Load) work() float64 {
	work := l.Fixed
	for _, site := range l.Sites {
		work += site.Work * site.Keep
	}
	return work
}

// Delivered is the share of the output's value that is kept.
func (l *Load) Delivered() float64 {
	delivered := 1.0
	for _, site := range l.Sites {
		delivered -= site.Share * (1 - site.Grades.Worth(site.Keep))
	}
	return max(0, delivered)
}

const (
	// Headroom is the share of a processor that is planned for. The rest absorbs bursts.
	Headroom = 0.8
	// leastKeep lets enough through for costs to be measured.
	leastKeep = 1.0 / 512
)

// Allot sets each site's Keep, so that the loads fit some processors and the least utility is lost.
// A query runs on one processor at a time, so each must first fit that.
func Allot(loads []*Load, processors int) {
	for _, l := range loads {
		for i := range l.Sites {
			l.Sites[i].Keep = 1
		}
		shed([]*Load{l}, l.work()-Headroom)
	}
	excess := -Headroom * float64(processors)
	for _, l := range loads {
		excess += min(1, l.work())
	}
	shed(loads, excess)
}

// shed takes, again and again, the step that loses the least utility for the work that it saves. It
// looks at long steps too, since a curve that falls steeply and then levels off is best given up whole.
func shed(loads []*Load, excess float64) {
	for excess > 1e-9 {
		var best *SiteLoad
		var bestKeep, bestPrice float64
		for _, l := range loads {
			for i := range l.Sites {
				if keep, price, ok := l.cheapestStep(&l.Sites[i], excess); ok && (best == nil || price < bestPrice) {
					best, bestKeep, bestPrice = &l.Sites[i], keep, price
				}
			}
		}
		if best == nil {
			return
		}
		excess, best.Keep = excess-(best.Keep-bestKeep)*best.Work, bestKeep
	}
}

func (l *Load) cheapestStep(site *SiteLoad, excess float64) (keep, price float64, ok bool) {
	const steps = 16
	now, utility := site.Keep, l.Loss.At(100*l.Delivered())
	if site.Work <= 0 || now <= leastKeep {
		return 0, 0, false
	}
	defer func() { site.Keep = now }()
	lowest := max(leastKeep, now-excess/site.Work)
	for step := 1; step <= steps; step++ {
		site.Keep = max(lowest, now-float64(step)/steps)
		if p := (utility - l.Loss.At(100*l.Delivered())) / ((now - site.Keep) * site.Work); !ok || p <= price*(1+1e-9) {
			keep, price, ok = site.Keep, p, site.Keep < now
		}
	}
	return keep, price, ok
}

// Damp gives the share to keep next, given the present one and the one that would just fit. It falls at
// once and rises by steps, and stays where it is for a small difference, so that it does not oscillate.
func Damp(now, fits float64) float64 {
	switch {
	case fits < now*0.95:
		return fits
	case fits > now*1.1, fits == 1:
		return min(fits, now*1.15+0.01)
	}
	return now
}
