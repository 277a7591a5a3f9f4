package table

import (
	"context"
	"math"
	"slices"

	"aurora-sql/exec/lock"
	"aurora-sql/internal/storage/contents"
)

// Follower locks the rows that one statement has read from a table, and finds their newest versions. It has to be made
// before the statement's position is fixed, and closed.
type Follower struct {
	contents.Shape
	// Position is where the statement reads.
	Position int64
	// IsRepeatable says that the statement may see no later version of a row, and fails if there is one.
	IsRepeatable bool

	heap   *Heap
	locks  *lock.Holder
	own    contents.Rows // the transaction's change, as the statement sees it
	joined int64         // the commits that the lineage had been given by then

	// These are for a table without a key, in which each copy of a row has a fate of its own.
	copies map[contents.Row]*copies
	taken  map[*departure]int // how many of its moves have been matched with a copy
}

// whereabouts is where a row has got to.
type whereabouts struct {
	row    contents.Row
	since  moment
	isGone bool
}

// copies is what has become of the equal rows that a statement has read. A join may show each several times, so they take turns.
type copies struct {
	versions []whereabouts
	seen     int
}

// Outcome is what has come of locking a row.
type Outcome uint8

// The outcomes. The row is locked after the first two.
const (
	Unchanged Outcome = iota
	Updated
	Deleted
	Busy // another transaction has it locked, and there was to be no wait
)

// Follow begins to follow the rows of a table, for a transaction that has some locks and has made a change to them.
func (h *Heap) Follow(locks *lock.Holder, own contents.Rows) *Follower {
	f := &Follower{Shape: h.shape, heap: h, locks: locks, own: own}
	h.lineage.join(f, h.config.Memory)
	return f
}

// Close may be called again.
func (f *Follower) Close() { f.heap.lineage.leave(f) }

// Lock locks the newest version of a row, and returns it.
func (f *Follower) Lock(ctx context.Context, row contents.Row, mode lock.Mode, wait bool) (contents.Row, Outcome, error) {
	start := whereabouts{row: row, since: moment{f.Position, math.MaxInt32}}
	v, mark := &start, f.locks.Mark()
	var locked string
	for isLocked := false; ; isLocked = true {
		var err error
		if v, err = f.catchUp(v, v == &start); err != nil {
			return row, Busy, err
		}
		if isLocked && !v.isGone && v.row.Key() == locked {
			break
		}
		if f.locks.ReleaseTo(mark); v.isGone {
			return row, Deleted, f.checkRepeatable(row, mode, "delete")
		}
		locked = v.row.Key()
		if granted, err := f.locks.Request(ctx, lock.Row(f.heap.id, locked), mode, wait); !granted {
			return row, Busy, err
		}
	}
	if err := f.checkRepeatable(row, mode, "update"); err != nil || f.IsRepeatable || v.row == row {
		return row, Unchanged, err
	}
	return v.row, Updated, nil
}

// isQuiet reports whether no commit has updated or deleted any row since the follower was made.
func (f *Follower) isQuiet() bool { return f.heap.lineage.published.Load() == f.joined }

// catchUp takes a version through the moves that have been committed. A row that has just been read may turn out to be one
// of several copies, whose version it then gives.
func (f *Follower) catchUp(v *whereabouts, isFresh bool) (*whereabouts, error) {
	for !v.isGone && !f.isQuiet() {
		later, known := f.heap.lineage.since(f, v.row, v.since)
		if !known {
			return nil, f.heap.config.Memory.Refuse(`the changes to table "`+f.heap.source.Relation().Name+`" that a statement has to follow`, 0).
				WithHint("The rows have changed much since the statement began. Run it again, or raise --memory.")
		}
		if len(later) > 0 && isFresh && len(f.Key) == 0 {
			next, err := f.nextCopy(*v)
			if err != nil {
				return nil, err
			}
			v, isFresh = next, false
		} else if !f.advance(v, later) {
			break
		}
	}
	return v, nil
}

// advance makes the first of some moves that no other copy of a row has made, and reports whether there was one.
func (f *Follower) advance(v *whereabouts, later []*departure) bool {
	for _, d := range later {
		if i := f.taken[d]; i < len(d.moves) {
			if len(f.Key) == 0 {
				f.taken[d]++
			}
			*v = whereabouts{d.moves[i].to, d.moment, d.moves[i].isDeletion}
			return true
		}
	}
	return false
}

func (f *Follower) nextCopy(read whereabouts) (*whereabouts, error) {
	c := f.copies[read.row]
	if c == nil {
		then, err := f.heap.RowsAt(f.Position)
		if err != nil {
			return nil, err
		}
		if f.copies == nil {
			f.copies, f.taken = map[contents.Row]*copies{}, map[*departure]int{}
		}
		c = &copies{versions: slices.Repeat([]whereabouts{read}, int(max(then.Count(read.row)+f.own.Count(read.row), 1)))}
		f.copies[read.row] = c
	}
	c.seen++
	return &c.versions[(c.seen-1)%len(c.versions)], nil
}

// checkRepeatable fails if the statement must not see a later version of a row, and there is one. The lineage may have begun
// long after its position, so this looks at the rows themselves as well.
func (f *Follower) checkRepeatable(row contents.Row, mode lock.Mode, event string) error {
	if !f.IsRepeatable || f.own.Count(row) > 0 {
		return nil
	}
	var stands bool
	err := f.heap.Look(func(newest contents.Rows) {
		if mode == lock.ForKeyShare {
			_, count := newest.Find(row.Key())
			stands = count > 0
		} else if stands = newest.Count(row) > 0; !f.isQuiet() {
			later, _ := f.heap.lineage.since(f, row, moment{f.Position, math.MaxInt32})
			stands = stands && len(later) == 0
		}
	})
	if err != nil || stands && event != "delete" {
		return err
	}
	return ErrConcurrent(event, f.heap.source.Relation().Name)
}
