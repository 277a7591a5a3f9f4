package rowwise

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// restream is the one box whose port may lead to several others. They all read the same train, so
// fanning out copies nothing.
type restream struct {
	operator.Stateless
	out operator.Outlet
}

// NewRestream makes the operator that passes its input on to several boxes.
func NewRestream(_ *graph.Box, _ *graph.Restream, out operator.Outlet, _ *eval.Env) (operator.Box, error) {
	return restream{out: out}, nil
}

func (r restream) Push(_ int, t *train.Train) error { return r.out.Send(0, t) }
