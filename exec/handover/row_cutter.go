package handover

import (
	"crypto/sha256"
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// A query with OVER, ORDER BY or a join in time holds each row back for a while. If it replaces one that held rows
// for longer or less long, the two disagree on which rows are still to be sent at the switch. The new query settles
// that by comparing its rows with those that the stream has stored since the earlier of their two watermarks,
// erased ones included. It keeps only digests of those, since its checkpoints may outlast them.

// entryOverhead is about what an entry of rowCutter.stored takes beside its key.
const entryOverhead = 80

// digestSize is the length of such a key.
const digestSize = 16

// rowCutter stands before the Output box.
type rowCutter struct {
	catalog.RowHandover
	takeover      *Takeover
	node          Node
	output        func(id uint64) (*commitlog.Stream, error)
	holdsRowsBack bool  // the new query does
	seen          int64 // the result's watermark
	lags          bool  // that has been behind the old query's ever since the switch

	replayed []*train.Train   // the rows from before the switch that the old query may not have sent
	stored   map[string]int64 // those that it has sent, and that the new one has yet to come to
	latest   int64            // the greatest time among those
	bytes    int64            // of both
}

func (c *rowCutter) earliest() int64 { return c.Watermark }

func (*rowCutter) Output(t *train.Train) *train.Train { return t }

func (c *rowCutter) Input(t *train.Train) *train.Train {
	times := t.Columns[c.Slots[0]]
	if c.Vacuumed && c.takeover.switched && c.lags { // a row that has been sent is waiting again, since the one after it is erased
		t, c.lags = rowsFrom(t, times, c.Watermark), times.Watermark < c.Watermark
	}
	switch c.seen = times.Watermark; {
	case !c.takeover.switched:
		from := c.Watermark
		if c.Vacuumed { // the same query has sent the earlier ones, though the stream may not show it
			from = max(from, saturating.Add(c.Greatest, 1))
		}
		if kept := rowsFrom(t, times, from); kept.Len > 0 {
			c.replayed, c.bytes = append(c.replayed, kept), c.bytes+int64(kept.Footprint())
			c.node.SetCutterBytes(c.bytes)
		}
	case len(c.stored) > 0:
		if t = c.unsent(t); c.seen > c.latest && c.replayed == nil {
			c.forget()
		}
	}
	return t
}

// rowsFrom copies the rows that are at or after a time.
func rowsFrom(t *train.Train, times *train.Vector, from int64) *train.Train {
	return selectRows(t, slices.DeleteFunc(lists.UpTo[int32](t.Len), func(row int32) bool { return times.Ints[row] < from }))
}

// unsent leaves out the rows that the stream has.
func (c *rowCutter) unsent(t *train.Train) *train.Train {
	columns := make([]*train.Vector, len(c.Slots))
	for i, slot := range c.Slots {
		columns[i] = t.Columns[slot]
	}
	return selectRows(t, slices.DeleteFunc(lists.UpTo[int32](t.Len), func(row int32) bool {
		key := rowKey(columns, int(row))
		if c.stored[key] == 0 {
			return false
		}
		c.stored[key]--
		return true
	}))
}

func rowKey(columns []*train.Vector, row int) string {
	digest := sha256.Sum256([]byte(contents.Shape{}.Encode(columns, row).Key()))
	return string(digest[:digestSize])
}

func (c *rowCutter) forget() {
	c.stored, c.bytes = nil, 0
	c.node.SetCutterBytes(0)
}

// endReplay reads what the old query has sent of the rows that are in doubt.
func (c *rowCutter) endReplay(position int64) error {
	s, err := c.output(c.Stream)
	if err != nil {
		return err
	}
	from := min(c.seen, c.Watermark)
	reader := s.NewReader(max(s.PositionAtEventTime(from), s.First()), c.Slots)
	defer reader.Close()
	reader.ShowErased()
	c.lags = c.seen < c.Watermark
	c.stored, c.latest = map[string]int64{}, train.NoWatermark
	for {
		if _, ok, err := reader.Peek(position); err != nil || !ok {
			return err
		}
		t, err := reader.Next()
		if err != nil {
			return err
		}
		for row, time := range t.Columns[0].Ints[:t.Len] {
			if time >= from {
				key := rowKey(t.Columns, row)
				c.stored[key]++
				c.latest, c.bytes = max(c.latest, time), c.bytes+int64(len(key)+entryOverhead)
			}
		}
		c.node.SetCutterBytes(c.bytes)
		if err := c.node.Measure(); err != nil {
			return err
		}
	}
}

// release sends the rows that the old query was still holding.
func (c *rowCutter) release() error {
	seen := c.seen
	for _, t := range c.replayed {
		if err := c.node.Push(t); err != nil {
			return err
		}
	}
	if c.replayed = nil; seen > c.latest || !c.holdsRowsBack {
		c.forget()
	}
	return nil
}

func (c *rowCutter) archive(a *state.Archive) {
	type entry struct {
		key   string
		count int64
	}
	var entries []entry
	for _, key := range slices.Sorted(maps.Keys(c.stored)) {
		entries = append(entries, entry{key, c.stored[key]})
	}
	state.Int(a, &c.latest)
	state.Bool(a, &c.lags)
	state.Each(a, &entries, func(e *entry) {
		state.String(a, &e.key)
		state.Int(a, &e.count)
	})
	c.stored = map[string]int64{}
	for _, e := range entries {
		c.stored[e.key] = e.count
	}
}
