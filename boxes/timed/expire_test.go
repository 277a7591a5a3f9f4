package timed

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

func TestExpireKeepsTheRowsThatAreYoungEnough(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in, env := boxtest.NewChangelog(rapid.Bool().Draw(t, "retracts")), &eval.Env{Now: -6}
		spec := &graph.Expire{
			Time: rapid.SampledFrom([]int{boxtest.TimeColumn, boxtest.ValueColumn}).Draw(t, "time"),
			Age:  rapid.Int64Range(-2, 6).Draw(t, "age"), Inclusive: rapid.Bool().Draw(t, "inclusive"),
		}
		out := boxtest.NewView(t, in.Schema)
		box := boxtest.NewTwins(t, NewExpire, boxtest.Node(spec, in.Schema, in.Schema), out, env)
		for range 12 {
			env.Now += rapid.Int64Range(0, 3).Draw(t, "wait")
			if at, set := box.Deadline(); set && at <= env.Now {
				boxtest.NoError(t, box.Ring())
			}
			boxtest.NoError(t, box.Push(0, in.Next(t)))
			if rapid.Bool().Draw(t, "sweep") {
				box.Original.(*expirer).held.sweep()
				box.Restored.(*expirer).held.sweep()
			}
			out.ExpectRows(slices.DeleteFunc(slices.Clone(in.Rows), func(row []train.Value) bool {
				time, edge := row[spec.Time], env.Now-spec.Age
				return time.Null || time.Int < edge || time.Int == edge && !spec.Inclusive
			}))
		}
	})
}
