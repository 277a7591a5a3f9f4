package replay_test

import (
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/exec/replay"
	"aurora-sql/exec/stream"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/tuning"
)

func TestAReplayGoesBackAsFarAsTheStateDoes(t *testing.T) {
	db := exectest.NewDatabase(t)
	relation := db.Create(catalog.Stream, "s")
	input := exectest.Input(exectest.Attach(db.Runtime(tuning.Never), relation))
	db.Append(relation, exectest.Row{5, 0, 0})
	opened, last := db.Append(relation, exectest.Row{1001, 0, 0}), db.Append(relation, exectest.Row{1005, 0, 0})
	start := func(result *graph.Box) int64 {
		g := exectest.Query(result).Graph
		return replay.LookBack(g, g.Output(), last).Starts(stream.Inputs{input})[0]
	}
	if got := start(exectest.Where(input.Box, exectest.KeyIs(1))); got != last+1 {
		t.Errorf("a filter starts at %d, want %d", got, last+1)
	}
	if got := start(exectest.Count(input.Box, 10, 0)); got > opened {
		t.Errorf("a window that was opened at %d starts at %d", opened, got)
	}
}

func TestOnlyAQueryWithStateNeedsItsSessionToResume(t *testing.T) {
	db := exectest.NewDatabase(t)
	relation, shared := db.Create(catalog.Stream, "s"), db.Runtime(tuning.Never)
	exectest.Attach(shared, relation)
	check := func(result *graph.Box) error {
		return replay.CheckResume(t.Context(), shared.Streams, replay.Resumption{Graph: exectest.Query(result).Graph, Had: 1, SessionCall: "current_user"})
	}
	exectest.Check(t, check(exectest.Live(relation)))
	if err := check(exectest.Count(exectest.Live(relation), 10, 0)); !sqlerr.Is(err, sqlerr.SnapshotTooOld) {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestRecentStartsBeforeTheNewestRows(t *testing.T) {
	db := exectest.NewDatabase(t)
	relation, shared := db.Create(catalog.Stream, "s"), db.Runtime(tuning.Never)
	exectest.Attach(shared, relation)
	var last int64
	for time := range int64(5) {
		last = db.Append(relation, exectest.Row{time, 0, 0})
	}
	since := replay.Recent(shared.Streams, exectest.Query(exectest.Live(relation)).Graph, last, 2)
	if since.Kind != graph.SincePosition || since.Position != last-1 {
		t.Errorf("the last 2 rows, through %d, start at %+v", last, since)
	}
}
