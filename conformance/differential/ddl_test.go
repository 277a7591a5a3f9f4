package differential

import (
	"flag"
	"slices"
	"testing"
	"time"

	"aurora-sql/conformance/differential/script"
)

var (
	scriptCount = flag.Int("scripts", 6, "how many scripts of DDL to test")
	scriptTime  = flag.Duration("for", 0, "begin no script of DDL after this long")
)

const stepsPerScript = 250

var closingSteps = []script.Step{{Kind: script.CatchUp}, {Kind: script.Define, SQL: "COMMIT", AnyRow: true}, {Kind: script.Audit}}

// tally counts what has been compared.
type tally struct{ statements, failed, reads, withRows, byIndex int }

func TestDDL(t *testing.T) {
	url := findPostgres(t)
	if url == "" {
		t.Skip("PostgreSQL is not installed")
	}
	postgres := scratchDatabase(t, url)
	var total tally
	failures, began, seed := map[string]int{}, time.Now(), *firstSeed
	for ; seed < *firstSeed+uint64(*scriptCount) && (*scriptTime == 0 || time.Since(began) < *scriptTime); seed++ {
		generator := script.New(seed)
		r := newReplay(t, postgres, generator.Settings, &total)
		fault := r.play(func(yield func(script.Step) bool) {
			for range stepsPerScript {
				if !yield(generator.Next(r.catalog(), r.session())) {
					return
				}
			}
			slices.Values(closingSteps)(yield)
		})
		if fault == nil {
			continue
		}
		if failures[headline(fault)]++; failures[headline(fault)] <= *perSymptom {
			t.Errorf("-seed %d: %s", seed, shrinkScript(r, fault, *shrinkTime))
		} else {
			t.Errorf("-seed %d: %s", seed, headline(fault))
		}
	}
	t.Logf("compared %d statements of %d scripts, of which %d rightly failed; of %d reads, %d had rows and %d used an index",
		total.statements, seed-*firstSeed, total.failed, total.reads, total.withRows, total.byIndex)
	if total.failed > total.statements/3 || total.withRows < total.reads/3 || total.byIndex < total.reads/3 {
		t.Error("too few statements succeeded, had rows or used an index for the test to mean much")
	}
}
