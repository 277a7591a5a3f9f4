package replay

import (
	"context"
	"iter"
	"slices"

	"aurora-sql/exec/reach"
	"aurora-sql/exec/stream"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
)

// A query that resumes fills its boxes again from the log. Its output follows on from what its reader had only
// if they come to hold just what they held the first time. Nothing records when that first run began.

// StartAfresh is the hint for a reader that cannot resume.
const StartAfresh = "Discard the copy, and start again without SINCE POSITION."

// ErrCannotResume refuses a SINCE POSITION.
func ErrCannotResume(position int64) *sqlerr.Error {
	return sqlerr.New(sqlerr.SnapshotTooOld, "cannot resume from position %d", position).WithHint(StartAfresh)
}

// Resumption is a query that is to go on after a position.
type Resumption struct {
	Graph *graph.Graph
	Had   int64 // that position
	// Contents is where it reads tables whole. The rows up to there look them up as they are there.
	Contents int64
	// SessionCall names a function in it whose value may be another in each session, or is "".
	SessionCall string
}

// CheckResume fails unless a second run of a query is sure to repeat what the first one remembered.
func CheckResume(ctx context.Context, streams *stream.Registry, r Resumption) error {
	if !r.Graph.IsContinuous() {
		return nil
	}
	kept := remembered(r.Graph)
	if r.SessionCall != "" && slices.Contains(kept, true) {
		return ErrCannotResume(r.Had+1).WithDetail("The query's earlier results depend on %s(), which may have had another value.", r.SessionCall).
			WithHint("%s To be able to resume, give the value as a constant or a parameter.", StartAfresh)
	}
	for _, box := range r.Graph.Boxes {
		if cause, remedy := unrepeatable(box); cause != "" && kept[box.ID] {
			return ErrCannotResume(r.Had+1).WithDetail("The query's earlier results depend on %s, which a second run does not repeat.", cause).
				WithHint("%s To be able to resume, %s.", StartAfresh, remedy)
		}
	}
	if err := checkErasures(streams, r); err != nil {
		return err
	}
	return checkLookups(ctx, streams, r, kept)
}

// remembered says of each box whether its output can show in the results of later commits, because
// it or a box downstream holds rows or retracts them.
func remembered(g *graph.Graph) []bool {
	kept, flows := make([]bool, len(g.Boxes)), reach.Flowing(g)
	for _, box := range slices.Backward(g.Boxes[:Gate(g).ID]) {
		if _, isTransient := box.Spec.(*graph.Transient); isTransient { // it forgets each train
			continue
		}
		horizon := box.Spec.Horizon(box)
		kept[box.ID] = kept[box.ID] || box.Schema.Retracts || flows[box.ID] && (horizon.Stateful || !horizon.Bounded)
		for _, input := range box.Inputs {
			kept[input.Box.ID] = kept[input.Box.ID] || kept[box.ID]
		}
	}
	return kept
}

// unrepeatable says what makes a box's output differ from one run to the next, and how to avoid that. It gives "" if nothing does.
// Beside the three kinds that it names, a box can differ only through its expressions.
func unrepeatable(box *graph.Box) (cause, remedy string) {
	const copyToTable = "put those rows in a table"
	switch spec := box.Spec.(type) {
	case *graph.Sample:
		if !spec.Repeatable && spec.Percent > 0 && spec.Percent < 100 {
			return "a random sample", "give TABLESAMPLE a seed with REPEATABLE"
		}
	case *graph.System:
		return "a reading of " + spec.Name, copyToTable
	case *graph.Scan:
		if !box.Schema.Endless {
			return "a reading of history." + spec.Name, copyToTable
		}
	}
	for _, e := range box.Spec.Expressions() {
		if builtin.VolatilityOf(e) == builtin.Volatile {
			return "a volatile function", "call it in a derived stream, and read that"
		} else if !box.Schema.Endless && builtin.ReadsClock(e) {
			return "the time at which it began", "give the time as a constant or a parameter"
		}
	}
	return "", ""
}

// checkLookups fails if some row may find other values in a table than it did the first time. Then it found those of
// its own commit or, if it was older than the first run, of that run's start. Both lie between the row and r.Contents.
func checkLookups(ctx context.Context, streams *stream.Registry, r Resumption, kept []bool) error {
	var lookups []*graph.Box
	for _, box := range r.Graph.Boxes {
		if join, ok := box.Spec.(*graph.Join); ok && join.Lookup && (kept[box.ID] || r.Contents > r.Had) {
			lookups = append(lookups, box)
		}
	}
	if len(lookups) == 0 {
		return nil
	}
	live, err := findLive(streams, r.Graph)
	if err == nil {
		err = live.Await(ctx, r.Contents)
	}
	if err != nil {
		return err
	}
	replayed := oldestReplayed(r.Graph, live, r.Had)
	for _, box := range lookups {
		oldest := r.Had + 1
		if kept[box.ID] {
			oldest = replayed
		}
		if oldest >= r.Contents {
			continue
		}
		if cause := changeIn(box.Inputs[graph.Right].Box, live, oldest, r.Contents); cause != "" {
			hint := StartAfresh + " To be able to resume, make the lookup in a derived stream or a materialized view, and read that."
			if r.Contents > r.Had {
				hint = "A derived stream starts with the tables as they are now. Start it from a later position, or leave out SINCE POSITION."
			}
			return ErrCannotResume(r.Had+1).WithHint("%s", hint).
				WithDetail("The query would have to repeat the lookups of rows from position %d on, and %s.", oldest, cause)
		}
	}
	return nil
}

// findLive gives a graph's live inputs.
func findLive(streams *stream.Registry, g *graph.Graph) (live stream.Inputs, err error) {
	for box, spec := range scans(g) {
		if !box.Schema.Endless {
			continue
		}
		s, err := streams.Get(spec.Stream, spec.Name)
		if err != nil {
			return nil, err
		}
		live = append(live, stream.Input{Stream: s, Box: box, Spec: spec})
	}
	return live, nil
}

// scans lists the Scan boxes of a graph.
func scans(g *graph.Graph) iter.Seq2[*graph.Box, *graph.Scan] {
	return func(yield func(*graph.Box, *graph.Scan) bool) {
		for _, box := range g.Boxes {
			if spec, ok := box.Spec.(*graph.Scan); ok && !yield(box, spec) {
				return
			}
		}
	}
}

// oldestReplayed is the position of the first row of a stream that is read to refill the boxes, or else had+1.
func oldestReplayed(g *graph.Graph, live stream.Inputs, had int64) int64 {
	oldest := had + 1
	for i, from := range LookBack(g, Gate(g), had).Starts(live) {
		if input := live[i]; input.Spec.Contents == nil {
			oldest = input.Stream.FirstRowsBetween(from, oldest)
		}
	}
	return oldest
}

// changeIn says why the right side of a lookup may differ between two positions, or gives "".
func changeIn(side *graph.Box, live stream.Inputs, after, through int64) string {
	seen := map[*graph.Box]bool{}
	for open := []graph.Port{{Box: side}}; len(open) > 0; open = open[1:] {
		box := open[0].Box
		if _, isTransient := box.Spec.(*graph.Transient); isTransient || seen[box] {
			continue
		}
		seen[box], open = true, append(open, box.Inputs...)
		if _, isClock := box.Spec.(*graph.Clock); isClock {
			return "what they looked up changes with the clock"
		}
	}
	for _, input := range live {
		if !seen[input.Box] || input.Spec.Contents == nil {
			continue
		}
		if mayHave, _ := input.Stream.HasRowsBetween(after+1, through+1); mayHave {
			return string(input.Stream.Relation().Kind) + ` "` + input.Spec.Name + `" has changed since then`
		}
	}
	return ""
}
