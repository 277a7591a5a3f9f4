package temporal

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

const halfHour = 30 * datetime.Minute

// The comparison is ts < now() + step. The rows, the steps and the changes of the clocks are all on half hours,
// so the naive forecast need only look at those and just after them.
func TestAForecastFindsTheFirstChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone, _ := datetime.LoadZone(rapid.SampledFrom([]string{"UTC", "Europe/Berlin", "Australia/Lord_Howe"}).Draw(t, "zone"))
		start := datetime.FromTime(time.Date(2030, rapid.SampledFrom([]time.Month{3, 10}).Draw(t, "month"), 26, 0, 0, 0, 0, time.UTC))
		halfHours := rapid.Map(rapid.Int64Range(0, 6*48), func(n int64) int64 { return start + n*halfHour })
		env := &eval.Env{Zone: zone, Now: halfHours.Draw(t, "now") + 1}
		step := rapid.SampledFrom([]datetime.Interval{{Micros: halfHour}, {Days: -1}, {Days: 2}, {Months: -1}, {Months: 1}}).Draw(t, "step")
		moved := func(instant int64) int64 {
			sum, _ := datetime.Add(instant, step, zone)
			return sum
		}
		instant := types.Timestamptz.Type()
		sum := expr.NewCall("+", instant, Now(), expr.NewConst(train.Value{Type: types.Interval.Type(), Interval: step}))
		forecast, err := NewForecast(compare(expr.NewColumn(0, instant), "<", sum), env)
		if err != nil {
			t.Fatal(err)
		}
		rows := train.New([]types.Type{instant})
		var changes []int64
		for _, near := range rapid.SliceOfN(halfHours, 1, 5).Draw(t, "rows") {
			rows.AppendValues(train.Int(types.Timestamptz, moved(near)))
			changes = append(changes, Never)
		}
		forecast.Lower(changes, rows)
		for i, ts := range rows.Columns[0].Ints {
			want, holds := Never, ts < moved(env.Now)
			for at := env.Now - 1 + halfHour; at < start+12*datetime.Day && want == Never; at += halfHour {
				if ts < moved(at) != holds {
					want = at
				} else if ts < moved(at+1) != holds {
					want = at + 1
				}
			}
			if changes[i] > want || changes[i] < want && step.Months == 0 || want == Never && holds && ts < moved(env.Now)-2*datetime.Day && changes[i] != Never {
				t.Fatalf("%s changes at %s, want %s", datetime.ToTime(ts), datetime.ToTime(changes[i]), datetime.ToTime(want))
			}
		}
	})
}
