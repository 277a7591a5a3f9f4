package pipeline

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/value/train"
)

// takeKeptRows finds the rows for the box by which a view that was replaced with SINCE NOW keeps its closed windows.
func (l *Located) takeKeptRows(relation *catalog.Relation) error {
	i := slices.IndexFunc(l.query.Graph.Boxes, (*graph.Box).GivesKeptRows)
	if i < 0 {
		return nil
	}
	s, err := l.runtime.Streams.Get(relation.ID, relation.Name)
	if err != nil {
		return err
	}
	box, heap := l.query.Graph.Boxes[i], s.Heap()
	rows, err := heap.RowsAt(l.progress.began.Position)
	if err != nil {
		return err
	}
	var trains []*train.Train
	n, slots := l.boxes.Nodes()[i], relation.WrittenSlots()
	err = heap.EachTrain(rows, func(t *train.Train) error {
		closed := lists.Filter(lists.UpTo[int32](t.Len), func(row int32) bool { return l.isKept(relation.Query.Kept, t, int(row)) })
		kept := train.New(box.Schema.Types())
		for column, written := range box.Spec.(*graph.System).Columns {
			if slot := slots[written]; slot < len(t.Columns) {
				kept.Columns[column].AppendRows(t.Columns[slot], closed)
			}
			for kept.Columns[column].Len() < len(closed) {
				kept.Columns[column].AppendNull()
			}
		}
		n.AddScratch(int64(kept.Footprint()))
		kept.Len, trains = len(closed), append(trains, kept)
		return n.Measure()
	})
	n.SetScratch(0) // they are pushed at once, and counted wherever they stay
	l.scans.unstoredRows = map[*graph.Box][]*train.Train{box: trains}
	return err
}

// isKept is false of a stored row that the query computes for itself, and of one whose window the query before it had not closed.
func (l *Located) isKept(kept *catalog.KeptWindows, t *train.Train, row int) bool {
	stored := func(slot int) (value int64, found bool) {
		if slot >= len(t.Columns) || t.Columns[slot].IsNull(row) {
			return 0, false
		}
		return t.Columns[slot].Ints[row], true
	}
	if kept.Tag != nil {
		if number, _ := stored(kept.Tag.Slot); number == kept.Tag.Number {
			return false
		}
	}
	if kept.Open == nil {
		return true
	}
	bound, found := stored(kept.Open.Slot) // a row that has been kept before may lack it
	return !found || l.query.Handover != nil && saturating.Add(bound, kept.Open.Length) <= l.query.Handover.Closed
}
