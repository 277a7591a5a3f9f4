package drawing_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"aurora-sql/internal/editor/drawing"
)

// variants has, for each box of a network, the forms that an edit may give it.
var variants = [][]string{
	{`input s`, `input s {"fields":[{"name":"ts","type":"timestamptz"},{"name":"v","type":"bigint"}]}`},
	{`output early <- s`, `restream early <- s`},
	{`map m <- s {"keep":true}`, `map m <- s {"columns":[{"expression":"v::text","name":"v"}]}`, `aggregate m <- s {"keys":["v"]}`, `tumble m <- s {"keys":["v"],"size":"1 s"}`},
	{`filter f <- m {"predicate":"v > 0"}`, `filter f <- m@point {"predicate":"v > 0"}`, `filter f <- m {"predicate":"v IN (SELECT v FROM seen)"}`},
	{`output seen <- m {"as":"view"}`, `output seen <- m`},
	{`input indirect`},
	{`superbox use <- f {"sheet":"outer"}`, `superbox use <- indirect {"sheet":"outer"}`},
	{`topn top <- use {"limit":"1"}`, `restream top <- use`},
	{`output o <- top`, `output o <- top {"as":"query"}`, `output o <- top {"as":"stream"}`},
	{"sheet outer\ninlet i\nsuperbox nested <- i {\"sheet\":\"inner\"}\noutlet out <- nested\nsheet inner"},
	{`inlet i`, `inlet i {"fields":[{"name":"v","type":"int"}]}`},
	{`map w <- i {"keep":true}`, `map w <- i {"columns":[{"expression":"v + 0.5","name":"half"}]}`, `map w <- i {"columns":[{"expression":"length(v)"}]}`},
	{`outlet out <- w`},
}

// Whatever has been checked before, by whichever role and under whichever catalog, a report is the same.
func TestMemoChangesNoReport(t *testing.T) {
	db, memo, random := openDatabase(t), &drawing.Memo{}, rand.New(rand.NewPCG(1, 0))
	owner := as(t, db, "aurora")
	check(t, define(t, owner, "CREATE ROLE ann; CREATE STREAM s (ts timestamptz, v int); CREATE VIEW indirect AS SELECT * FROM s"))
	lines := make([]string, len(variants))
	for i, forms := range variants {
		lines[i] = forms[0]
	}
	for i := range 400 {
		if i%100 == 99 {
			check(t, define(t, owner, []string{"GRANT SELECT ON s TO ann", "REVOKE SELECT ON s FROM ann"}[i/100%2]))
		}
		edited := random.IntN(len(lines))
		lines[edited] = variants[edited][random.IntN(len(variants[edited]))]
		env, d := as(t, db, []string{"ann", "aurora", "aurora"}[random.IntN(3)]), parseDrawing(t, strings.Join(lines, "\n"))
		want := encode(drawing.Check(env, d))
		env.Memo = memo
		if got := encode(drawing.Check(env, d)); got != want {
			t.Fatalf("edit %d:\n%s\ngot:\n%s\nwant:\n%s", i, listed(d), got, want)
		}
	}
}

func TestMemoSparesWhatAnEditLeavesAlone(t *testing.T) {
	env, d := as(t, openDatabase(t), "aurora"), chains(t, 200, 10)
	edits := 0
	allocations := func() float64 {
		return testing.AllocsPerRun(1, func() {
			edits++
			d.Sheets[0].Boxes[5].Modifier.Predicate = fmt.Sprint("v < ", edits)
			drawing.Check(env, d)
		})
	}
	without := allocations()
	env.Memo = &drawing.Memo{}
	if with := allocations(); with > without/3 {
		t.Errorf("a check makes %.0f allocations with a memo, and %.0f without", with, without)
	}
}
