package pipeline

import (
	"slices"

	"aurora-sql/exec/sharedscan"
	"aurora-sql/exec/watermark"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
	"aurora-sql/window"
)

// consumer is a live scan as a shared scan sees it. A shared scan may skip trains, and give several as one,
// only where no result could show it, and the consumer tells it where that is. It implements sharedscan.Consumer.
type consumer struct {
	sharing *Sharing
	scan    *scan
	shared  *sharedscan.Scan // of the scan's stream
	merges  bool             // it may be given several trains as one
	window  *firstWindow
	awaited []sharedscan.Mark // the last result of Marks
}

// join subscribes to the stream's shared scan, if that is worth it. The scan has read all before a position.
func (c *consumer) join(from int64, replaying bool) {
	s := c.scan
	if !c.shared.IsWorthSharing() || !c.sharing.mayShare(s) {
		return
	}
	request := sharedscan.Request{
		Columns: s.spec.Columns, Types: s.node.Box.Schema.Types(),
		Key: s.key, Merges: c.merges, Persistent: s.set.options.Persistent,
	}
	s.subscriber.Store(c.shared.Subscribe(c, request, max(from, s.from), replaying))
	s.unsubscribeStream()
	// The shared scan may have rows in hand already, or may have finished a turn before the subscriber was stored.
	s.set.wake()
}

func (c *consumer) Wake()              { c.scan.set.wake() }
func (c *consumer) RequestCheckpoint() { c.sharing.host.RequestCheckpoint() }
func (c *consumer) IsAwaited() bool    { return c.sharing.progress.isAwaited() }

// CountSkipped shows the rows as read, and dropped by the Filter that gave the scan its key.
func (c *consumer) CountSkipped(rows int64) { c.scan.node.CountFiltered(rows) }

// Marks lists the least watermarks, and the least time of commit, that could make the boxes send a row or a new watermark.
func (c *consumer) Marks() []sharedscan.Mark {
	if c.awaited = c.awaited[:0]; c.scan.key == nil {
		return nil
	}
	needs := c.sharing.localNeeds()
	for _, seen := range c.scan.seen {
		least := min(seen.Watermark, saturating.Never-1) + 1
		if c.sharing.linear {
			needed := int64(saturating.Never)
			for _, n := range needs {
				if n.Column == seen.Slot {
					needed = min(needed, n.Watermark)
				}
			}
			least = max(least, needed)
		}
		if least != saturating.Never {
			c.awaited = append(c.awaited, sharedscan.Mark{Slot: seen.Slot, Watermark: least})
		}
	}
	if at := c.sharing.boxes.Deadline(); at != saturating.Never {
		c.awaited = append(c.awaited, sharedscan.Mark{Slot: sharedscan.ClockSlot, Watermark: at})
	}
	return c.awaited
}

// firstWindow is a window on time that gets all of a scan's rows, by way of boxes that cannot tell one commit from
// another. Until it closes a window, the scan's rows cause no output.
type firstWindow struct {
	windows window.Hopping
	slack   int64
	seen    *sharedscan.Mark // the scan's watermark for the window's time column
}

// findFirstWindow is for a scan that merges. It gives nil if any other kind of box comes first, and the scan's
// trains are then merged only within a commit.
func (c *consumer) findFirstWindow() *firstWindow {
	if len(c.sharing.scans.live) > 1 || c.sharing.boxes.HasTimers() {
		return nil
	}
	varies := func(e *expr.Expr) bool { return builtin.ReadsClock(e) || builtin.VolatilityOf(e) == builtin.Volatile }
	for n := c.scan.node.Next(); ; n = n.Next() {
		switch spec := n.Box.Spec.(type) {
		case *graph.Filter:
			if varies(spec.Predicate) {
				return nil
			}
		case *graph.Map:
			if slices.ContainsFunc(spec.Exprs, varies) {
				return nil
			}
		case *graph.TimeWindow:
			t := watermark.Tracer{Local: true}
			if t.Trace(c.sharing.scans.inputs, n.Box, 0, spec.Time, 0); spec.Early || spec.Labelled || len(t.Needs) == 0 {
				return nil
			}
			column := slices.IndexFunc(c.scan.seen, func(seen sharedscan.Mark) bool { return seen.Slot == t.Needs[0].Column })
			return &firstWindow{window.Of(spec.Windows), spec.Slack, &c.scan.seen[column]}
		default:
			return nil
		}
	}
}

// MergeLimit allows merging up to the watermark that closes the next window.
func (c *consumer) MergeLimit(next commitlog.Stamp, limit int64) (before sharedscan.Mark, through int64, ok bool) {
	progress, w := c.sharing.progress, c.window
	if w == nil || w.seen.Watermark == train.NoWatermark || progress.IsReplaying() || next.Position <= progress.stamp.Position {
		return sharedscan.Mark{}, 0, false
	}
	if next.Position < progress.sendFrom {
		limit = min(limit, progress.sendFrom-1)
	}
	first := w.windows.Span(saturating.Sub(w.seen.Watermark, w.slack)).First
	return sharedscan.Mark{Slot: w.seen.Slot, Watermark: saturating.Add(w.windows.End(first), w.slack)}, limit, true
}
