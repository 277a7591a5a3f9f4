package pipeline

import (
	"aurora-sql/exec/dataflow"
	"aurora-sql/exec/handover"
	"aurora-sql/exec/replay"
	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
)

// Startup is the first stage of starting a pipeline. A host calls one of three methods, and each stage returns the next:
//
//	a stored query  Locate, then Located.Prime
//	a restored one  Continue
//	a cursor        LocateAdHoc, then LocatedAdHoc.Pin, then Pinned.Open
type Startup struct {
	runtime  *Runtime
	query    *Query
	boxes    *dataflow.Network
	progress *Progress
	scans    *Scans
	result   *result
	takeover *handover.Takeover
}

// Start says how the pipeline of a stored query begins.
type Start struct {
	Moment
	// Retained has, by relation, the first position that the query may read. The default is 1.
	Retained map[uint64]int64
	// OutputFrom is the first position whose results the query has ever sent. The replay covers all the input of
	// those results, even the ones that are stored, because only a replay finds the rejected rows again.
	OutputFrom int64
	// SendFrom is the first position whose results it is to send this time.
	SendFrom int64
	// PresentAt, unless it is 0, is the position at which the boxes catch up with the moment, even if no input has it.
	PresentAt int64
	// HasShed says that the query has shed load. Which rows it dropped depends on all earlier input, so the replay
	// starts from the first retained position.
	HasShed bool
}

// SkipHandover is for a pipeline that replays a query whose handover has already happened. The pipeline still
// respects the handover's cuts, but does not make the switch again.
func (u *Startup) SkipHandover() { u.takeover.SkipSwitch() }

// Locate decides where each scan starts. The inputs must be complete up to the later of the moment and
// the position before OutputFrom, or else up to the head of the log.
func (u *Startup) Locate(start Start) (*Located, error) {
	u.progress.begin(start)
	for _, s := range u.scans.all {
		s.from = max(1, start.Retained[s.stream.Relation().ID])
	}
	if err := u.locateLive(u.query.Graph.Output(), start.OutputFrom, start.HasShed); err != nil {
		return nil, err
	}
	return &Located{runtime: u.runtime, query: u.query, boxes: u.boxes, progress: u.progress, scans: u.scans, result: u.result}, nil
}

// Continue takes the place of Locate and Prime for a pipeline that has been restored from a checkpoint.
func (u *Startup) Continue(start Start) {
	u.progress.begin(start)
	u.boxes.AssumeSettled()
	for _, s := range u.scans.live {
		s.from = max(s.from, u.progress.done.Load()+1)
		s.reader = s.newReader()
	}
}

// locateLive skips the history that the boxes do not need. Each live scan starts as late as it can while the rows
// that reach the gate are still right from position rightFrom on.
func (u *Startup) locateLive(gate *graph.Box, rightFrom int64, needsAll bool) error {
	back := replay.LookBack(u.query.Graph, gate, min(rightFrom-1, u.runtime.Log.Head().Position))
	back.Bounded = back.Bounded && !needsAll
	if back.Position <= u.progress.began.Position { // the results that the old query had yet to send are needed too
		back.Watermark = u.takeover.Earliest()
	}
	for i, needed := range back.Starts(u.scans.liveInputs) {
		if err := u.scans.live[i].locate(needed); err != nil {
			return err
		}
	}
	return nil
}

// locate applies the query's SINCE to a live scan, given the first position that its boxes need.
func (s *scan) locate(needed int64) error {
	if s.spec.Contents != nil {
		return s.followFrom(s.contentsAt() + 1)
	}
	switch s.set.query.Since.Kind {
	case graph.SinceNow:
		s.from = s.progress.began.Position + 1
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
	position, _ := s.stream.PositionAt(saturating.Sub(s.progress.began.Time, s.set.query.Since.Ago))
	return position
}

// followFrom starts a live scan of contents at a position whose changes must still be kept.
func (s *scan) followFrom(position int64) error {
	var err error
	if position <= s.progress.began.Position {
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
		return sqlerr.New(sqlerr.SnapshotTooOld, `%s "%s" no longer retains what the query needs to resume`, s.stream.Relation().Kind, s.stream.Relation().Name).
			WithDetail("It needs position %d, and the history starts at %d.", position, s.from).
			WithHint("%s", hint)
	}
	return err
}
