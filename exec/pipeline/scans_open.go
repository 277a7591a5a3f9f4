package pipeline

import (
	"aurora-sql/exec/dataflow"
	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
)

// takeUnstored fixes the rows that are not in the log, since they may change before they are read: those of
// system views, which a function gives, and those that the transaction has added to streams.
func (ss *Scans) takeUnstored(system func(*graph.System) []*train.Train) {
	ss.unstoredRows = map[*graph.Box][]*train.Train{}
	for _, n := range ss.boxes.Nodes() {
		if spec, ok := n.Box.Spec.(*graph.System); ok {
			ss.unstoredRows[n.Box] = system(spec)
			for _, t := range ss.unstoredRows[n.Box] {
				n.AddScratch(int64(t.Footprint()))
			}
			_ = n.Measure() // a refusal stands, and is met by the first fetch
		}
	}
	for _, s := range ss.all {
		if s.writes != nil {
			s.written = s.writes.Appended()
		}
	}
}

// open follows takeContents. It pushes the inputs that end, with history through a position, and then starts the live
// ones. So a join has the whole of a finite side when the first endless row comes.
func (ss *Scans) open(history int64) error {
	ss.freezeErasures()
	if err := ss.boxes.RunFiniteSources(func(n *dataflow.Node) error { return ss.pushFinite(n, history) }); err != nil {
		return err
	}
	ss.unstoredRows = nil
	return ss.openLive()
}

// pushFinite pushes all the rows of a source that ends, with its history through a position.
func (ss *Scans) pushFinite(n *dataflow.Node, history int64) (err error) {
	switch s := ss.at(n.Box); {
	case s == nil:
		system := ss.unstoredRows[n.Box]
		for i := 0; i < len(system) && err == nil && !n.Finished(); i++ {
			err = n.Emit(system[i])
		}
		return err
	case s.spec.Contents != nil:
		return s.pushContents()
	default:
		return s.pushHistory(history)
	}
}

// openLive starts the live scans. Tables and views give their rows at once, and streams only their watermarks.
func (ss *Scans) openLive() error {
	for _, s := range ss.live {
		if s.spec.Contents != nil {
			if err := s.pushContents(); err != nil {
				return err
			}
		}
	}
	ss.boxes.BypassNets(false)
	silent := ss.progress.silent
	defer func() { ss.progress.silent = silent }()
	ss.progress.silent = true
	for _, s := range ss.live {
		if err := s.open(); err != nil {
			return err
		}
	}
	return nil
}
