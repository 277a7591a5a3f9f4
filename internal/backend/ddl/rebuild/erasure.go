package rebuild

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// No box can be asked to forget a row of a stream. So the commit that erases rows also replaces each persistent query that has read
// them by the same query, which fills its boxes from what is left. A view then sends the difference, and a derived stream goes
// on from where it was.

// Erasures is the rows that a transaction has erased.
type Erasures interface {
	// Erasing lists the ids of their streams.
	Erasing() []uint64
	// ErasesBetween reports whether any of them was committed to a stream from one position through another.
	ErasesBetween(stream uint64, from, through int64) bool
}

// AfterErasures stages the rebuilding of the persistent queries that have read erased rows.
func AfterErasures(c *staging.Change, erasures Erasures) error {
	for _, id := range erasures.Erasing() {
		stream := c.Catalog().ByID(id)
		if stream == nil {
			continue
		}
		if err := checkKeptRows(c, stream, erasures); err != nil {
			return err
		}
		for _, r := range c.Catalog().Dependents(stream) {
			if !r.IsPersistent() || c.Starts(r) {
				continue
			}
			plan, _, err := stored.Plan(r, c.Catalog())
			if err != nil { // it cannot run until it is replaced, which discards its state
				continue
			}
			if slices.Contains(plan.Graph.Scanned(), id) && erasures.ErasesBetween(id, readFrom(r, plan)[id], saturating.Never) {
				if err := restartWithout(c, r, plan, stream); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// checkKeptRows refuses to erase rows from which a view's earlier query has made the rows that it keeps.
func checkKeptRows(c *staging.Change, stream *catalog.Relation, erasures Erasures) error {
	for _, view := range c.Catalog().Keepers(stream) {
		q := view.Query
		through := q.KeptThrough(stream.ID)
		if _, isFixed := q.Kept.Ends[stream.ID]; !isFixed && c.Starts(view) { // the old query has yet to stop
			through = saturating.Never
		}
		if erasures.ErasesBetween(stream.ID, q.Kept.Starts[stream.ID], through) {
			return errCannotErase(stream, view).
				WithDetail("It was replaced with SINCE NOW, and keeps rows that its earlier query may have made from them.").
				WithHint(giveUpKeptRows)
		}
	}
	return nil
}

func errCannotErase(stream, reader *catalog.Relation) *sqlerr.Error {
	return sqlerr.New(sqlerr.SnapshotTooOld, `cannot erase rows of stream "%s", because %s "%s" cannot be rebuilt without them`, stream.Name, reader.Kind, reader.Name)
}

func restartWithout(c *staging.Change, relation *catalog.Relation, plan *translate.Plan, stream *catalog.Relation) error {
	again, err := prepareRestart(c, relation, plan)
	if err != nil {
		return err
	}
	c.Put(again)
	if err = planReplay(c, again); sqlerr.Is(err, sqlerr.SnapshotTooOld) {
		return errCannotErase(stream, relation).
			WithDetail("%s", sqlerr.From(err).Detail).
			WithHint("Drop it, erase the rows, and create it again. It will then start from the history that is retained.")
	}
	c.Affect(again, staging.Replayed)
	return err
}
