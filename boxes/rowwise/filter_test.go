package rowwise

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// fork is an Outlet that records each of a Filter's ports apart.
type fork struct {
	*boxtest.Recorder                   // the true port, and the rejects
	falsePort         *boxtest.Recorder // nil if it feeds nothing
}

func (f fork) Connected(port int) bool { return port == graph.TruePort || f.falsePort != nil }

func (f fork) Send(port int, t *train.Train) error {
	if port == graph.FalsePort {
		return f.falsePort.Send(port, t)
	}
	return f.Recorder.Send(port, t)
}

func quotientAbove(threshold int64) *expr.Expr {
	return expr.NewCall(">", types.Bool.Type(), quotient, expr.NewConst(train.Int(types.Int8, threshold)))
}

func TestFilterMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input, threshold := boxtest.DrawStream(t, true), rapid.Int64Range(-50, 50).Draw(t, "threshold")
		spec := &graph.Filter{Predicate: quotientAbove(threshold), Keep: []int{boxtest.TextColumn, boxtest.TimeColumn, boxtest.IDColumn}}
		output := graph.Schema{Endless: true, Columns: lists.Pick(input.Schema.Columns, spec.Keep)}
		out := fork{Recorder: boxtest.NewRecorder(t, output)}
		if rapid.Bool().Draw(t, "false port") {
			out.falsePort = boxtest.NewRecorder(t, output)
		}
		boxtest.Drive(t, boxtest.NewTwins(t, NewFilter, boxtest.Node(spec, output, input.Schema), out, &eval.Env{}), []boxtest.Stream{input}, func(seen []boxtest.Stream) {
			want, failed := map[bool][][]train.Value{}, 0
			for _, r := range seen[0].Rows {
				if q, ok := naiveQuotient(r); !ok {
					failed++
				} else if passes := q.Int > threshold; !q.Null {
					want[passes] = append(want[passes], []train.Value{r.Values[boxtest.TextColumn], r.Values[boxtest.TimeColumn], r.Values[boxtest.IDColumn]})
				}
			}
			for passes, port := range map[bool]*boxtest.Recorder{true: out.Recorder, false: out.falsePort} {
				if port != nil {
					port.ExpectOrderedRows(want[passes])
					port.ExpectPassedOn(1, seen[0])
				}
			}
			expectDivisionsByZero(t, out.Recorder, failed)
		})
	})
}

func steadyFilter(tb testing.TB) (push func()) {
	spec := &graph.Filter{Predicate: quotientAbove(train.TargetRows / 4), Keep: []int{boxtest.IDColumn, boxtest.TimeColumn, boxtest.TextColumn}}
	return steadyPush(tb, NewFilter, spec, lists.Pick(boxtest.StreamSchema(true).Columns, spec.Keep))
}

func TestFilterDoesNotAllocate(t *testing.T) { expectNoAllocation(t, steadyFilter(t)) }

func BenchmarkFilter(b *testing.B) { boxtest.MeasureRows(b, train.TargetRows, steadyFilter(b)) }
