package rowwise

import (
	"math/rand/v2"

	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// sample is TABLESAMPLE. It keeps a row or not by a hash: of some of the row's values, or else of the commit's
// position and the row's number in that commit. A commit is never split by a checkpoint, so there is nothing to
// save.
type sample struct {
	operator.Stateless
	*graph.Sample
	out     operator.Outlet
	env     *eval.Env
	seed    uint64
	endless bool

	position int64
	counted  uint64 // rows of that commit so far

	rows     []int32 // scratch
	draws    []uint64
	selected *train.Train
}

// NewSample makes the operator that keeps a random share of the rows.
func NewSample(node *graph.Box, spec *graph.Sample, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	s := &sample{Sample: spec, out: out, env: env, seed: spec.Seed, endless: node.Schema.Endless, selected: train.New(node.Schema.Types())}
	if !spec.Repeatable {
		s.seed = scramble(s.seed, env.Seed)
	}
	return s, nil
}

// scramble hashes two numbers into one.
func scramble(a, b uint64) uint64 {
	var source rand.PCG
	source.Seed(a, b)
	source.Seed(source.Uint64(), source.Uint64())
	return source.Uint64()
}

func (s *sample) Push(_ int, t *train.Train) error {
	s.draw(t)
	s.rows = s.rows[:0]
	for row, draw := range s.draws {
		if float64(scramble(s.seed, draw)>>11) < s.Percent/100*(1<<53) {
			s.rows = append(s.rows, int32(row))
		}
	}
	s.selected.Select(t, s.rows)
	return s.out.Send(0, s.selected)
}

// draw gives each row the number from which it is decided whether to keep it.
func (s *sample) draw(t *train.Train) {
	s.rows, s.draws = s.rows[:0], s.draws[:0]
	if len(s.By) > 0 {
		s.rows = lists.AppendUpTo(s.rows, t.Len)
		s.draws = keys.Hash(s.draws, t, s.By, s.rows)
		return
	}
	if s.endless && s.position != s.env.Position {
		s.position, s.counted = s.env.Position, 0
	}
	first := scramble(uint64(s.position), 0) + s.counted
	for row := range uint64(t.Len) {
		s.draws = append(s.draws, first+row)
	}
	s.counted += uint64(t.Len)
}
