package dataflow

import "aurora-sql/internal/storage/state"

// Archive saves or restores the boxes and their meters, between two commits.
func (w *Network) Archive(a *state.Archive) {
	for _, n := range w.nodes {
		state.Bool(a, &n.finished)
		state.Int(a, &n.openInputs)
		state.Counters(a, &n.rowsIn, &n.rowsOut, &n.nanos)
		if n.operator != nil && !n.finished {
			n.operator.Archive(a)
		}
		if n.fences != nil {
			n.fences.Archive(a)
		}
	}
}

// Restored is called once a checkpoint has been loaded whole.
func (w *Network) Restored() {
	for _, n := range w.nodes {
		n.publishAwaited()
		_ = n.Measure() // a refusal stands, and Halted gives it
	}
}
