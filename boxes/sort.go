package boxes

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// sorter is the Sort and WSort boxes.
type sorter struct {
	out     outbox
	backlog *backlog
	wanted  int64 // how many more rows, or graph.Unlimited

	// cutoff is the last row that a top-N kept when it last pruned, or rowstore.None. Only a row that
	// sorts before it can be wanted.
	cutoff     rowstore.Ref
	contenders []int32
}

func newSort(node *graph.Box, spec *graph.Sort, out Outlet) (Box, error) {
	held := newBacklog(node.Input(0), spec.Keys, spec.Timed, out)
	held.slack = spec.Slack
	return &sorter{out: newOutbox(node.Schema, out), backlog: held, wanted: spec.Count, cutoff: rowstore.None}, nil
}

func (s *sorter) Push(_ int, t *train.Train) error {
	switch {
	case s.wanted == 0:
		return nil
	case s.wanted == graph.Unlimited || s.backlog.timed():
		s.backlog.add(t)
	default:
		if err := s.keepBest(t); err != nil {
			return err
		}
	}
	refs, err := s.backlog.release()
	if err != nil {
		return err
	}
	if err := s.send(refs); err != nil {
		return err
	}
	s.backlog.store.Free(refs)
	return s.out.finish(s.backlog.watermark)
}

// keepBest adds the rows that may be among the first, and prunes when it has twice too many.
func (s *sorter) keepBest(t *train.Train) error {
	b := s.backlog
	s.contenders = s.contenders[:0]
	if s.cutoff == rowstore.None {
		s.contenders = lists.AppendUpTo(s.contenders, t.Len)
	} else {
		held, cutoff := b.store.At(s.cutoff)
		for row := range t.Len {
			if keys.Compare(b.sorter.Order, t, row, held, cutoff) < 0 {
				s.contenders = append(s.contenders, int32(row))
			}
		}
	}
	b.hold(t, s.contenders)
	if int64(len(b.refs)/2) < s.wanted {
		return nil
	}
	if err := b.sorter.Sort(b.store, b.refs); err != nil {
		return err
	}
	b.store.Free(b.refs[s.wanted:])
	b.refs, s.cutoff = b.refs[:s.wanted], b.refs[s.wanted-1]
	return nil
}

func (s *sorter) End(int) error {
	refs, err := s.backlog.releaseAll()
	if err != nil {
		return err
	}
	if err := s.send(refs); err != nil {
		return err
	}
	s.backlog.store.Reset()
	return s.out.flush()
}

// send leaves the last of the rows in the outbox.
func (s *sorter) send(refs []rowstore.Ref) error {
	if s.wanted != graph.Unlimited {
		refs = refs[:min(int64(len(refs)), s.wanted)]
		s.wanted -= int64(len(refs))
	}
	for len(refs) > 0 {
		if err := s.out.flush(); err != nil {
			return err
		}
		n := s.backlog.store.Fit(refs)
		s.backlog.store.Gather(s.out.rows, refs[:n])
		refs = refs[n:]
	}
	return nil
}

func (s *sorter) Awaited(int) (watermark int64, waiting bool) {
	watermark, waiting = s.backlog.awaited()
	return watermark, waiting && s.wanted != 0
}

func (s *sorter) Archive(a *state.Archive) {
	s.out.archive(a)
	state.Int(a, &s.wanted)
	a.ID(s.backlog.archive(a), &s.cutoff)
}

func (s *sorter) StateBytes() int { return s.backlog.bytes() }
