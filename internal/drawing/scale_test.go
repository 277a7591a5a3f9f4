package drawing_test

import (
	"fmt"
	"strings"
	"testing"

	"aurora-sql/internal/drawing"
)

// chains draws so many boxes, as chains of filters and maps that each end in an output.
func chains(t testing.TB, boxes, length int) *drawing.Drawing {
	lines := []string{`input s {"fields":[{"name":"ts","type":"timestamptz"},{"name":"v","type":"int"}]}`}
	for i := range boxes {
		from := fmt.Sprint("b", i-1)
		if i%length == 0 {
			from = "s"
		}
		switch {
		case i%length == length-1:
			lines = append(lines, fmt.Sprintf(`output b%d <- %s`, i, from))
		case i%2 == 0:
			lines = append(lines, fmt.Sprintf(`filter b%d <- %s {"predicate":"v > %d"}`, i, from, i))
		default:
			lines = append(lines, fmt.Sprintf(`map b%d <- %s {"columns":[{"expression":"ts"},{"expression":"v + %d","name":"v"}]}`, i, from, i))
		}
	}
	return parseDrawing(t, strings.Join(lines, "\n"))
}

func TestLongChainIsOneStatement(t *testing.T) {
	statements, err := drawing.Plan(as(t, openDatabase(t), "aurora"), chains(t, 1000, 1000))
	check(t, err)
	if len(statements) != 2 || strings.Count(statements[1].SQL, " AS (") != 999 {
		t.Errorf("got %d statements, want the input's and one with a WITH query for each box", len(statements))
	}
}

func BenchmarkCheck(b *testing.B) {
	env := as(b, openDatabase(b), "aurora")
	for _, size := range [][2]int{{100, 10}, {1000, 10}, {10_000, 10}, {2000, 2000}} {
		d := chains(b, size[0], size[1])
		b.Run(fmt.Sprintf("boxes=%d/chain=%d", size[0], size[1]), func(b *testing.B) {
			for b.Loop() {
				if report := drawing.Check(env, d); len(report.Errors) > 0 {
					b.Fatal(report.Errors[0])
				}
			}
		})
	}
}
