package boxes

import "aurora-sql/internal/value/train"

// restream is the one box whose port may feed several others. They all borrow the same train, so
// fanning out copies nothing.
type restream struct {
	stateless
	out Outlet
}

func (r restream) Push(_ int, t *train.Train) error { return r.out.Send(0, t) }
