package pipeline

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/internal/storage/commitlog"
)

// presented is the presentAt of a pipeline that is past that position, or has none.
const presented = -1

// commitState is how far a pipeline is with the commit of its stamp.
type commitState struct {
	settlers, timers []*node
	limit            int64 // the greatest that Step has been given
	inCommit         bool  // more trains of the commit may come
	unsettled        bool  // some input has come since the boxes last settled
	tablesChanged    bool  // some of that was from a table or a view, and no stream's row has looked it up yet
	// presentAt is the position at which the boxes have caught up with the start of the query.
	presentAt int64
}

// Step pushes the next train whose position is within a limit through the boxes. If there is none it returns
// false. The pipeline is then done up to that limit, unless it has to wait for a shared scan.
func (p *Pipeline) Step(limit int64) (bool, error) {
	p.limit = max(p.limit, limit)
	next, err := p.nextScan()
	if err != nil {
		return false, err
	}
	if next == nil || next.waiting {
		if next == nil {
			err = p.completeUpTo(p.limit)
		} else if next.next.Position > p.stamp.Position {
			err = p.completeUpTo(next.next.Position - 1)
		}
		for _, n := range p.nodes {
			n.publishAwaited()
		}
		return false, err
	}
	if next.next.Position > p.stamp.Position || !p.inCommit {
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
	for p.inCommit {
		next, err := p.nextScan()
		switch {
		case err != nil:
		case next == nil || next.next.Position > p.stamp.Position:
			err = p.completeUpTo(p.stamp.Position)
		case next.waiting:
			next.leaveShared()
		default:
			_, err = step(p.limit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Stamp is that of the train being pushed, or of the last one.
func (p *Pipeline) Stamp() commitlog.Stamp { return p.stamp }

// InCommit reports whether more trains of that stamp's commit may come.
func (p *Pipeline) InCommit() bool { return p.inCommit }

// TakesBack reports whether the train being pushed lowers a watermark on purpose.
func (p *Pipeline) TakesBack() bool { return p.takingBack }

// LastTrain follows a Step that has returned true. It gives the rows that were pushed, and whether they were a
// tick of a commit whose results are sent.
func (p *Pipeline) LastTrain() (rows int, sentTick bool) {
	return p.current.train.Len, p.current.isTick && !p.silent
}

// IsReplaying reports whether the boxes have yet to catch up with the moment at which the query began.
func (p *Pipeline) IsReplaying() bool { return p.presentAt != presented }

// discardsOutput reports whether what reaches the gate is dropped.
func (p *Pipeline) discardsOutput() bool { return p.silent && p.result.gathered == nil }

// ready does all that is due before a scan's train with some stamp.
func (p *Pipeline) ready(next *scan, stamp commitlog.Stamp) error {
	p.stamp, p.silent = stamp, stamp.Position < p.sendFrom
	p.query.Env.Position, p.query.Env.Now = stamp.Position, stamp.Time
	p.inCommit, p.unsettled = true, true
	if stamp.Position > p.began.Position {
		if err := p.handOver(); err != nil {
			return err
		}
	}
	if err := p.fireTimers(); err != nil {
		return err
	}
	return p.readyLookups(next)
}

// nextScan finds the scan whose train comes next, or gives nil.
func (p *Pipeline) nextScan() (next *scan, err error) {
	for _, s := range p.live {
		if s.node.finished || p.Finished() {
			continue
		}
		ok, err := s.peek(p.limit)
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
	case s.node.flows != other.node.flows:
		return other.node.flows
	}
	return s.next.Seq < other.next.Seq
}

// readyLookups settles the boxes that descend from tables alone, if those have changed, before a stream's train looks them up.
func (p *Pipeline) readyLookups(next *scan) error {
	stale := p.tablesChanged && next.node.flows
	if p.tablesChanged = !next.node.flows; !stale {
		return nil
	}
	return p.settle(func(n *node) bool { return !n.flows })
}

// completeUpTo sends all that is owed for the commits up to a position, whose input has been pushed.
func (p *Pipeline) completeUpTo(position int64) error {
	if p.unsettled {
		p.unsettled, p.tablesChanged = false, false
		if err := p.settle(everyBox); err != nil {
			return err
		}
	}
	if p.presentAt != presented && position >= p.presentAt {
		if err := p.present(); err != nil {
			return err
		}
	}
	if err := p.endCommit(position); err != nil {
		return err
	}
	for _, n := range p.nodes {
		n.shrink()
	}
	p.inCommit = false
	p.done.Store(max(position, p.done.Load()))
	return p.result.endCommit()
}

// present brings the boxes' time up to the start of the query, and sends what is due by then.
func (p *Pipeline) present() error {
	if p.query.Env.Now = max(p.query.Env.Now, p.began.Time); p.query.Handover != nil {
		p.query.Env.Now = max(p.query.Env.Now, p.query.Handover.Time)
	}
	if p.presentAt > p.stamp.Position {
		p.stamp.Position, p.stamp.Time = p.presentAt, p.query.Env.Now
	}
	p.presentAt, p.silent = presented, p.stamp.Position < p.sendFrom
	if err := p.handOver(); err != nil {
		return err
	}
	if err := p.fireTimers(); err != nil {
		return err
	}
	return p.settle(everyBox)
}

func everyBox(*node) bool { return true }

func (p *Pipeline) settle(which func(*node) bool) error {
	for _, n := range p.settlers {
		if !which(n) {
			continue
		}
		if err := n.call(n.operator.(operator.Settler).Settle); err != nil {
			return err
		}
	}
	return nil
}

// fireTimers lets the boxes whose deadlines have come act on them.
func (p *Pipeline) fireTimers() error {
	for _, n := range p.timers {
		timer := n.operator.(operator.Timer)
		if at, set := timer.Deadline(); set && at <= p.query.Env.Now {
			p.tablesChanged = p.tablesChanged || !n.flows
			if err := n.call(timer.Ring); err != nil {
				return err
			}
		}
	}
	return nil
}
