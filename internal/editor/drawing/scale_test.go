package drawing_test

import (
	"fmt"
	"strings"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/drawing"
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

// TestWorkEndsAtAnyPoint stops each service at each of the times that it asks to go on.
func TestWorkEndsAtAnyPoint(t *testing.T) {
	const script = `CREATE STREAM s (ts timestamptz, v int);
		CREATE SUPERBOX big (i STREAM (ts timestamptz, v int)) AS SELECT * FROM i WHERE v > 1;
		CREATE STREAM point AS SELECT * FROM big(s) UNION ALL SELECT ts, 0 FROM s;
		CREATE MATERIALIZED VIEW total AS SELECT sum(v) FROM point;
		CREATE SINK back FROM point INTO STREAM s`
	env := as(t, openDatabase(t), "aurora")
	d, err := drawing.Open(env, script)
	check(t, err)
	stop := sqlerr.New(sqlerr.QueryCanceled, "stopped")
	for name, service := range map[string]func() error{
		"open": func() error { _, err := drawing.Open(env, script); return err },
		"plan": func() error { _, err := drawing.Plan(env, d); return err },
	} {
		for allowed := 0; ; allowed++ {
			asked := 0
			env.Allow = func(int64) error {
				if asked++; asked > allowed {
					return stop
				}
				return nil
			}
			err := service()
			if asked <= allowed {
				check(t, err)
				break
			}
			if err == nil || err.Error() != stop.Error() {
				t.Fatalf("%s, stopped after %d steps: got %v", name, allowed, err)
			}
		}
	}
}

// BenchmarkCheckAfterEdit changes one box of 10,000 each time.
func BenchmarkCheckAfterEdit(b *testing.B) {
	env, d := as(b, openDatabase(b), "aurora"), chains(b, 10_000, 10)
	env.Memo = &drawing.Memo{}
	drawing.Check(env, d)
	for i := 0; b.Loop(); i++ {
		d.Sheets[0].Boxes[5005].Modifier.Predicate = fmt.Sprint("v < ", i)
		if report := drawing.Check(env, d); len(report.Errors) > 0 {
			b.Fatal(report.Errors[0])
		}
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
