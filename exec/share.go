package exec

import (
	"slices"
	"sync/atomic"

	"aurora-sql/internal/base/tuning"
)

// minFollowers is how many live scans a stream has before they share a feed. For fewer, the feed's
// turn would cost more delay than it saves work.
const minFollowers = 8

// sharing is what a pipeline needs to read from feeds. Its results, and the positions that they have,
// are the same whichever way each train comes.
type sharing struct {
	wake         func()
	pacesWriters bool
	// linear says that one stream flows through the boxes, by one path.
	linear bool
	// merges says that nothing shows where the trains of a run were cut, but for the Seq of the output.
	merges bool
	// wanted is a position that it must reach before it sleeps.
	wanted atomic.Int64
	tracer tracer
}

// scanSharing is the same for one scan.
type scanSharing struct {
	member      atomic.Pointer[member]
	unsubscribe func()   // nil while it is a member
	key         *scanKey // nil if it wants every train
	merges      bool
	absorber    *absorber
	starved     bool   // the train that peek found has yet to be dealt
	seen        []mark // the watermark that it last pushed, for each time column
	awaited     []mark
}

// subscribe has wake called, until the result is, whenever there may be new input. If the order of
// the output matters against that of other queries, the pipeline is ordered.
func (p *pipeline) subscribe(wake func(), ordered bool) (cancel func()) {
	p.wake = wake
	p.findKeys(ordered)
	for _, s := range p.scans {
		s.unsubscribe = s.stream.subscribe(wake)
	}
	for _, s := range p.live {
		s.stream.followers.Store(s, nil)
		s.stream.feed.followers.Add(1)
	}
	return func() {
		for _, s := range p.live {
			s.quit()
			s.stream.followers.Delete(s)
			s.stream.feed.followers.Add(-1)
		}
		for _, s := range p.scans {
			s.stopWaking()
		}
	}
}

func (s *scan) stopWaking() {
	if s.unsubscribe != nil {
		s.unsubscribe()
		s.unsubscribe = nil
	}
}

func (f *feed) isWorthSharing() bool {
	mode := f.engine.tuning.SharedScans
	return mode == tuning.Always || mode == tuning.WhenItPays && f.followers.Load() >= minFollowers
}

// join makes the scan a member of its stream's feed, if that is worth it. It has read all before a position.
func (s *scan) join(from int64, replays bool) {
	p, f := s.node.pipeline, &s.stream.feed
	if !f.isWorthSharing() || s.node.finished || p.finished() || !p.host.mayShare() {
		return
	}
	m := &member{feed: f, scan: s, wake: p.wake}
	f.admit(m, max(from, s.from), replays)
	s.member.Store(m)
	s.stopWaking()
	p.wake() // for what the feed had begun, and for a turn that ended too early to find it a member
}

// quit ends the scan's membership, if it has one, and gives it.
func (s *scan) quit() *member {
	m := s.member.Load()
	if m != nil {
		m.feed.remove(m)
		s.member.Store(nil)
	}
	return m
}

// leave has a member read the log by itself, from the train after the last that it has lent.
func (s *scan) leave() {
	m, p := s.quit(), s.node.pipeline
	if s.reader == nil {
		m.count(m.resumeAt)
		s.reader = s.stream.stored.NewReaderAt(m.resume, s.spec.Columns)
	}
	if !p.inCommit {
		s.promised = nil
	}
	s.starved, s.unsubscribe = false, s.stream.subscribe(p.wake)
	p.wake()
}

// shares reports whether any scan is a member of a feed.
func (p *pipeline) shares() bool {
	return slices.ContainsFunc(p.live, func(s *scan) bool { return s.member.Load() != nil })
}

// unshare has the members leave as soon as they can, if the query may no longer share.
func (p *pipeline) unshare() {
	for _, s := range p.live {
		if m := s.member.Load(); m != nil && !m.peeked && (s.node.finished || p.finished() || !p.host.mayShare()) {
			s.leave()
		}
	}
}

// rest is called when the pipeline has run out of input, and its output has been shown. Scans join
// their feeds, and members sleep, unless the pipeline is held up by something.
func (p *pipeline) rest(heldUp bool) {
	starved := slices.ContainsFunc(p.live, func(s *scan) bool { return s.starved })
	heldUp = heldUp || p.inCommit || p.presentAt != presented || p.done.Load() < p.wanted.Load() || starved && len(p.live) > 1
	p.unshare()
	for _, s := range p.live {
		switch m := s.member.Load(); {
		case m == nil && !p.inCommit:
			s.join(p.done.Load()+1, false)
		case m == nil:
		case heldUp:
			m.rouse()
		default:
			m.sleep()
		}
	}
}

// demand has the pipeline run until it has reached a position. Any goroutine may call it.
func (p *pipeline) demand(position int64) {
	for wanted := p.wanted.Load(); wanted < position && !p.wanted.CompareAndSwap(wanted, position); {
		wanted = p.wanted.Load()
	}
	for _, s := range p.live {
		if m := s.member.Load(); m != nil {
			m.rouse()
			m.feed.hurry()
		}
	}
}

// clearUpTo is how far a pipeline that is done up to one position is without having to run, given
// another up to which its inputs are complete. Any goroutine may call it.
func (p *pipeline) clearUpTo(done, inputs int64) int64 {
	for _, s := range p.live {
		if s.stream.stored.Last().Position <= done {
			continue
		}
		m, d := s.sleeper()
		if m == nil {
			return done
		}
		inputs = m.feed.reached(d, inputs)
	}
	return max(done, inputs)
}

// sleeper gives the scan's member if it sleeps, and how far the feed had got by then. Any goroutine may call it.
func (s *scan) sleeper() (*member, *dealt) {
	m := s.member.Load()
	if m == nil {
		return nil, nil
	}
	if d := m.feed.dealt.Load(); m.asleep.Load() { // in this order, as a member is woken before the feed moves on
		return m, d
	}
	return nil, nil
}

// position is the last that the pipeline has finished, or had no need to run for. Any goroutine may call it.
func (p *pipeline) position() int64 {
	inputs, _ := frontier(p.live, p.engine.log.Head().Position) // a failed input leaves the query where it is
	return p.clearUpTo(p.done.Load(), inputs)
}
