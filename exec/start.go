package exec

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/window"
)

// moment is when a query began: the newest position, and the time by the clock. Where the query
// starts reading follows from it, so a persistent query finds the same place after every restart.
type moment struct {
	position, time int64
	contents       int64 // the position at which it reads tables whole, before it follows their changes
}

// locate sets where each scan starts, for a query that sends the results of positions from sendFrom
// on. Its inputs must be complete up to the later of the moment and sendFrom-1, or else the head.
func (p *pipeline) locate(sendFrom int64) error {
	began := p.began
	p.sendFrom = sendFrom
	for _, s := range p.scans {
		s.from = p.host.retainedFrom(s.stream)
	}
	needed := p.lookBack(min(sendFrom-1, p.engine.log.Head().Position))
	for i, s := range p.live {
		if s.spec.Contents != nil {
			if err := s.followFrom(s.contentsAt() + 1); err != nil {
				return err
			}
			continue
		}
		switch p.Since.Kind {
		case graph.SinceNow:
			s.from = began.position + 1
		case graph.SinceAgo:
			s.from = max(s.from, s.firstSinceAgo())
		case graph.SincePosition:
			if err := s.checkRetained(needed[i]); err != nil {
				return err
			}
		}
		s.from = max(s.from, needed[i])
	}
	return nil
}

// firstSinceAgo is the first position within the query's SINCE d AGO. If the log cannot be read it gives
// an earlier one, and leaves the error to the reader that starts there.
func (s *scan) firstSinceAgo() int64 {
	p := s.node.pipeline
	position, _ := s.stream.positionAt(window.Sub(p.began.time, p.Since.Ago))
	return position
}

// contentsAt is the position at which the scan reads a table or a view whole.
func (s *scan) contentsAt() int64 {
	p := s.node.pipeline
	if position, earlier := p.Lookups[s.spec.Stream]; earlier {
		return position
	}
	return p.began.contents
}

// followsWrites reports whether a transaction's writes come to the scan as one more commit. If not, it has them from the start.
func (s *scan) followsWrites() bool {
	_, earlier := s.node.pipeline.Lookups[s.spec.Stream]
	return earlier || s.node.pipeline.followsWrites
}

// followFrom starts a live scan of contents at a position whose changes must still be kept.
func (s *scan) followFrom(position int64) error {
	var err error
	if position <= s.node.pipeline.began.position {
		err = s.checkRetained(position)
	}
	s.from = position
	return err
}

// checkRetained fails if some commit from a position on has expired.
func (s *scan) checkRetained(position int64) error {
	reader := s.stream.stored.NewReader(position, nil)
	defer reader.Close()
	_, expired, err := reader.Peek(s.from - 1)
	if expired || sqlerr.Is(err, sqlerr.SnapshotTooOld) {
		hint := "Start again with SINCE BEGINNING, and give the stream a longer retention."
		if s.spec.Contents != nil {
			hint = "Start again without SINCE, which gives the present rows first, and consider a longer change_retention."
		}
		return sqlerr.New(sqlerr.SnapshotTooOld, `%s "%s" no longer retains what the query needs to resume`, s.stream.relation().Kind, s.spec.Name).
			WithDetail("It needs position %d, and the history starts at %d.", position, s.from).
			WithHint("%s", hint)
	}
	return err
}

// lookBack gives, for each live scan, a position early enough that boxes filled from there send,
// after the given position, just what they would have sent had they seen everything.
func (p *pipeline) lookBack(position int64) []int64 {
	reach, bounded := reachBefore(p.Graph, p.gate.box)
	least := int64(never)
	if position <= p.began.position { // what is due at a handover is wanted too
		least = p.earliestCut()
	}
	return lookBack(p.live, reach, bounded && !p.hasShed, position, least)
}

// lookBack takes the least watermark that any box has, if that may be earlier than those of the scans.
func lookBack(live []*scan, reach reach, bounded bool, position, least int64) []int64 {
	from := make([]int64, len(live))
	if position < 1 || !bounded {
		return fill(from, 1)
	}
	if !reach.holds && least == never {
		return fill(from, position+1)
	}

	// No result still to come depends on a row further than the reach behind the least watermark.
	for _, s := range live {
		for _, column := range s.node.box.Schema.TimeColumns() {
			least = min(least, s.stream.stored.WatermarkAt(position, s.spec.Columns[column]))
		}
	}
	for i, s := range live {
		from[i] = min(position+1, s.positionAtTime(window.Sub(least, reach.time), position))
	}
	return from
}

func fill(positions []int64, position int64) []int64 {
	for i := range positions {
		positions[i] = position
	}
	return positions
}

// positionAtTime gives a position before which all the scan's time columns are earlier than a time.
func (s *scan) positionAtTime(time, position int64) int64 {
	var byEvent, byCommit bool
	for _, column := range s.node.box.Schema.TimeColumns() {
		byCommit = byCommit || s.spec.Columns[column] == commitlog.CommitTime
		byEvent = byEvent || s.spec.Columns[column] != commitlog.CommitTime
	}
	switch {
	case byEvent && byCommit: // nothing bounds how far apart the two are
		return 1
	case byEvent:
		return s.stream.stored.PositionAtEventTime(time)
	case byCommit:
		return s.stream.stored.PositionAtCommitTime(time)
	}
	return position + 1 // with no time column it feeds no box that holds rows for a bounded time
}
