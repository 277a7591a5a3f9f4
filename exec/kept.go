package exec

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// keptRows gives the rows for the box by which a view that was replaced with SINCE NOW keeps its closed windows.
func (p *pipeline) keptRows(relation *catalog.Relation) (map[*graph.Box][]*train.Train, error) {
	i := slices.IndexFunc(p.Graph.Boxes, (*graph.Box).GivesKeptRows)
	if i < 0 {
		return nil, nil
	}
	s, err := p.engine.stream(relation.ID, relation.Name)
	if err != nil {
		return nil, err
	}
	box, index := p.Graph.Boxes[i], s.index.Load()
	rows, err := index.rowsAt(p.began.position)
	if err != nil {
		return nil, err
	}
	var trains []*train.Train
	n, slots := p.nodes[i], relation.Slots(box.Spec.(*graph.System).Columns)
	err = decodeRows(index.shape, rows.From(""), index.columns(), func(t *train.Train) (bool, error) {
		closed := slices.DeleteFunc(numberRows(t.Len), func(row int32) bool {
			bound := relation.Query.Kept.Open
			return bound != nil && (p.Handover == nil || window.Add(t.Columns[bound.Slot].Ints[row], bound.Length) > p.Handover.Closed)
		})
		kept := train.New(box.Schema.Types())
		for column, slot := range slots {
			if slot < len(t.Columns) {
				kept.Columns[column].AppendRows(t.Columns[slot], closed)
			}
			for kept.Columns[column].Len() < len(closed) {
				kept.Columns[column].AppendNull()
			}
		}
		kept.Len, trains, n.scratch = len(closed), append(trains, kept), n.scratch+int64(kept.Footprint())
		return true, n.measure()
	})
	n.scratch = 0 // they are pushed at once, and counted wherever they stay
	return map[*graph.Box][]*train.Train{box: trains}, err
}
