package pipeline

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/handover"
	"aurora-sql/exec/table"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// This file has the parts of a pipeline that serve a persistent query which replaces another.

// installCutters readies the boxes for the query's handover, if it has one.
func (p *Pipeline) installCutters() {
	if p.query.Handover == nil {
		return
	}
	nodeOf := func(box *graph.Box) handover.Node { return cutNode{p.nodes[box.ID]} }
	p.takeover.Install(p.query.Handover, p.query.Graph, nodeOf, func(id uint64) (*commitlog.Stream, error) {
		s, err := p.runtime.Streams.Get(id, p.options.Label)
		if err != nil {
			return nil, err
		}
		return s.Stored(), nil
	})
	for _, n := range p.nodes {
		n.cutter = p.takeover.CutterAt(n.box)
	}
}

// cutNode implements handover.Node.
type cutNode struct{ *node }

func (n cutNode) Push(t *train.Train) error  { return n.push(0, t) }
func (n cutNode) SetCutterBytes(bytes int64) { n.cutterBytes = bytes }
func (n cutNode) Measure() error             { return n.measure() }

// AwaitsHandover reports whether the switch from the old query is still to come.
func (p *Pipeline) AwaitsHandover() bool { return p.takeover.IsPending() }

// SkipHandover takes the switch as past, for a pipeline that only has to keep to the cuts of its handover.
func (p *Pipeline) SkipHandover() { p.takeover.SkipSwitch() }

// handOver makes the switch, if it is still to come. It is called before anything of a later position is sent.
func (p *Pipeline) handOver() error {
	if !p.takeover.IsPending() {
		return nil
	}
	silent := p.silent
	p.silent, p.current = true, nil
	if err := p.takeover.EndReplay(p.began.Position); err != nil {
		return err
	}
	p.silent = silent
	return p.takeover.Switch()
}

// ShownWatermark is the one that a window box has been shown.
func (p *Pipeline) ShownWatermark(w handover.Window) int64 { return p.nodes[w.Box.ID].fences.Shown(0) }

// SendDifference comes between Locate and Prime. It has the query of a view send, at the position where it
// catches up, only how its rows differ from those that the view had when the query began.
func (p *Pipeline) SendDifference(view *table.Index) error {
	old, err := view.RowsAt(p.began.Position)
	if err == nil {
		err = p.result.gather()
	}
	if err != nil {
		return err
	}
	return view.EachTrain(old, func(t *train.Train) error {
		t.Diffs = slices.Repeat([]int8{-1}, t.Len)
		return p.result.gathered.Push(0, t)
	})
}

// takeKeptRows finds the rows for the box by which a view that was replaced with SINCE NOW keeps its closed windows.
func (p *Pipeline) takeKeptRows(relation *catalog.Relation) error {
	i := slices.IndexFunc(p.query.Graph.Boxes, (*graph.Box).GivesKeptRows)
	if i < 0 {
		return nil
	}
	s, err := p.runtime.Streams.Get(relation.ID, relation.Name)
	if err != nil {
		return err
	}
	box, index := p.query.Graph.Boxes[i], s.Index()
	rows, err := index.RowsAt(p.began.Position)
	if err != nil {
		return err
	}
	var trains []*train.Train
	n, slots := p.nodes[i], relation.Slots(box.Spec.(*graph.System).Columns)
	err = index.EachTrain(rows, func(t *train.Train) error {
		closed := slices.DeleteFunc(lists.UpTo[int32](t.Len), func(row int32) bool {
			bound := relation.Query.Kept.Open
			return bound != nil && (p.query.Handover == nil || saturating.Add(t.Columns[bound.Slot].Ints[row], bound.Length) > p.query.Handover.Closed)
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
		return n.measure()
	})
	n.scratch = 0 // they are pushed at once, and counted wherever they stay
	p.unstoredRows = map[*graph.Box][]*train.Train{box: trains}
	return err
}
