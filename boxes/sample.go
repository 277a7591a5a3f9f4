package boxes

import (
	"math/rand/v2"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// sample is TABLESAMPLE. Its count of rows starts afresh with each commit, so it has nothing to save.
type sample struct {
	stateless
	*graph.Sample
	out     Outlet
	env     *eval.Env
	seed    uint64
	endless bool

	position int64
	counted  uint64 // rows of that position

	rows     []int32 // scratch
	lots     []uint64
	selected *train.Train
}

func newSample(node *graph.Box, spec *graph.Sample, out Outlet, env *eval.Env) *sample {
	s := &sample{Sample: spec, out: out, env: env, seed: spec.Seed, endless: node.Schema.Endless, selected: train.New(node.Schema.Types())}
	if !spec.Repeatable {
		s.seed = scramble(s.seed, env.Seed)
	}
	return s
}

// scramble makes of two numbers one that looks random.
func scramble(a, b uint64) uint64 {
	var source rand.PCG
	source.Seed(a, b)
	source.Seed(source.Uint64(), source.Uint64())
	return source.Uint64()
}

func (s *sample) Push(_ int, t *train.Train) error {
	s.drawLots(t)
	s.rows = s.rows[:0]
	for row, lot := range s.lots {
		if float64(scramble(s.seed, lot)>>11) < s.Percent/100*(1<<53) {
			s.rows = append(s.rows, int32(row))
		}
	}
	s.selected.Select(t, s.rows)
	return s.out.Send(0, s.selected)
}

// drawLots gives each row the number that decides for it.
func (s *sample) drawLots(t *train.Train) {
	s.rows, s.lots = s.rows[:0], s.lots[:0]
	if len(s.By) > 0 {
		for row := range t.Len {
			s.rows = append(s.rows, int32(row))
		}
		s.lots = keys.Hash(s.lots, t, s.By, s.rows)
		return
	}
	if s.endless && s.position != s.env.Position {
		s.position, s.counted = s.env.Position, 0
	}
	first := scramble(uint64(s.position), 0) + s.counted
	for row := range uint64(t.Len) {
		s.lots = append(s.lots, first+row)
	}
	s.counted += uint64(t.Len)
}
