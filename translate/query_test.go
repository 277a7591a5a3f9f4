package translate

import (
	"slices"
	"strings"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/fixture"
	"aurora-sql/translate/internal/mode"
	"aurora-sql/translate/internal/resolve"
)

func testEnv() *Env {
	names := fixture.Namespace()
	return &Env{Catalog: names.Catalog, SystemView: names.SystemView, Eval: &eval.Env{}}
}

func TestAQueryIsTranslatedOnlyForItsMode(t *testing.T) {
	for sql, want := range map[string]string{
		"TABLE t":                     "history: ends",
		"SELECT * FROM s WHERE v > 0": "live: continuous",
		"TABLE windows":               "live: continuous",
		"SELECT count(*) FROM s":      "history: ends, with a notice",
		// Only translation shows whether these columns have a watermark.
		"SELECT s.ts FROM s JOIN r USING (k) ORDER BY ts":     "live history: ends, with a notice",
		"SELECT * FROM s, (SELECT 1) AS q(ts) WHERE q.ts = 1": "history live: continuous",
	} {
		env, query := testEnv(), fixture.Query(t, sql)
		var passes []string
		result := inMode(mode.IsContinuous(env.namespace().Statement(query), resolve.Parsed{}), func(r reading) outcome {
			passes = append(passes, map[reading]string{live: "live", fromHistory: "history"}[r])
			each := newTranslation(env, r)
			return each.query(each.library.Statement(query))
		})
		if result.err != nil {
			t.Fatalf("%s: %v", sql, result.err)
		}
		got := strings.Join(passes, " ") + map[bool]string{true: ": ends", false: ": continuous"}[result.plan.Graph.Ends()]
		if result.plan.historyNotice != nil {
			got += ", with a notice"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}

func TestOnlyTheTranslationThatIsKeptInfersParameters(t *testing.T) {
	env := testEnv()
	env.Params = Describing(nil)
	if _, err := Query(fixture.Query(t, "SELECT $1, v + $1 FROM s"), env); !sqlerr.Is(err, sqlerr.AmbiguousParameter) {
		t.Errorf("got %v", err)
	}
	env.Params = Describing(nil)
	_, err := Query(fixture.Query(t, "SELECT v + $1 FROM s"), env)
	if inferred, _ := env.Params.Types(); err != nil || !slices.Equal(inferred, []types.Type{types.Int4.Type()}) {
		t.Errorf("got %v, %v", inferred, err)
	}
}
