package sharedscan

import (
	"cmp"
	"math"

	"github.com/tidwall/btree"
)

// Mark is a watermark of a stored column, or a time of commit.
type Mark struct {
	Slot      int
	Watermark int64
}

// ClockSlot is the Slot of a time of commit, whether or not any subscriber reads _time.
const ClockSlot = math.MinInt

// waiters orders the marks for which sleeping subscribers wait, by column.
type waiters struct {
	tree *btree.BTreeG[waiter]
}

type waiter struct {
	Mark
	serial     int64
	subscriber *Subscriber
}

// set replaces a subscriber's marks.
func (w *waiters) set(sub *Subscriber, marks []Mark) {
	if w.tree == nil {
		w.tree = btree.NewBTreeGOptions(func(a, b waiter) bool {
			return cmp.Or(cmp.Compare(a.Slot, b.Slot), cmp.Compare(a.Watermark, b.Watermark), cmp.Compare(a.serial, b.serial)) < 0
		}, btree.Options{NoLocks: true})
	}
	for _, old := range sub.marks {
		w.tree.Delete(waiter{old, sub.serial, sub})
	}
	sub.marks = append(sub.marks[:0], marks...)
	for _, wanted := range marks {
		w.tree.Set(waiter{wanted, sub.serial, sub})
	}
}

// each visits the subscribers whose marks a watermark has reached.
func (w *waiters) each(slot int, watermark int64, visit func(*Subscriber)) {
	if w.tree == nil {
		return
	}
	w.tree.Ascend(waiter{Mark: Mark{slot, math.MinInt64}}, func(next waiter) bool {
		due := next.Slot == slot && next.Watermark <= watermark
		if due {
			visit(next.subscriber)
		}
		return due
	})
}
