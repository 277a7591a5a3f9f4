package outflow

import (
	"cmp"

	"aurora-sql/catalog"
	"aurora-sql/exec/table"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// changes sends the changes to a table or a view.
//
// The target is only ever taken from one sound state of the relation to another. A state is not sound while a row of the
// view fails, while a mirror that it depends on is stale, or while two rows have the same key. The commits in between are
// sent as one, at the first sound position.
type changes struct {
	*reader
	shape      contents.Shape
	withBefore bool
	keys       *keyCounts // nil if there is no key, or it is sure to be unique

	started bool
	initial bool          // what the relation held has yet to be sent
	net     contents.Rows // since the last sound state
	time    int64
	charged int
}

func newChanges(r *reader, initial bool) *changes {
	spec := r.job.Spec()
	c := &changes{reader: r, initial: initial, net: contents.New(), withBefore: spec.Options.Envelope() == driver.Debezium, time: r.job.Relation.Query.Time}
	c.shape = contents.Shape{Columns: format.Types(spec.Columns[:len(r.job.Plan.Row)]), Key: spec.Key}
	key := lists.Map(spec.Key, func(i int) int { return spec.ColumnOf(spec.Columns[i].Name) })
	isPrimary := spec.Relation.Kind == catalog.Table && len(spec.Relation.Key) > 0 && lists.IsSubset(spec.Relation.Key, key)
	if len(key) > 0 && !isPrimary {
		c.keys = newKeyCounts()
	}
	return c
}

// step deals with the next commit up to a limit, and reports whether there was one.
func (c *changes) step(limit int64) (bool, error) {
	if !c.started {
		return c.start(limit)
	}
	stamp, ok, err := c.peek(limit)
	if err != nil {
		return false, err
	}
	position, isSound := c.awaitSound(cmp.Or(stamp.Position, limit), limit)
	if !ok || !isSound {
		return false, nil
	}
	c.time = stamp.Time
	if err := c.readThrough(position, c.gather); err != nil {
		return false, err
	}
	if c.keys.haveRepeats() {
		return true, nil
	}
	return true, c.sendNet()
}

// awaitSound is firstSound that shows in the sink's status why it cannot go on.
func (c *changes) awaitSound(position, limit int64) (_ int64, found bool) {
	position, cause := c.firstSound(position, limit)
	c.block(cmp.Or(cause, c.keys.violation(c.job.Spec())))
	return position, cause == nil
}

// firstSound finds the first position, from one on, at which the relation can be read. If there is none up to a limit, it says why.
func (c *changes) firstSound(position, limit int64) (_ int64, err error) {
	for {
		if position, err = c.firstWithoutFailure(position, limit); err != nil {
			return 0, err
		}
		until, cause := c.stream.Stale(position)
		switch {
		case cause == nil:
			return position, nil
		case until > limit:
			return 0, cause
		}
		position = until
	}
}

// firstWithoutFailure is firstSound for failing rows alone.
func (c *changes) firstWithoutFailure(position, limit int64) (int64, error) {
	failure := c.stream.FailureAt(position)
	if failure == nil {
		return position, nil
	}
	for _, span := range c.stream.FailuresThrough(limit) {
		if span.From <= position && position < span.Until {
			position, failure = span.Until, &span
		}
	}
	if position <= limit {
		return position, nil
	}
	return 0, sqlerr.New(failure.Code, `a row of materialized view "%s" is failing`, failure.View).
		WithHint("Read the view to see the row. The sink goes on once that is mended.")
}

// start counts the keys that the relation has where the sink stands, and sends its contents if those are due.
func (c *changes) start(limit int64) (bool, error) {
	position := c.read
	if c.initial {
		position = max(position, firstChange(c.job.Relation, c.job.Among)-1)
	}
	if position > limit {
		return false, nil
	}
	if c.initial {
		var isSound bool
		if position, isSound = c.awaitSound(position, limit); !isSound {
			return false, nil
		}
	}
	c.started, c.read = true, position
	if c.keys != nil {
		if err := c.eachHeld(c.countKeys); err != nil {
			return false, err
		}
	}
	switch {
	case c.keys.haveRepeats(): // even after SINCE NOW, since no change could say which row of a key remains
		return true, c.eachHeld(c.addToNet)
	case !c.initial:
		return true, nil
	}
	c.chunker.begin(position, c.time, true)
	if err := c.eachHeld(c.sendHeld); err != nil {
		return false, err
	}
	c.initial = false
	return true, c.endCommit()
}

// eachHeld passes to a function the rows that the relation held at the position that has been read.
func (c *changes) eachHeld(take func(*train.Train) error) error {
	index := c.stream.Heap()
	rows, err := index.RowsAt(c.read)
	if err != nil {
		return err
	}
	snapshot := index.Snapshot(rows, func(error) {})
	defer snapshot.Release()
	return table.DecodeRows(index.Shape(), rows.From(""), c.job.Plan.Slots, func(stored *train.Train) (bool, error) {
		return true, cmp.Or(c.project(stored, take), snapshot.Evicted())
	})
}

func (c *changes) sendHeld(t *train.Train) error {
	for i := range t.Len {
		if err := c.chunker.addChange(c.shape, c.shape.Encode(t.Columns, i), format.Insert); err != nil {
			return err
		}
	}
	return nil
}

func (c *changes) gather(t *train.Train) error {
	if c.keys != nil {
		c.keys.add(c.shape, t)
	}
	return c.addToNet(t)
}

func (c *changes) countKeys(t *train.Train) error {
	c.keys.add(c.shape, t)
	return c.charge()
}

func (c *changes) addToNet(t *train.Train) error {
	for i := range t.Len {
		c.net.Add(c.shape.Encode(t.Columns, i), int64(t.Diff(i)))
	}
	return c.charge()
}

func (c *changes) charge() error {
	before := c.charged
	c.charged = int(c.net.Bytes()) + c.keys.size()
	return c.job.Grow(c.charged - before)
}

// sendNet sends the net change as one commit.
func (c *changes) sendNet() error {
	c.chunker.begin(c.read, c.time, c.initial)
	changes := withoutKey(c.net)
	if len(c.shape.Key) > 0 {
		changes = byKey(c.net, c.withBefore)
	}
	for row, op := range changes {
		if err := c.chunker.addChange(c.shape, row, op); err != nil {
			return err
		}
	}
	c.net, c.initial = contents.New(), false
	return cmp.Or(c.charge(), c.endCommit())
}
