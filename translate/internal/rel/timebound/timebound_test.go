package timebound_test

import (
	"fmt"
	"testing"

	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/rel/timebound"
)

func TestFind(t *testing.T) {
	for conditions, want := range map[string]string{
		"r.ts BETWEEN s.ts AND s.ts + '2 microseconds'":                "0..2, 0 left",
		"s.ts - r.ts < '5 microseconds' AND s.ts > r.ts AND s.k = r.k": "-4..-1, 1 left",
		"r.ts = s.ts":                                    "0..0, 1 left",             // an equality stays, as a key
		"r.ts > s.ts AND r.ts < s.ts":                    "0..0, 1 left",             // which is false
		"r.ts >= s.ts AND r.ts <= s.ts + '1 month'":      "0..2937600000000, 1 left", // 34 days, and the exact test
		"r.ts > s.ts":                                    "none",
		"r.w BETWEEN s.v AND s.v + 1":                    "none",
		"r.ts BETWEEN s.ts AND s.ts + v * interval '1s'": "none",
	} {
		f, got := fixture.New(t, fixture.Continuous), "none"
		if bound, rest := timebound.NewFinder(f.Report, f.Typer, f.Columns).Find(f.Scan("s"), f.Scan("r"), f.Conditions(conditions), nil); bound != nil {
			got = fmt.Sprintf("%d..%d, %d left", bound.Low, bound.High, len(rest))
		}
		f.Want(conditions, got, want)
	}
}
