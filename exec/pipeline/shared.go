package pipeline

import (
	"slices"
	"sync/atomic"

	"aurora-sql/exec/sharedscan"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/watermark"
	"aurora-sql/internal/storage/commitlog"
)

// sharing is what a pipeline needs to read from shared scans. Its results, and the positions that they have,
// are the same whichever way each train comes.
type sharing struct {
	wake func()
	// linear says that one stream flows through the boxes, by one path.
	linear bool
	// merges says that some scan may be given several trains as one.
	merges bool
	// wanted is a position that it must reach before it sleeps.
	wanted atomic.Int64
	tracer watermark.Tracer
}

// scanSharing is the same for one scan.
type scanSharing struct {
	shared      *sharedscan.Scan                      // of its stream, while the pipeline is subscribed
	subscriber  atomic.Pointer[sharedscan.Subscriber] // while it reads from that
	unsubscribe func()                                // from the stream itself, while it does not
	key         *sharedscan.Key                       // nil if it wants every train
	merges      bool
	window      *firstWindow
	waiting     bool              // the shared scan has yet to get to the train that peek has found
	seen        []sharedscan.Mark // the watermark that it last pushed, for each time column
	awaited     []sharedscan.Mark // the last result of Marks
}

// Subscribe has wake called whenever there may be new input, and lists the host among the followers of its live
// inputs, until cancel is called. Ordered says that the order of the output within a commit matters against that
// of other queries. Wake must not block.
func (p *Pipeline) Subscribe(host stream.Follower, wake func(), ordered bool) (cancel func()) {
	p.wake = wake
	p.findKeys(ordered)
	for _, s := range p.scans {
		s.unsubscribe = s.stream.Subscribe(wake)
	}
	unfollow := p.liveInputs.Follow(host)
	for _, s := range p.live {
		s.shared = p.runtime.SharedScans.Follow(s.stream)
	}
	return func() {
		for _, s := range p.live {
			s.unsubscribeShared()
			s.shared.Unfollow()
		}
		unfollow()
		for _, s := range p.scans {
			s.unsubscribeStream()
		}
	}
}

func (s *scan) unsubscribeStream() {
	if s.unsubscribe != nil {
		s.unsubscribe()
		s.unsubscribe = nil
	}
}

// ShareReplay has the scans of a query that has just been started after a restart read from shared scans at once,
// so that the log is replayed once for all.
func (p *Pipeline) ShareReplay() {
	for _, s := range p.live {
		s.joinShared(1, true)
	}
}

func (s *scan) mayShare() bool {
	p := s.node.pipeline
	return !s.node.finished && !p.Finished() && p.host.MayShare()
}

// joinShared subscribes to the stream's shared scan, if that is worth it. The scan has read all before a position.
func (s *scan) joinShared(from int64, replaying bool) {
	if !s.shared.IsWorthSharing() || !s.mayShare() {
		return
	}
	p := s.node.pipeline
	request := sharedscan.Request{
		Columns: s.spec.Columns, Types: s.node.box.Schema.Types(),
		Key: s.key, Merges: s.merges, Persistent: p.options.Persistent,
	}
	s.subscriber.Store(s.shared.Subscribe(s, request, max(from, s.from), replaying))
	s.unsubscribeStream()
	p.wake() // for what the shared scan had begun, and for a turn that ended before the subscriber was stored
}

// unsubscribeShared ends the scan's subscription to a shared scan, if it has one, and returns it.
func (s *scan) unsubscribeShared() *sharedscan.Subscriber {
	sub := s.subscriber.Load()
	if sub != nil {
		sub.Unsubscribe()
		s.subscriber.Store(nil)
	}
	return sub
}

// leaveShared has a subscribed scan read the log by itself, from the train after the last that it has pushed.
func (s *scan) leaveShared() {
	sub, p := s.unsubscribeShared(), s.node.pipeline
	if s.reader == nil {
		s.reader = sub.Resume()
	}
	if !p.inCommit {
		s.watermarks = nil
	}
	s.waiting, s.unsubscribe = false, s.stream.Subscribe(p.wake)
	p.wake()
}

// IsShared reports whether any scan reads from a shared scan.
func (p *Pipeline) IsShared() bool {
	return slices.ContainsFunc(p.live, func(s *scan) bool { return s.subscriber.Load() != nil })
}

// Unshare has the scans leave their shared scans as soon as they can, if they may no longer share.
func (p *Pipeline) Unshare() {
	for _, s := range p.live {
		if sub := s.subscriber.Load(); sub != nil && !sub.HasPeeked() && !s.mayShare() {
			s.leaveShared()
		}
	}
}

// Rest is called when the pipeline has run out of input, and its output has been shown. Its scans subscribe to
// shared scans, and those that have subscribed sleep, unless the host or the pipeline has to stay awake.
func (p *Pipeline) Rest(stayAwake bool) {
	waiting := slices.ContainsFunc(p.live, func(s *scan) bool { return s.waiting })
	stayAwake = stayAwake || p.inCommit || p.IsReplaying() || p.isAwaited() || waiting && len(p.live) > 1
	p.Unshare()
	for _, s := range p.live {
		switch sub := s.subscriber.Load(); {
		case sub == nil && !p.inCommit:
			s.joinShared(p.done.Load()+1, false)
		case sub == nil:
		case stayAwake:
			sub.StayAwake()
		case s.reader == nil: // or else it has yet to read what came before its subscription
			sub.Sleep()
		}
	}
}

func (p *Pipeline) isAwaited() bool { return p.done.Load() < p.wanted.Load() }

// Demand keeps the pipeline from sleeping until it has reached a position. Any goroutine may call it.
func (p *Pipeline) Demand(position int64) {
	for wanted := p.wanted.Load(); wanted < position && !p.wanted.CompareAndSwap(wanted, position); {
		wanted = p.wanted.Load()
	}
	for _, s := range p.live {
		if sub := s.subscriber.Load(); sub != nil {
			sub.Demand()
		}
	}
}

// ClearUpTo is how far a pipeline that is done up to one position is without having to run, given
// another up to which its inputs are complete. Any goroutine may call it.
func (p *Pipeline) ClearUpTo(done, inputs int64) int64 {
	for _, s := range p.live {
		if s.stream.Stored().Last().Position <= done {
			continue
		}
		asleep := false
		if sub := s.subscriber.Load(); sub != nil {
			inputs, asleep = sub.SleptThrough(inputs)
		}
		if !asleep {
			return done
		}
	}
	return max(done, inputs)
}

// Position is the last that the pipeline has finished, or has had no need to run for. Any goroutine may call it.
func (p *Pipeline) Position() int64 {
	inputs, _ := p.liveInputs.Frontier(p.runtime.Log.Head().Position, nil) // a failed input leaves the query where it is
	return p.ClearUpTo(p.done.Load(), inputs)
}

// SkipTo takes a pipeline, between commits, on to a position that ClearUpTo has given.
func (p *Pipeline) SkipTo(position int64) {
	if position <= p.done.Load() {
		return
	}
	p.done.Store(position)
	for _, s := range p.live {
		if sub := s.subscriber.Load(); sub != nil {
			sub.CountSkipped()
		}
	}
}

// OutputStamp is the stamp under which to store what is being delivered. It does not depend on whether
// trains have been merged.
func (p *Pipeline) OutputStamp() commitlog.Stamp {
	if p.merges {
		return sharedscan.RunOf(p.stamp)
	}
	return p.stamp
}
