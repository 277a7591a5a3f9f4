package exec

import (
	"aurora-sql/boxes"
	"aurora-sql/internal/storage/commitlog"
)

// presented is the presentAt of a pipeline that is past that position, or has none.
const presented = -1

// commitState is how far a pipeline is with the commit of its stamp.
type commitState struct {
	settlers, timers []*node
	takeover
	limit         int64 // the greatest that a step has been given
	inCommit      bool  // more trains of it may come
	unsettled     bool  // some input has come since the boxes last settled
	tablesChanged bool  // some of it from a table or a view, which no stream's row has yet looked up
	// presentAt is the position at which the boxes have caught up with the start of the query.
	presentAt int64
}

// step pushes the next train whose position is within a limit through the boxes. If there is none
// it returns false, and the pipeline is done up to that limit, or else waits for a feed.
func (p *pipeline) step(limit int64) (bool, error) {
	p.limit = max(p.limit, limit)
	next, err := p.nextScan()
	if err != nil {
		return false, err
	}
	if next == nil || next.starved {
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
		p.host.beginCommit(next.next.Position)
	}
	if err := p.ready(next, next.next); err != nil {
		return false, err
	}
	return true, next.pushNext()
}

// ready does all that is due before a scan's train with some stamp.
func (p *pipeline) ready(next *scan, stamp commitlog.Stamp) error {
	p.stamp, p.silent = stamp, stamp.Position < p.sendFrom
	p.Env.Position, p.Env.Now = stamp.Position, stamp.Time
	p.inCommit, p.unsettled = true, true
	if stamp.Position > p.began.position {
		if err := p.handOver(); err != nil {
			return err
		}
	}
	if err := p.ring(); err != nil {
		return err
	}
	return p.readyLookups(next)
}

// nextScan finds the scan whose train comes next, or gives nil.
func (p *pipeline) nextScan() (next *scan, err error) {
	for _, s := range p.live {
		if s.node.finished || p.finished() {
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

// precedes puts a commit's changes to tables before its rows of streams, which look them up as of its end.
func (s *scan) precedes(other *scan) bool {
	switch {
	case s.next.Position != other.next.Position:
		return s.next.Position < other.next.Position
	case s.node.flows != other.node.flows:
		return other.node.flows
	}
	return s.next.Seq < other.next.Seq
}

// readyLookups settles the boxes that descend from tables alone, before a stream's train.
func (p *pipeline) readyLookups(next *scan) error {
	stale := p.tablesChanged && next.node.flows
	if p.tablesChanged = !next.node.flows; !stale {
		return nil
	}
	return p.settle(func(n *node) bool { return !n.flows })
}

// completeUpTo sends all that is owed for the commits up to a position, whose input has been pushed.
func (p *pipeline) completeUpTo(position int64) error {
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

// present lets time catch up with the start of the query.
func (p *pipeline) present() error {
	if p.Env.Now = max(p.Env.Now, p.began.time); p.Handover != nil {
		p.Env.Now = max(p.Env.Now, p.Handover.Time)
	}
	if p.presentAt > p.stamp.Position {
		p.stamp.Position, p.stamp.Time = p.presentAt, p.Env.Now
	}
	p.presentAt, p.silent = presented, p.stamp.Position < p.sendFrom
	if err := p.handOver(); err != nil {
		return err
	}
	if err := p.ring(); err != nil {
		return err
	}
	return p.settle(everyBox)
}

func everyBox(*node) bool { return true }

func (p *pipeline) settle(which func(*node) bool) error {
	for _, n := range p.settlers {
		if !which(n) {
			continue
		}
		if err := n.call(n.operator.(boxes.Settler).Settle); err != nil {
			return err
		}
	}
	return nil
}

// ring lets the boxes whose deadlines have come act on them.
func (p *pipeline) ring() error {
	for _, n := range p.timers {
		timer := n.operator.(boxes.Timer)
		if at, set := timer.Deadline(); set && at <= p.Env.Now {
			p.tablesChanged = p.tablesChanged || !n.flows
			if err := n.call(timer.Ring); err != nil {
				return err
			}
		}
	}
	return nil
}

// deadline is the earliest of the boxes' deadlines, or never.
func (p *pipeline) deadline() int64 {
	earliest := int64(never)
	for _, n := range p.timers {
		if at, set := n.operator.(boxes.Timer).Deadline(); set && !n.finished {
			earliest = min(earliest, at)
		}
	}
	return earliest
}
