package boxes

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

func TestExpireKeepsTheRowsThatAreYoungEnough(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in, env := newChurn(rapid.Bool().Draw(t, "retracts")), &eval.Env{Now: -6}
		spec := &graph.Expire{
			Time: rapid.SampledFrom([]int{timeColumn, valueColumn}).Draw(t, "time"),
			Age:  rapid.Int64Range(-2, 6).Draw(t, "age"), Inclusive: rapid.Bool().Draw(t, "inclusive"),
		}
		out := newMirror(t, in.schema)
		box := newTwins(t, testNode(spec, in.schema, in.schema), out, env)
		for range 12 {
			env.Now += rapid.Int64Range(0, 3).Draw(t, "wait")
			if at, set := box.Deadline(); set && at <= env.Now {
				succeed(t, box.Ring())
			}
			succeed(t, box.Push(0, in.next(t)))
			if rapid.Bool().Draw(t, "sweep") {
				box.original.(*expirer).sweep()
				box.restored.(*expirer).sweep()
			}
			out.expectRows(slices.DeleteFunc(slices.Clone(in.rows), func(row []train.Value) bool {
				time, edge := row[spec.Time], env.Now-spec.Age
				return time.Null || time.Int < edge || time.Int == edge && !spec.Inclusive
			}))
		}
	})
}
