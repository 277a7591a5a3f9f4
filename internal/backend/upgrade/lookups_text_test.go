package upgrade

import "testing"

func TestEachFormOfJoinBecomesALookup(t *testing.T) {
	for from, want := range map[string]string{
		"s JOIN t USING (k)":          "s LOOKUP JOIN t USING (k)",
		"s LEFT OUTER JOIN t ON true": "s LOOKUP LEFT OUTER JOIN t ON true",
		"s CROSS  JOIN t u WHERE b":   "s LOOKUP JOIN t u ON true WHERE b",
		"s,t, f(1, 2) ORDER BY 1, 2":  "s LOOKUP JOIN t ON true LOOKUP JOIN f(1, 2) ON true ORDER BY 1, 2",
		"s FULL JOIN t ON true":       "s FULL JOIN t ON true",
	} {
		const head = "SELECT a, b FROM "
		if got := writeLookupJoins(head+from, func(string) bool { return true }); got != head+want {
			t.Errorf("got %q, want %q", got, head+want)
		}
	}
}
