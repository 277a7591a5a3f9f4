package pipeline

import (
	"time"

	"aurora-sql/internal/storage/commitlog"
)

// Step pushes the next train whose position is within a limit through the boxes. If there is none it returns
// false. The pipeline is then done up to that limit, unless it has to wait for a shared scan.
func (p *Pipeline) Step(limit int64) (bool, error) {
	p.Progress.limit = max(p.Progress.limit, limit)
	next, err := p.Scans.next()
	if err != nil {
		return false, err
	}
	if next == nil || next.waiting {
		if next == nil {
			err = p.completeUpTo(p.Progress.limit)
		} else if next.next.Position > p.Progress.stamp.Position {
			err = p.completeUpTo(next.next.Position - 1)
		}
		p.boxes.PublishWaits()
		return false, err
	}
	if next.next.Position > p.Progress.stamp.Position || !p.Progress.inCommit {
		if err := p.completeUpTo(next.next.Position - 1); err != nil {
			return false, err
		}
		p.host.BeginCommit(next.next.Position)
	}
	if err := p.ready(next, next.next); err != nil {
		return false, err
	}
	return true, next.pushNext()
}

// FinishCommit brings the pipeline to the end of a commit, if it is in the middle of one. It uses step, which
// wraps Step, and does not wait for shared scans.
func (p *Pipeline) FinishCommit(step func(limit int64) (bool, error)) error {
	for p.Progress.inCommit {
		next, err := p.Scans.next()
		switch {
		case err != nil:
		case next == nil || next.next.Position > p.Progress.stamp.Position:
			err = p.completeUpTo(p.Progress.stamp.Position)
		case next.waiting:
			next.leaveShared()
		default:
			_, err = step(p.Progress.limit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Stamp is the position and the time of the train being pushed, or of the last one.
func (p *Pipeline) Stamp() commitlog.Stamp { return p.Progress.stamp }

// IsRewinding reports whether the train being pushed lowers a watermark on purpose.
func (p *Pipeline) IsRewinding() bool { return p.boxes.IsRewinding() }

// LastMetered is the dataflow.MeterTime at which a box last started or stopped.
func (p *Pipeline) LastMetered() time.Duration { return p.boxes.LastMetered() }

// ready prepares the boxes for a scan's next train: it sets their clock, and runs the handover, the timers and
// the settling of tables that must come first.
func (p *Pipeline) ready(next *scan, stamp commitlog.Stamp) error {
	p.Progress.enter(stamp)
	p.query.Env.Position, p.query.Env.Now = stamp.Position, stamp.Time
	p.boxes.NoteInput()
	if stamp.Position > p.Progress.began.Position {
		if err := p.handOver(); err != nil {
			return err
		}
	}
	if err := p.boxes.FireTimers(); err != nil {
		return err
	}
	return p.boxes.ReadyLookups(next.node)
}

// completeUpTo ends the commits up to a position, whose input has all been pushed, and sends their remaining results.
func (p *Pipeline) completeUpTo(position int64) error {
	if err := p.boxes.SettleInput(); err != nil {
		return err
	}
	if p.Progress.IsReplaying() && position >= p.Progress.presentAt {
		if err := p.endReplay(); err != nil {
			return err
		}
	}
	if err := p.result.release(position); err != nil {
		return err
	}
	p.boxes.Shrink()
	p.Progress.complete(position)
	return p.result.endCommit()
}

// endReplay is called once the boxes have read all that came before the query began. It brings their clock up to
// that moment, and sends what is due by then.
func (p *Pipeline) endReplay() error {
	if p.query.Env.Now = max(p.query.Env.Now, p.Progress.began.Time); p.query.Handover != nil {
		p.query.Env.Now = max(p.query.Env.Now, p.query.Handover.Time)
	}
	p.Progress.endReplay(p.query.Env.Now)
	if err := p.handOver(); err != nil {
		return err
	}
	if err := p.boxes.FireTimers(); err != nil {
		return err
	}
	return p.boxes.Settle()
}
