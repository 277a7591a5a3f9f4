package replay

import (
	"slices"

	"aurora-sql/exec/stream"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
)

// Erased rows cannot be taken out of running boxes, nor retracted from a reader of changes. A persistent query is rebuilt
// instead, and a cursor has to end.

// DependsFrom gives the first position of a live input on which a cursor's results after a position may still depend, or what
// its reader has been told of. It gives 0 if each result depends on one new row alone.
func DependsFrom(g *graph.Graph, live stream.Inputs, input stream.Input, position int64) int64 {
	back := LookBack(g, Gate(g), position)
	switch {
	case g.Output().Spec.(*graph.Output).Changes:
		return 1
	case back.Bounded && !back.Stateful:
		return 0
	}
	return back.Starts(live)[slices.Index(live, input)]
}

// checkErasures fails if rows have been erased since the reader's position that it, or its query, would still hold. Once
// VACUUM FULL has removed them, it fails for any reader.
func checkErasures(streams *stream.Registry, r Resumption) error {
	live, err := findLive(streams, r.Graph)
	for _, input := range live {
		stored := input.Stream.Stored()
		if stored.Erasures().Last() <= r.Had {
			continue
		}
		erased := stored.Erasures().LastRemoved()
		if from := DependsFrom(r.Graph, live, input, r.Had); erased <= r.Had && from > 0 {
			erased = stored.ErasedAfter(r.Had, from)
		}
		if erased > r.Had {
			return ErrCannotResume(r.Had+1).WithDetail(`Rows of stream "%s" were erased at position %d.`, input.Stream.Relation().Name, erased)
		}
	}
	return err
}

// ErrErased ends a cursor that has read rows which have since been erased.
func ErrErased(s *stream.Stream, position int64) *sqlerr.Error {
	return sqlerr.New(sqlerr.SnapshotTooOld, `rows that the query has read have been erased from stream "%s"`, s.Relation().Name).
		WithDetail("They were erased at position %d.", position).
		WithHint("Discard its results, and start it again. A query of a materialized view would have been sent the difference.")
}
