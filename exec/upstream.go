package exec

import "iter"

// Views may be layered so that the number of paths from one to its inputs doubles with each layer.
// Whatever walks upstream therefore has to visit each query once, and not once for each path.

// upstream lists the live scans of a pipeline, and of the queries that it reads, directly or not.
func (p *pipeline) upstream() iter.Seq[*scan] {
	return func(yield func(*scan) bool) {
		var w walk
		w.scans(p, yield)
	}
}

// walk is the queries that have been visited.
type walk struct {
	seen map[*persistent]bool
}

func (w *walk) scans(p *pipeline, yield func(*scan) bool) (more bool) {
	for _, s := range p.live {
		if !yield(s) {
			return false
		}
		q := s.stream.producer()
		if q == nil || w.seen[q] {
			continue
		}
		if w.seen == nil {
			w.seen = map[*persistent]bool{}
		}
		if w.seen[q] = true; !w.scans(q.pipeline, yield) {
			return false
		}
	}
	return true
}

// root is an input of the log from which the pipeline reads, directly or not, or nil.
func (p *pipeline) root() *stream {
	for s := range p.upstream() {
		if s.stream.producer() == nil {
			return s.stream
		}
	}
	return nil
}

// frontier is the last position, up to a durable one, for which all the given inputs are complete.
func frontier(scans []*scan, head int64) (int64, error) {
	var f frontiers
	return f.ofScans(scans, head)
}

// frontiers remembers the answers for the queries at which paths divide, while one frontier is worked out.
type frontiers struct {
	known map[queryPosition]int64
}

type queryPosition struct {
	query *persistent
	head  int64
}

func (f *frontiers) ofScans(scans []*scan, head int64) (_ int64, err error) {
	for _, s := range scans {
		if q := s.stream.producer(); q != nil {
			if head, err = f.ofQuery(q, head); err != nil {
				return 0, err
			}
		}
	}
	return head, nil
}

func (f *frontiers) ofQuery(q *persistent, head int64) (int64, error) {
	if len(q.scans) < 2 || q.complete.Load() >= head {
		return q.frontierGiven(f, head)
	}
	if position, ok := f.known[queryPosition{q, head}]; ok {
		return position, nil
	}
	position, err := q.frontierGiven(f, head)
	if f.known == nil {
		f.known = map[queryPosition]int64{}
	}
	f.known[queryPosition{q, head}] = position // an error ends the whole search
	return position, err
}
