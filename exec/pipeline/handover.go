package pipeline

import (
	"aurora-sql/exec/dataflow"
	"aurora-sql/exec/handover"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// This file has the parts of a pipeline that serve a persistent query which replaces another.

// installCutters readies the boxes for the query's handover, if it has one.
func (p *Pipeline) installCutters(label string) {
	if p.query.Handover == nil {
		return
	}
	p.Scans.Skip(p.query.Handover.Spent)
	nodeOf := func(box *graph.Box) handover.Node { return cutNode{p.boxes.Nodes()[box.ID]} }
	p.takeover.Install(p.query.Handover, p.query.Graph, nodeOf, func(id uint64) (*commitlog.Stream, error) {
		s, err := p.runtime.Streams.Get(id, label)
		if err != nil {
			return nil, err
		}
		return s.Stored(), nil
	})
	for _, n := range p.boxes.Nodes() {
		n.SetCutter(p.takeover.CutterAt(n.Box))
	}
}

// Skip has the live scans leave out some rows, as catalog.Handover lists them. Those still move the watermark.
func (ss *Scans) Skip(spent map[uint64][]byte) {
	for _, s := range ss.live {
		rows, _ := commitlog.DecodeRowSet(spent[s.spec.Stream]) // the catalog has a checksum
		s.hidden = s.hidden.Union(rows)
	}
}

// RowNumbers gives the stream that a train stems from, and the numbers of the stored rows that its Origins refer to. It gives 0 for the
// stream if it cannot tell.
func (ss *Scans) RowNumbers(t *train.Train) (stream uint64, numbers []int64, err error) {
	s := ss.current
	if t.Len == 0 || s == nil || !s.node.Flows || s.reader == nil {
		return 0, nil, nil
	}
	if numbers, err = s.reader.RowNumbers(); err != nil {
		return 0, nil, err
	}
	return s.spec.Stream, numbers, nil
}

// cutNode implements handover.Node.
type cutNode struct{ node *dataflow.Node }

func (n cutNode) Push(t *train.Train) error  { return n.node.Push(0, t) }
func (n cutNode) IsRewinding() bool          { return n.node.IsRewinding() }
func (n cutNode) SetCutterBytes(bytes int64) { n.node.SetCutterBytes(bytes) }
func (n cutNode) Measure() error             { return n.node.Measure() }

// AwaitsHandover reports whether the switch from the old query is still to come.
func (p *Pipeline) AwaitsHandover() bool { return p.takeover.IsPending() }

// handOver makes the switch, if it is still to come. It is called before anything of a later position is sent.
func (p *Pipeline) handOver() error {
	if !p.takeover.IsPending() {
		return nil
	}
	silent := p.Progress.silent
	p.Progress.silent, p.Scans.current = true, nil
	if err := p.takeover.EndReplay(p.Progress.began.Position); err != nil {
		return err
	}
	p.Progress.silent = silent
	return p.takeover.Switch()
}

// ShownWatermark is the one that a window box has been shown.
func (p *Pipeline) ShownWatermark(w handover.Window) int64 {
	return p.boxes.Nodes()[w.Box.ID].ShownWatermark(0)
}
