package pipeline

import (
	"slices"

	"aurora-sql/exec/dataflow"
	"aurora-sql/exec/handover"
	"aurora-sql/exec/sharedscan"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/watermark"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// Sharing has a pipeline read from shared scans, and sleep while they have nothing for it. The results, and the
// positions that they have, are the same whichever way each train comes.
type Sharing struct {
	manager  *sharedscan.Manager
	host     *Host
	boxes    *dataflow.Network
	progress *Progress
	scans    *Scans
	takeover *handover.Takeover

	consumers []*consumer // one for each live scan, from Subscribe on
	linear    bool        // one stream flows through the boxes, by one path
	merges    bool        // some scan may be given several trains as one
	tracer    watermark.Tracer
}

// Subscribe has wake called whenever there may be new input, and lists the host among the followers of its live
// inputs, until cancel is called. Ordered says that a reader may interleave this query's output with another's
// within one commit, so trains must not be merged. Wake must not block.
func (sh *Sharing) Subscribe(host stream.Follower, wake func(), ordered bool) (cancel func()) {
	sh.scans.wake = wake
	sh.consumers = lists.Map(sh.scans.live, func(s *scan) *consumer { return &consumer{sharing: sh, scan: s} })
	sh.findKeys(ordered)
	for _, s := range sh.scans.all {
		s.unsubscribe = s.stream.Subscribe(wake)
	}
	unfollow := sh.scans.liveInputs.Follow(host)
	for _, c := range sh.consumers {
		c.shared = sh.manager.Follow(c.scan.stream)
	}
	return func() {
		for _, c := range sh.consumers {
			c.scan.unsubscribeShared()
			c.shared.Unfollow()
		}
		unfollow()
		for _, s := range sh.scans.all {
			s.unsubscribeStream()
		}
	}
}

// findKeys works out which rows each live scan can do without, and whether it may take several trains as one.
func (sh *Sharing) findKeys(ordered bool) {
	// A timer fires at the first train after its deadline. If anything but the scan's own trains can move the
	// deadline, the shared scan cannot know which train that is, so the scan must read them all.
	if sh.boxes.HasTimers() && (len(sh.scans.live) > 1 || sh.boxes.HasSettlers()) {
		return
	}
	streams, windowed := 0, false
	sh.linear = true
	for _, n := range sh.boxes.Nodes() {
		if _, ok := n.Box.Spec.(graph.Windowed); ok && n.Flows {
			windowed = true
		}
		if n.Flows && len(n.Box.Inputs) == 0 {
			streams++
		}
		sh.linear = sh.linear && streams <= 1 && (!n.Flows || n.Fanout() <= 1)
	}
	for _, c := range sh.consumers {
		s := c.scan
		if s.key = s.findKey(); s.key == nil {
			continue
		}
		c.merges = sh.linear && s.node.Flows && (windowed || !ordered)
		sh.merges = sh.merges || c.merges
		for _, column := range s.node.Box.Schema.TimeColumns() {
			s.seen = append(s.seen, sharedscan.Mark{Slot: s.spec.Columns[column], Watermark: train.NoWatermark})
		}
		if c.merges {
			c.window = c.findFirstWindow()
		}
	}
}

// ShareReplay has the scans of a query that has just been started after a restart read from shared scans at once,
// so that the log is replayed once for all.
func (sh *Sharing) ShareReplay() {
	for _, c := range sh.consumers {
		c.join(1, true)
	}
}

func (sh *Sharing) mayShare(s *scan) bool {
	skipsRows := s.hidden != nil && sh.takeover.IsPending()
	return !skipsRows && !s.node.Finished() && !sh.boxes.Finished() && sh.host.MayShare()
}

// IsShared reports whether any scan reads from a shared scan.
func (sh *Sharing) IsShared() bool {
	return slices.ContainsFunc(sh.scans.live, func(s *scan) bool { return s.subscriber.Load() != nil })
}

// Unshare has the scans leave their shared scans as soon as they can, if they may no longer share.
func (sh *Sharing) Unshare() {
	for _, s := range sh.scans.live {
		if sub := s.subscriber.Load(); sub != nil && !sub.HasPeeked() && !sh.mayShare(s) {
			s.leaveShared()
		}
	}
}

// Rest is called when the pipeline has run out of input, and its output has been shown. Its scans subscribe to
// shared scans, and those that have subscribed sleep, unless the host or the pipeline has to stay awake.
func (sh *Sharing) Rest(stayAwake bool) {
	waiting := slices.ContainsFunc(sh.scans.live, func(s *scan) bool { return s.waiting })
	stayAwake = stayAwake || sh.progress.inCommit || sh.progress.IsReplaying() || sh.progress.isAwaited() || waiting && len(sh.scans.live) > 1
	sh.Unshare()
	for _, c := range sh.consumers {
		s := c.scan
		switch sub := s.subscriber.Load(); {
		case sub == nil && !sh.progress.inCommit:
			c.join(sh.progress.done.Load()+1, false)
		case sub == nil:
		case stayAwake:
			sub.StayAwake()
		case s.reader == nil: // or else it has yet to read what came before its subscription
			sub.Sleep()
		}
	}
}

// Demand keeps the pipeline from sleeping until it has reached a position. Any goroutine may call it.
func (sh *Sharing) Demand(position int64) {
	sh.progress.demand(position)
	for _, s := range sh.scans.live {
		if sub := s.subscriber.Load(); sub != nil {
			sub.Demand()
		}
	}
}

// SkipTo takes a pipeline, between commits, on to a position that Status.ClearUpTo has given.
func (sh *Sharing) SkipTo(position int64) {
	if position <= sh.progress.done.Load() {
		return
	}
	sh.progress.done.Store(position)
	for _, s := range sh.scans.live {
		if sub := s.subscriber.Load(); sub != nil {
			sub.CountSkipped()
		}
	}
}

// OutputStamp is the stamp under which to store what is being delivered. It does not depend on whether
// trains have been merged.
func (sh *Sharing) OutputStamp() commitlog.Stamp {
	if sh.merges {
		return sharedscan.RunOf(sh.progress.stamp)
	}
	return sh.progress.stamp
}

// localNeeds traces, as far as the pipeline's own scan, what the boxes of a linear pipeline wait for now, and
// the next watermark that its host would store. The result is valid until the next call.
func (sh *Sharing) localNeeds() []watermark.Need {
	if !sh.linear {
		return nil
	}
	t := &sh.tracer
	t.Needs, t.Local = t.Needs[:0], true
	sh.boxes.EachWait(func(w dataflow.Wait) { t.Trace(sh.scans.inputs, w.Box, w.Port, w.Box.TimeColumn(w.Port), w.Watermark) })
	columns, marks := sh.host.StoredWatermarks()
	for _, column := range columns {
		t.Trace(sh.scans.inputs, sh.boxes.Output().Box, 0, column, min(marks.Columns[column].Watermark, saturating.Never-1)+1)
	}
	return t.Needs
}
