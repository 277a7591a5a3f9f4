package rank

import (
	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/internal/reorder"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// sorter is the Sort and WSort boxes. With a count it sends only so many of the first rows.
type sorter struct {
	out    emit.Buffer
	input  *reorder.Buffer
	order  []graph.SortKey
	wanted int64 // how many more rows, or graph.Unlimited

	// cutoff is the last row that keepBest kept when it last pruned, or rowstore.None. A new row is wanted only if
	// it sorts before that one.
	cutoff     rowstore.Ref
	candidates []int32
}

// NewSort makes the operator that sorts its input: at the end or, for a WSort, as the watermark passes.
func NewSort(node *graph.Box, spec *graph.Sort, out operator.Outlet, _ *eval.Env) (operator.Box, error) {
	input := reorder.New(node.Input(0), reorder.Options{Order: spec.Keys, Timed: spec.Timed, Slack: spec.Slack}, out)
	return &sorter{out: emit.NewBuffer(node.Schema, out), input: input, order: spec.Keys, wanted: spec.Count, cutoff: rowstore.None}, nil
}

func (s *sorter) Push(_ int, t *train.Train) error {
	switch {
	case s.wanted == 0:
		return nil
	case s.wanted == graph.Unlimited || s.input.Timed():
		s.input.Add(t)
	default:
		if err := s.keepBest(t); err != nil {
			return err
		}
	}
	refs, err := s.input.Release()
	if err != nil {
		return err
	}
	if err := s.send(refs); err != nil {
		return err
	}
	s.input.Store().Free(refs)
	return s.out.Finish(s.input.OutputWatermark)
}

// keepBest adds the rows that may be among the first, and prunes when it holds twice as many as are wanted.
func (s *sorter) keepBest(t *train.Train) (err error) {
	store := s.input.Store()
	s.candidates = s.candidates[:0]
	if s.cutoff == rowstore.None {
		s.candidates = lists.AppendUpTo(s.candidates, t.Len)
	} else {
		held, cutoff := store.At(s.cutoff)
		for row := range t.Len {
			if keys.Compare(s.order, t, row, held, cutoff) < 0 {
				s.candidates = append(s.candidates, int32(row))
			}
		}
	}
	if s.input.AddRows(t, s.candidates); int64(store.Len()/2) >= s.wanted {
		s.cutoff, err = s.input.KeepFirst(s.wanted)
	}
	return err
}

func (s *sorter) End(int) error {
	refs, err := s.input.ReleaseAll()
	if err != nil {
		return err
	}
	if err := s.send(refs); err != nil {
		return err
	}
	s.input.Store().Reset()
	return s.out.Flush()
}

// send sends rows, up to the wanted count. It leaves the last train of them in the buffer.
func (s *sorter) send(refs []rowstore.Ref) error {
	if s.wanted != graph.Unlimited {
		refs = refs[:min(int64(len(refs)), s.wanted)]
		s.wanted -= int64(len(refs))
	}
	for len(refs) > 0 {
		if err := s.out.Flush(); err != nil {
			return err
		}
		n := s.input.Store().Fit(refs)
		s.input.Store().Gather(s.out.Rows, refs[:n])
		refs = refs[n:]
	}
	return nil
}

func (s *sorter) Awaited(int) (watermark int64, waiting bool) {
	watermark, waiting = s.input.Awaited()
	return watermark, waiting && s.wanted != 0
}

func (s *sorter) Archive(a *state.Archive) {
	s.out.Archive(a)
	state.Int(a, &s.wanted)
	a.ID(s.input.Archive(a), &s.cutoff)
}

func (s *sorter) StateBytes() int { return s.input.Bytes() }
