package database

import (
	"cmp"
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/layout"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// History is a request for what a stream retains, with its watermarks and its late rows. No query can read those, since no row
// of history is late.
type History struct {
	Catalog *catalog.Snapshot
	Stream  *catalog.Relation
	// Columns are those that each train has first. The stream's time columns follow, as the log has them.
	Columns []int
	Through int64
}

// ReadHistory passes on each train with its position, even one that has no rows. It checks no privileges.
func (db *Database) ReadHistory(ctx context.Context, h History, each func(position int64, t *train.Train) error) error {
	s, err := db.engine.Stream(h.Stream)
	if err == nil {
		err = s.Await(ctx, h.Through)
	}
	if err != nil {
		return err
	}
	slots, values, err := h.compile()
	if err != nil {
		return err
	}
	erasures, firstTime := s.Stored().Erasures(), len(slots)
	if erasures.Last() > h.Through {
		return sqlerr.New(sqlerr.SnapshotTooOld, `rows of stream "%s" were erased during the dump`, h.Stream.Label()).WithHint("Take the dump again.")
	}
	slots = append(slots, h.Stream.Slots(stored.TimeColumns(h.Stream))...)
	reader := s.Stored().NewReader(s.Retained(), slots)
	defer reader.Close()
	reader.Freeze(erasures)
	for {
		stamp, ok, err := reader.Peek(h.Through)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil || !ok {
			return err
		}
		t, err := layout.Read(reader, slots, h.Stream)
		if err != nil {
			return err
		}
		columns, failures := values.Run(&t)
		if len(failures) > 0 {
			return failures[0].Err
		}
		if err := each(stamp.Position, &train.Train{Columns: slices.Concat(columns, t.Columns[firstTime:]), Len: t.Len}); err != nil {
			return err
		}
	}
}

// compile gives the program that makes the columns' values of some slots, as it would for a sink.
func (h History) compile() (slots []int, _ *eval.Program, _ error) {
	sink := &catalog.Relation{Kind: catalog.Sink, Connector: &catalog.Connector{From: h.Stream.ID}, Query: &catalog.Query{TimeZone: "UTC"}}
	sink.Query.Seen = map[uint64][]catalog.BoundColumn{h.Stream.ID: lists.Pick(h.Stream.BoundColumns(), h.Columns)}
	plan, at, err := stored.Connector(sink, h.Catalog)
	if err != nil {
		return nil, nil, err
	}
	program, err := eval.Compile(plan.Row, &at)
	return plan.Slots, program, err
}
