package pipeline

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/replay"
	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// Moment is when a query began. Where the query starts reading follows from it, so a persistent query
// finds the same place after every restart.
type Moment struct {
	Position int64 // the newest at that time
	Time     int64 // by the clock
	Contents int64 // the position at which it reads tables whole, before it follows their changes
}

// Start says how the pipeline of a stored query begins.
type Start struct {
	Moment
	// Retained has, by relation, the first position that the query may read. The default is 1.
	Retained map[uint64]int64
	// OutputFrom is the first position whose results the query has ever sent. It reads again all that it read for
	// those, since the rows that it rejected are not in its output.
	OutputFrom int64
	// SendFrom is the first position whose results it is to send this time.
	SendFrom int64
	// PresentAt, unless it is 0, is the position at which the boxes catch up with the moment, even if no input has it.
	PresentAt int64
	// HasShed says that it has dropped rows. Which ones depends on all that came before, so it reads all that is retained.
	HasShed bool
}

// Began is the moment at which the query began.
func (p *Pipeline) Began() Moment { return p.began }

// SendFrom is the first position whose results are sent.
func (p *Pipeline) SendFrom() int64 { return p.sendFrom }

func (p *Pipeline) begin(start Start) {
	if p.began, p.outputFrom, p.sendFrom = start.Moment, start.OutputFrom, start.SendFrom; start.PresentAt > 0 {
		p.presentAt = start.PresentAt
	}
}

// Locate decides where each scan starts. The inputs must be complete up to the later of the moment and
// the position before OutputFrom, or else up to the head of the log.
func (p *Pipeline) Locate(start Start) error {
	p.begin(start)
	for _, s := range p.scans {
		s.from = max(1, start.Retained[s.stream.Relation().ID])
	}
	return p.locateLive(start.OutputFrom, start.HasShed)
}

// Continue takes the place of Locate and Prime for a pipeline that has been restored from a checkpoint.
func (p *Pipeline) Continue(start Start) {
	p.begin(start)
	p.unsettled = false
	for _, s := range p.live {
		s.from = max(s.from, p.done.Load()+1)
		s.reader = s.newReader()
	}
}

// locateLive moves each live scan on from the first position that it may read to the first that it has to, for
// the results from some position on to be right.
func (p *Pipeline) locateLive(rightFrom int64, needsAll bool) error {
	back := replay.LookBack(p.query.Graph, p.gate.box, min(rightFrom-1, p.runtime.Log.Head().Position))
	back.Bounded = back.Bounded && !needsAll
	if back.Position <= p.began.Position { // what is due at a handover is wanted too
		back.Watermark = p.takeover.Earliest()
	}
	for i, needed := range back.Starts(p.liveInputs) {
		if err := p.live[i].locate(needed); err != nil {
			return err
		}
	}
	return nil
}

// locate applies the query's SINCE to a live scan, given the first position that its boxes need.
func (s *scan) locate(needed int64) error {
	p := s.node.pipeline
	if s.spec.Contents != nil {
		return s.followFrom(s.contentsAt() + 1)
	}
	switch p.query.Since.Kind {
	case graph.SinceNow:
		s.from = p.began.Position + 1
	case graph.SinceAgo:
		s.from = max(s.from, s.firstSinceAgo())
	case graph.SincePosition:
		if err := s.checkRetained(needed); err != nil {
			return err
		}
	}
	s.from = max(s.from, needed)
	return nil
}

// firstSinceAgo is the first position within the query's SINCE d AGO. If the log cannot be read it gives
// an earlier one, and leaves the error to the reader that starts there.
func (s *scan) firstSinceAgo() int64 {
	p := s.node.pipeline
	position, _ := s.stream.PositionAt(saturating.Sub(p.began.Time, p.query.Since.Ago))
	return position
}

// followFrom starts a live scan of contents at a position whose changes must still be kept.
func (s *scan) followFrom(position int64) error {
	var err error
	if position <= s.node.pipeline.began.Position {
		err = s.checkRetained(position)
	}
	s.from = position
	return err
}

// checkRetained fails if some commit from a position on has expired.
func (s *scan) checkRetained(position int64) error {
	reader := s.stream.Stored().NewReader(position, nil)
	defer reader.Close()
	_, expired, err := reader.Peek(s.from - 1)
	if expired || sqlerr.Is(err, sqlerr.SnapshotTooOld) {
		hint := "Start again with SINCE BEGINNING, and give the stream a longer retention."
		if s.spec.Contents != nil {
			hint = "Start again without SINCE, which gives the present rows first, and consider a longer change_retention."
		}
		return sqlerr.New(sqlerr.SnapshotTooOld, `%s "%s" no longer retains what the query needs to resume`, s.stream.Relation().Kind, s.spec.Name).
			WithDetail("It needs position %d, and the history starts at %d.", position, s.from).
			WithHint("%s", hint)
	}
	return err
}

// SkipDeleted follows Locate, and has the scans start no earlier than the log now does.
func (p *Pipeline) SkipDeleted() {
	for _, s := range p.live {
		s.from = max(s.from, s.stream.Stored().First())
	}
}

// Prime follows Locate, and does all that comes before the first Step: it pushes the present rows of tables, and
// the inputs that end, with their history through a position. Any results are stamped with position 1.
// View is the relation that the query writes, in case it keeps rows from the query before it, or nil to keep none.
func (p *Pipeline) Prime(history int64, view *catalog.Relation) error {
	if err := p.TakeContents(); err != nil {
		return err
	}
	p.stamp, p.silent = commitlog.Stamp{Position: 1, Time: p.earliestInput()}, p.sendFrom > 1
	if view != nil {
		if err := p.takeKeptRows(view); err != nil {
			return err
		}
	}
	return p.Open(history)
}

// earliestInput is the time of the first commit that the query reads.
func (p *Pipeline) earliestInput() int64 {
	began := p.began
	earliest := began.Time
	for _, s := range p.live {
		reader := s.stream.Stored().NewReader(s.from, nil)
		if stamp, ok, _ := reader.Peek(began.Position); ok { // the scan itself will meet any error
			earliest = min(earliest, stamp.Time)
		}
		reader.Close()
	}
	return earliest
}

// Open follows TakeContents. It pushes the inputs that end, with history through a position, and then starts the live
// ones. So a join has the whole of a finite side when the first endless row comes.
func (p *Pipeline) Open(history int64) error {
	if err := p.pushFinite(history); err != nil {
		return err
	}
	p.unstoredRows = nil
	return p.openLive()
}

// pushFinite runs, one after another, the sources that end.
func (p *Pipeline) pushFinite(position int64) error {
	defer p.meter.switchTo(nil)
	for _, n := range p.nodes {
		if len(n.box.Inputs) > 0 || n.box.Schema.Endless || p.Finished() {
			continue
		}
		p.meter.switchTo(n)
		if err := p.drain(n, position, p.unstoredRows[n.box]); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pipeline) drain(n *node, position int64, system []*train.Train) (err error) {
	switch s := p.scanAt(n.box); {
	case n.operator != nil:
		return n.end(0)
	case s == nil:
		for i := 0; i < len(system) && err == nil && !n.finished; i++ {
			err = n.emit(system[i])
		}
	case s.spec.Contents != nil:
		err = s.pushContents()
	default:
		err = s.pushHistory(position)
	}
	if err != nil || n.finished {
		return err
	}
	return n.finish()
}

// openLive starts the live scans. Tables and views give their rows at once, and streams only their watermarks.
func (p *Pipeline) openLive() error {
	for _, s := range p.live {
		if s.spec.Contents != nil {
			if err := s.pushContents(); err != nil {
				return err
			}
		}
	}
	p.direct = false
	silent := p.silent
	defer func() { p.silent = silent }()
	p.silent = true
	for _, s := range p.live {
		if err := s.open(); err != nil {
			return err
		}
	}
	return nil
}
