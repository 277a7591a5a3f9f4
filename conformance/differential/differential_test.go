package differential

import (
	"flag"
	"testing"
	"time"

	"aurora-sql/internal/base/tuning"
)

var (
	firstSeed  = flag.Uint64("seed", 1, "the seed of the first trial; each further trial takes the next")
	queryCount = flag.Int("queries", 300, "how many queries to test")
	shrinkTime = flag.Duration("shrink", 20*time.Second, "how long to spend shrinking each failure")
	onlyQuery  = flag.String("only", "", "test only the query of this name, in the first trial")
	perSymptom = flag.Int("reports", 1, "how many failures with the same symptom to shrink")
)

func TestAgainstPostgres(t *testing.T) {
	for name, mode := range map[string]tuning.Mode{"usual": tuning.WhenItPays, "on": tuning.Always, "off": tuning.Never} {
		t.Run(name, func(t *testing.T) { askingPostgres(t, *queryCount, setup{tuning: tuning.All(mode)}) })
	}
}

func askingPostgres(t *testing.T, count int, how setup) {
	url := findPostgres(t)
	if url == "" {
		t.Log("PostgreSQL is not installed, so the modes are held only to each other")
		runTrials(t, nil, count, how)
		return
	}
	o := &oracle{connection: connect(t, url)}
	defer o.close()
	runTrials(t, o, count, how)
}

func TestModesAgree(t *testing.T) { runTrials(t, nil, 2*queriesPerTrial, setup{}) }

func runTrials(t *testing.T, o *oracle, count int, how setup) {
	failures := map[string]int{}
	var tested, withRows, withOracle int
	for seed := *firstSeed; tested < count; seed++ {
		tr := randomTrial(seed)
		if tr.setup = how; *onlyQuery != "" {
			tr.watches, count = filtered(tr.watches, func(w watch) bool { return w.name == *onlyQuery }), 0
		}
		for _, w := range tr.run(t, o).watchers {
			tested++
			withOracle += min(len(w.answers), 1)
			withRows += min(w.compared, 1)
			if w.fault == nil {
				continue
			}
			if failures[symptom(w.fault)]++; failures[symptom(w.fault)] <= *perSymptom {
				t.Errorf("-seed %d, query %s: %s", seed, w.name, shrink(t, w, *shrinkTime))
			} else {
				t.Errorf("-seed %d, query %s: %s", seed, w.name, symptom(w.fault))
			}
		}
	}
	t.Logf("tested %d queries: %d were compared with PostgreSQL, and %d had rows to compare", tested, withOracle, withRows)
	if *onlyQuery == "" && withRows < tested/2 {
		t.Error("too few queries had rows for the test to mean much")
	}
}
