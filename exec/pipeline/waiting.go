package pipeline

import (
	"slices"

	"aurora-sql/boxes/operator"
	"aurora-sql/exec/watermark"
	"aurora-sql/internal/value/train"
)

// publishAwaited lets other goroutines see which watermarks the box waits for.
func (n *node) publishAwaited() {
	waiter, ok := n.operator.(operator.Waiter)
	for port := range n.awaited {
		awaited := train.NoWatermark
		if ok && !n.finished && port < len(n.box.Inputs) {
			if watermark, waiting := waiter.Awaited(port); waiting {
				awaited = watermark
			}
		}
		n.awaited[port].Store(awaited)
	}
}

// IsWaiting reports whether any box holds rows until a watermark comes. Any goroutine may call it.
func (p *Pipeline) IsWaiting() bool {
	return slices.ContainsFunc(p.nodes, func(n *node) bool {
		return n.awaited[0].Load() != train.NoWatermark || n.awaited[1].Load() != train.NoWatermark
	})
}

// Needs traces what each box waits for back to the streams that clients write. Any goroutine may call it.
func (p *Pipeline) Needs() []watermark.Need {
	var t watermark.Tracer
	for _, n := range p.nodes {
		for port := range n.awaited {
			if awaited := n.awaited[port].Load(); awaited != train.NoWatermark {
				t.Branches = !p.linear || slices.ContainsFunc(p.live, func(s *scan) bool { return s.stream.Producer() != nil })
				t.Trace(p.inputs, n.box, port, n.box.TimeColumn(port), awaited)
			}
		}
	}
	return t.Needs
}

// AwaitsClock reports whether a box waits for a watermark, and the clock could move that of any input.
func (p *Pipeline) AwaitsClock() bool { return p.IsWaiting() && p.liveInputs.MayFollowClock() }

// ClockNeeds implements watermark.Waiter.
func (p *Pipeline) ClockNeeds() []watermark.Need {
	if !p.AwaitsClock() {
		return nil
	}
	return p.Needs()
}

// HasTimers reports whether any box acts on deadlines of its own. Any goroutine may call it.
func (p *Pipeline) HasTimers() bool { return len(p.timers) > 0 }

// Deadline is the earliest of the boxes' deadlines, or math.MaxInt64.
func (p *Pipeline) Deadline() int64 {
	earliest := int64(never)
	for _, n := range p.timers {
		if at, set := n.operator.(operator.Timer).Deadline(); set && !n.finished {
			earliest = min(earliest, at)
		}
	}
	return earliest
}
