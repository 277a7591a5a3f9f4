package pipeline

import (
	"slices"

	"aurora-sql/exec/dataflow"
	"aurora-sql/exec/stream"
	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
)

// Scans is the inputs of a pipeline. It reads them, and says whose train comes next.
type Scans struct {
	runtime  *Runtime
	query    *Query
	options  Options
	host     *Host
	boxes    *dataflow.Network
	progress *Progress

	all        []*scan
	live       []*scan       // the endless ones
	inputs     stream.Inputs // of all
	liveInputs stream.Inputs // of live

	unstoredRows map[*graph.Box][]*train.Train // those of System boxes, until they are pushed
	current      *scan                         // the scan whose train is being pushed, or nil
	wake         func()                        // has the host run, once it has subscribed
	frozen       bool                          // see freezeErasures
}

func (ss *Scans) add(n *dataflow.Node, spec *graph.Scan) (err error) {
	s := &scan{set: ss, progress: ss.progress, node: n, spec: spec}
	if overlay := ss.options.Overlay; overlay == nil {
		s.stream, err = ss.runtime.Streams.Get(spec.Stream, spec.Name)
	} else if s.stream, s.writes, err = overlay.Bind(spec, s.followsWrites()); err == nil {
		s.redefined, s.stored = s.writes.Definition()
		s.hidden = s.writes.Erased()
	}
	if err != nil {
		return err
	}
	if s.planned, s.erasures = s.stream.Relation(), s.stream.Stored().Erasures(); spec.Contents != nil {
		if err := s.startProbes(); err != nil {
			return err
		}
	}
	ss.all, ss.inputs = append(ss.all, s), append(ss.inputs, s.input())
	if n.Box.Schema.Endless {
		ss.live, ss.liveInputs = append(ss.live, s), append(ss.liveInputs, s.input())
	}
	return nil
}

func (ss *Scans) isContinuous() bool { return len(ss.live) > 0 }

// at finds the scan of a box, or gives nil if it is another kind.
func (ss *Scans) at(box *graph.Box) *scan {
	for _, s := range ss.all {
		if s.node.Box == box {
			return s
		}
	}
	return nil
}

// next finds the scan whose train comes next, or gives nil.
func (ss *Scans) next() (next *scan, err error) {
	if err := ss.followErasures(); err != nil {
		return nil, err
	}
	for _, s := range ss.live {
		if s.node.Finished() || ss.boxes.Finished() {
			continue
		}
		ok, err := s.peek(ss.progress.limit)
		if err != nil {
			return nil, err
		}
		if ok && (next == nil || s.precedes(next)) {
			next = s
		}
	}
	return next, nil
}

// precedes orders the next trains of two scans by position. It puts a commit's changes to tables before its
// rows of streams, which look them up as of its end.
func (s *scan) precedes(other *scan) bool {
	switch {
	case s.next.Position != other.next.Position:
		return s.next.Position < other.next.Position
	case s.node.Flows != other.node.Flows:
		return other.node.Flows
	}
	return s.next.Seq < other.next.Seq
}

// LastTrain describes the train of a Step that has returned true: how many rows it had, and whether it was a
// tick (a commit of no rows) at a position whose results are sent.
func (ss *Scans) LastTrain() (rows int, sentTick bool) {
	return ss.current.train.Len, ss.current.isTick && !ss.progress.silent
}

// trace finds the stored row from which a row comes, or gives nil.
func (ss *Scans) trace(t *train.Train, row int) (*train.Train, int) {
	if ss.current == nil || len(t.Origins) == 0 {
		return nil, 0
	}
	return ss.current.whole(int(t.Origins[row]))
}

// FirstFailure finds the earliest failure, from one position through another, that the pipeline would meet in
// the views under some of its inputs. It gives nil for none.
func (ss *Scans) FirstFailure(inputs stream.Inputs, from, through int64) *stream.ViewFailure {
	if ss.options.Overlay == nil {
		return inputs.FirstFailure(from, through, nil)
	}
	// The preview of a view that the transaction replaces whole finds that view's failures for itself.
	stored := slices.DeleteFunc(slices.Clone(inputs), func(input stream.Input) bool { return ss.at(input.Box).writes.ReplacesStored() })
	return stored.FirstFailure(from, through, ss.options.Overlay.Redefined)
}

// EvictedSnapshot says why a scan's snapshot of a table has been evicted, or gives nil. It may know before
// Host.EvictSnapshot has been called.
func (ss *Scans) EvictedSnapshot() error {
	for _, s := range ss.all {
		if s.snapshot != nil && s.snapshot.Evicted() != nil {
			return s.snapshot.Evicted()
		}
	}
	return nil
}

// ReleaseBuffers stops counting the readers that have caught up, and so have given up their buffers.
func (ss *Scans) ReleaseBuffers() error {
	for _, s := range ss.all {
		if !s.node.Finished() && s.next.Position > ss.progress.done.Load() { // it has looked ahead, and so is still busy
			continue
		}
		s.node.ReleaseBuffer()
		s.train, s.heads = train.Train{}, nil
	}
	return ss.boxes.Memory().Measure()
}

// discard closes the readers, and gives up the rows that have not been pushed.
func (ss *Scans) discard() {
	ss.current, ss.unstoredRows = nil, nil
	for _, s := range ss.all {
		if s.unsubscribeShared(); s.reader != nil {
			s.reader.Close()
			s.reader = nil
		}
		if s.written != nil {
			s.written.Close()
			s.written = nil
		}
	}
	for _, s := range ss.all {
		s.dropContents()
		s.train, s.heads = train.Train{}, nil
	}
}
