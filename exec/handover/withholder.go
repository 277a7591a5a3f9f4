package handover

import (
	"math"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// withholder stands before the Output box of a query that replays only the rows of open windows. If one of those now closes during the
// replay, as a session that an erasure has cut in two, it has never been sent. So it is sent at the switch.
type withholder struct {
	takeover *Takeover
	node     Node
	closed   []*train.Train
	bytes    int64
}

func (w *withholder) Input(t *train.Train) *train.Train {
	if !w.takeover.switched && t.Len > 0 {
		kept := selectRows(t, lists.UpTo[int32](t.Len))
		w.closed, w.bytes = append(w.closed, kept), w.bytes+int64(kept.Footprint())
		w.node.SetCutterBytes(w.bytes)
	}
	return t
}

func (w *withholder) release() error {
	for _, t := range w.closed {
		if err := w.node.Push(t); err != nil {
			return err
		}
	}
	w.closed = nil
	w.node.SetCutterBytes(0)
	return nil
}

func (*withholder) Output(t *train.Train) *train.Train { return t }
func (*withholder) earliest() int64                    { return math.MaxInt64 }
func (*withholder) endReplay(int64) error              { return nil }
func (*withholder) archive(*state.Archive)             {}
