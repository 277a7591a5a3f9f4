package dataflow

import (
	"slices"

	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
)

// Wait says that a box holds rows until the watermark of one of its inputs reaches a time.
type Wait struct {
	Box       *graph.Box
	Port      int
	Watermark int64
}

// EachWait asks the operators what they wait for now.
func (w *Network) EachWait(visit func(Wait)) {
	for _, n := range w.nodes {
		waiter, ok := n.operator.(operator.Waiter)
		for port := 0; ok && !n.finished && port < len(n.Box.Inputs); port++ {
			if awaited, waiting := waiter.Awaited(port); waiting {
				visit(Wait{n.Box, port, awaited})
			}
		}
	}
}

// PublishWaits lets other goroutines see what the operators wait for now.
func (w *Network) PublishWaits() {
	for _, n := range w.nodes {
		n.publishAwaited()
	}
}

func (n *Node) publishAwaited() {
	waiter, ok := n.operator.(operator.Waiter)
	for port := range n.awaited {
		awaited := train.NoWatermark
		if ok && !n.finished && port < len(n.Box.Inputs) {
			if watermark, waiting := waiter.Awaited(port); waiting {
				awaited = watermark
			}
		}
		n.awaited[port].Store(awaited)
	}
}

// EachPublishedWait lists the waits as they were last published. Any goroutine may call it.
func (w *Network) EachPublishedWait(visit func(Wait)) {
	for _, n := range w.nodes {
		for port := range n.awaited {
			if awaited := n.awaited[port].Load(); awaited != train.NoWatermark {
				visit(Wait{n.Box, port, awaited})
			}
		}
	}
}

// IsWaiting reports whether any wait is published. Any goroutine may call it.
func (w *Network) IsWaiting() bool {
	return slices.ContainsFunc(w.nodes, func(n *Node) bool {
		return n.awaited[0].Load() != train.NoWatermark || n.awaited[1].Load() != train.NoWatermark
	})
}
