package sqlfront

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"aurora-sql/internal/base/sqlerr"
)

// Each chain is start, then open n times, then middle, then close n times.
var chains = []struct{ start, open, middle, close string }{
	{"SELECT 1", "+1", "", ""},
	{"SELECT 1", "::int", "", ""},
	{"SELECT 1", "+-", "1", ""},
	{"SELECT ", "NOT ", "x", ""},
	{"SELECT x", " IS NULL", "", ""},
	{"SELECT x", " BETWEEN 1 AND 2 IS NULL", "", ""},
	{"SELECT t.or", " + t.or", "", ""},
	{"SELECT 1", " + CASE WHEN a OR b THEN 1 END", "", ""},
	{"SELECT 1", " + f(1, 2)", "", ""},
	{"SELECT E'a'\n'\\''", " || 'a'", "", ""},
	{"SELECT 1, 2", " UNION SELECT 1, 2", "", ""},
	{"SELECT 1 FROM a", " JOIN a ON a OR b", "", ""},
	{"SELECT 1 FROM a", " ASOF JOIN a ON a OR b", "", ""},
	{"SELECT 1 FROM a", " JOIN a", "", " ON a OR b WITHIN 1"},
	{"SELECT ", "f(1, ", "1", ")"},
	{"SELECT ", "(SELECT ", "1", ")"},
	{"SELECT ARRAY", "[", "1", "]"},
	{"SELECT ", "CASE WHEN a THEN ", "1", " END"},
	{"", "WITH a AS (", "SELECT 1", ") SELECT 1"},
	{"", "SELECT 1 WINDOW XSECTION (UNTIL (", "SELECT 1", "))"},
}

func TestLongChainsAreRefused(t *testing.T) {
	for _, c := range chains {
		build := func(n int) string {
			return c.start + strings.Repeat(c.open, n) + c.middle + strings.Repeat(c.close, n)
		}
		if _, err := Parse(build(100)); err != nil {
			t.Errorf("100 of %q: %v", c.open, err)
		}
		if _, err := Parse(build(30_000)); !sqlerr.Is(err, sqlerr.StatementTooComplex) {
			t.Errorf("30,000 of %q: %v", c.open, err)
		}
	}
}

func TestDeepestChainIsParsed(t *testing.T) {
	parseOne(t, "SELECT 1"+strings.Repeat("+1", maxDepth-1))
}

func TestChainsOnBothSidesOfShallowAreParsed(t *testing.T) {
	for _, c := range chains {
		for n := 1; n < 400; n += 1 + n/shallowDepth*n {
			parseOne(t, c.start+strings.Repeat(c.open, n)+c.middle+strings.Repeat(c.close, n))
		}
	}
}

func TestParserDoesNotDependOnTheStackOfItsEnvironment(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no shell")
	}
	child := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -s 128 && exec "$0" -test.run 'SidesOfShallow|DeepestChain'`, os.Args[0])
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%.2000s", err, output)
	}
}

func TestJoinOrSetOperationIsOneLevel(t *testing.T) {
	const n = maxDepth - 20
	parseOne(t, "SELECT 1"+strings.Repeat(" UNION ALL SELECT v + 1 FROM s", n))
	parseOne(t, "SELECT 1 FROM s"+strings.Repeat(" LEFT JOIN t ON s.k = t.k", n))
}

func TestLongListsAreNotDeep(t *testing.T) {
	const n = maxDepth + 1
	parseOne(t, "SELECT x IN (1"+strings.Repeat(", -1", n)+")"+strings.Repeat(" OR x = 1", n))
}

func TestTokensAreBounded(t *testing.T) {
	if _, err := Parse("SELECT 1" + strings.Repeat(",1", maxTokens/2)); !sqlerr.Is(err, sqlerr.ProgramLimitExceeded) {
		t.Errorf("got %v", err)
	}
}
