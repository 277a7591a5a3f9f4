package windowed

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/types"
)

// naiveUntil judges the last row of a window.
type naiveUntil func(rows []boxtest.Row) verdict

func closesIf(condition bool) verdict {
	if condition {
		return closes
	}
	return staysOpen
}

// drawUntil gives a spec its UNTIL, if any, and returns the meaning of that.
func drawUntil(t *rapid.T, spec *graph.XSection) naiveUntil {
	reachesThree := func(e *expr.Expr) *expr.Expr {
		return expr.NewCall(">=", types.Bool.Type(), e, expr.NewConst(bigint(3)))
	}
	count := expr.NewColumn(0, types.Int8.Type())
	counted := []graph.AggregateCall{boxtest.AllCalls()[0].AggregateCall}
	switch rapid.IntRange(0, 3).Draw(t, "until") {
	case 0:
		spec.Until = expr.NewColumn(boxtest.FlagColumn, types.Bool.Type())
		return func(rows []boxtest.Row) verdict {
			return closesIf(rows[len(rows)-1].Values[boxtest.FlagColumn].Int != 0)
		}
	case 1:
		spec.UntilCalls, spec.Until = counted, reachesThree(count)
		return func(rows []boxtest.Row) verdict { return closesIf(len(rows) >= 3) }
	case 2:
		spec.UntilCalls, spec.Until = counted, reachesThree(expr.NewCall("/", count.Type, count, expr.NewColumn(1+boxtest.KeyColumn, count.Type)))
		return func(rows []boxtest.Row) verdict {
			key := rows[len(rows)-1].Values[boxtest.KeyColumn]
			if !key.Null && key.Int == 0 {
				return failed
			}
			return closesIf(!key.Null && int64(len(rows))/key.Int >= 3)
		}
	}
	return func([]boxtest.Row) verdict { return staysOpen }
}

// naiveXSection takes the time at which each row was committed from a function.
func naiveXSection(w *windowTrial, s boxtest.Stream, until naiveUntil, timeout, now int64, committed func(boxtest.Row) int64) (closed, open []naiveWindow, failures int) {
	bounded := func(rows []boxtest.Row) naiveWindow {
		byTime := func(a, b boxtest.Row) int { return int(a.Time() - b.Time()) }
		return naiveWindow{start: slices.MinFunc(rows, byTime).Time(), end: slices.MaxFunc(rows, byTime).Time(), rows: rows}
	}
	for _, rows := range w.byKey(s.Rows) {
		var held []boxtest.Row
		expire := func(now int64) {
			if len(held) > 0 && timeout != 0 && committed(held[0])+timeout <= now {
				closed, held = append(closed, bounded(held)), nil
			}
		}
		for _, r := range rows {
			expire(committed(r))
			switch longer := append(slices.Clip(held), r); until(longer) {
			case failed:
				failures++
			case closes:
				closed, held = append(closed, bounded(longer)), nil
			default:
				held = longer
			}
		}
		if expire(now); len(held) > 0 {
			open = append(open, bounded(held))
		}
	}
	return closed, open, failures
}

func TestXSectionMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWindowTrial(t, boxtest.AllCalls())
		spec := &graph.XSection{Grouping: w.Grouping, Timeout: rapid.Int64Range(0, 9).Draw(t, "timeout"), Committed: graph.None}
		until, live := drawUntil(t, spec), w.input.Schema.Endless
		if !live {
			spec.Committed, w.env.Now = boxtest.IDColumn, int64(len(w.input.Rows))+2
		}
		startTrial(w, NewXSection, spec, false, false)
		var commits []int64 // by row
		boxtest.Drive(t, w.box, []boxtest.Stream{w.input}, func(seen []boxtest.Stream) {
			for id := len(commits); id < len(seen[0].Rows); id++ {
				if commits = append(commits, int64(id)); live {
					commits[id] = w.env.Now
				}
			}
			now := int64(len(commits)) - 1
			if live && !seen[0].Ended() {
				w.env.Now += rapid.Int64Range(0, 4).Draw(t, "pause")
				if at, set := w.box.Deadline(); set && at <= w.env.Now {
					boxtest.NoError(t, w.box.Ring())
				}
			}
			if live || seen[0].Ended() {
				now = w.env.Now
			}
			closed, open, failures := naiveXSection(w, seen[0], until, spec.Timeout, now, func(r boxtest.Row) int64 { return commits[r.Values[boxtest.IDColumn].Int] })
			w.expect(closed, open)
			if s := w.inner().common(); s.set.Len() != len(open) || s.table.Len() != len(open) || len(w.out.Rejected) != failures {
				t.Fatalf("%d slots and %d keys for %d windows; %d rejects, want %d", s.set.Len(), s.table.Len(), len(open), len(w.out.Rejected), failures)
			}
		})
	})
}
