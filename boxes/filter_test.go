package boxes

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// fork is an Outlet that records each of a Filter's ports apart.
type fork struct {
	*recorder           // the true port, and the rejects
	falsePort *recorder // nil if it feeds nothing
}

func (f fork) Connected(port int) bool { return port == graph.TruePort || f.falsePort != nil }

func (f fork) Send(port int, t *train.Train) error {
	if port == graph.FalsePort {
		return f.falsePort.Send(port, t)
	}
	return f.recorder.Send(port, t)
}

func quotientAbove(threshold int64) *expr.Expr {
	return expr.NewCall(">", types.Bool.Type(), quotient, expr.NewConst(train.Int(types.Int8, threshold)))
}

func TestFilterMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input, threshold := drawStream(t, true), rapid.Int64Range(-50, 50).Draw(t, "threshold")
		spec := &graph.Filter{Predicate: quotientAbove(threshold), Keep: []int{textColumn, timeColumn, idColumn}}
		output := graph.Schema{Endless: true, Columns: pickColumns(input.schema.Columns, spec.Keep)}
		out := fork{recorder: newRecorder(t, output)}
		if rapid.Bool().Draw(t, "false port") {
			out.falsePort = newRecorder(t, output)
		}
		feed(t, newTwins(t, testNode(spec, output, input.schema), out, &eval.Env{}), []testStream{input}, func(seen []testStream) {
			want, failed := map[bool][][]train.Value{}, 0
			for _, r := range seen[0].rows {
				if q, ok := naiveQuotient(r); !ok {
					failed++
				} else if passes := q.Int > threshold; !q.Null {
					want[passes] = append(want[passes], []train.Value{r.values[textColumn], r.values[timeColumn], r.values[idColumn]})
				}
			}
			for passes, port := range map[bool]*recorder{true: out.recorder, false: out.falsePort} {
				if port != nil {
					port.expectOrderedRows(want[passes])
					port.expectPassedOn(1, seen[0])
				}
			}
			out.expectDivisionsByZero(failed)
		})
	})
}

func steadyFilter(tb testing.TB) (push func()) {
	spec := &graph.Filter{Predicate: quotientAbove(train.TargetRows / 4), Keep: []int{idColumn, timeColumn, textColumn}}
	return steadyPush(tb, spec, pickColumns(streamSchema(true).Columns, spec.Keep))
}

func TestFilterDoesNotAllocate(t *testing.T) { expectNoAllocation(t, steadyFilter(t)) }

func BenchmarkFilter(b *testing.B) { benchmarkPush(b, steadyFilter(b)) }
