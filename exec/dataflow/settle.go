package dataflow

import (
	"math"

	"aurora-sql/boxes/operator"
)

// NoteInput is called before each train of a commit, so that SettleInput knows there is work.
func (w *Network) NoteInput() { w.unsettled = true }

// AssumeSettled spares boxes that have been restored from the settling that new ones need.
func (w *Network) AssumeSettled() { w.unsettled = false }

// SettleInput is Settle, unless no input has come since it was last called.
func (w *Network) SettleInput() error {
	if !w.unsettled {
		return nil
	}
	w.unsettled, w.tablesChanged = false, false
	return w.Settle()
}

// Settle has the boxes that gather changes send them, upstream first.
func (w *Network) Settle() error { return w.settle(func(*Node) bool { return true }) }

// ReadyLookups is called before each train of a source. If that is a stream, it settles the boxes that descend
// from tables alone and have changed, since the train may look them up.
func (w *Network) ReadyLookups(source *Node) error {
	stale := w.tablesChanged && source.Flows
	if w.tablesChanged = !source.Flows; !stale {
		return nil
	}
	return w.settle(func(n *Node) bool { return !n.Flows })
}

func (w *Network) settle(which func(*Node) bool) error {
	for _, n := range w.settlers {
		if !which(n) {
			continue
		}
		if err := n.call(n.operator.(operator.Settler).Settle); err != nil {
			return err
		}
	}
	return nil
}

// FireTimers lets the boxes whose deadlines have come, by Env.Now, act on them.
func (w *Network) FireTimers() error {
	for _, n := range w.timers {
		timer := n.operator.(operator.Timer)
		if at, set := timer.Deadline(); set && at <= w.env.Now {
			w.tablesChanged = w.tablesChanged || !n.Flows
			if err := n.call(timer.Ring); err != nil {
				return err
			}
		}
	}
	return nil
}

// HasTimers reports whether any box acts on deadlines of its own. Any goroutine may call it.
func (w *Network) HasTimers() bool { return len(w.timers) > 0 }

// HasSettlers reports whether any box gathers changes until it is settled.
func (w *Network) HasSettlers() bool { return len(w.settlers) > 0 }

// Deadline is the earliest of the boxes' deadlines, or math.MaxInt64.
func (w *Network) Deadline() int64 {
	earliest := int64(math.MaxInt64)
	for _, n := range w.timers {
		if at, set := n.operator.(operator.Timer).Deadline(); set && !n.finished {
			earliest = min(earliest, at)
		}
	}
	return earliest
}
