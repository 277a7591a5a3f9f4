package explain

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// samplePlan reads both ports of one Filter, whose constant has characters that each form must escape.
func samplePlan() Plan {
	schema := graph.Schema{Columns: []graph.Column{{Name: "note", Type: types.Text.Type()}}, Endless: true}
	box := func(spec graph.Spec, inputs ...graph.Port) *graph.Box {
		return &graph.Box{Spec: spec, Inputs: inputs, Schema: schema}
	}
	test := expr.NewCall("<", types.Bool.Type(), expr.NewColumn(0, types.Text.Type()), expr.NewConst(train.Text("\"&\n")))
	scan := box(&graph.Scan{Name: "s", Columns: []int{0}})
	filter := box(&graph.Filter{Predicate: test, Keep: []int{0}}, graph.Port{Box: scan})
	union := box(&graph.Union{}, graph.Port{Box: filter}, graph.Port{Box: filter, Index: graph.FalsePort})
	return Plan{Graph: graph.New(box(&graph.Output{Time: graph.None}, graph.Port{Box: union}))}
}

func expectText(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTextWritesASharedBoxOnce(t *testing.T) {
	expectText(t, strings.Join(samplePlan().Text(), "\n"), `
Continuous: it never ends
Output #3: note
<- Union #2
   <- Filter #1: note < '"&\n'
      <- Scan #0: s (note)
   <- Filter #1 (false port), as above`)
}

func TestTextShowsMetersExceptInsideASecurityBarrier(t *testing.T) {
	plan := samplePlan()
	plan.Meters = []graph.Meter{{Withheld: true}, {}, {}, {RowsIn: 4, RowsOut: 1, Nanos: 8000, StateBytes: 16}}
	lines := plan.Text()
	expectText(t, lines[1], "Output #3: note (rows in=4 out=1, time=8µs, state=16 bytes, cost=2µs a row, selectivity=0.25)")
	expectText(t, strings.TrimSpace(lines[4]), "<- Scan #0: s (note) (behind a security barrier)")
}

func TestJSONHasEveryBoxAndArc(t *testing.T) {
	const want = `{"continuous": true, "ends": false,
		"boxes": [
			{"id": 0, "kind": "Scan", "modifier": "s (note)", "columns": [{"name": "note", "type": "text"}]},
			{"id": 1, "kind": "Filter", "modifier": "note < '\"&\n'", "columns": [{"name": "note", "type": "text"}]},
			{"id": 2, "kind": "Union", "modifier": "", "columns": [{"name": "note", "type": "text"}]},
			{"id": 3, "kind": "Output", "modifier": "note", "columns": [{"name": "note", "type": "text"}]}],
		"arcs": [
			{"from_box": 0, "from_port": 0, "to_box": 1, "to_port": 0},
			{"from_box": 1, "from_port": 0, "to_box": 2, "to_port": 0},
			{"from_box": 1, "from_port": 1, "to_box": 2, "to_port": 1},
			{"from_box": 2, "from_port": 0, "to_box": 3, "to_port": 0}]}`
	got, err := samplePlan().JSON()
	if err != nil {
		t.Fatal(err)
	}
	decode := func(text string) (document any) {
		if err := json.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		return document
	}
	if !reflect.DeepEqual(decode(got), decode(want)) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestDotEscapesItsLabels(t *testing.T) {
	expectText(t, samplePlan().Dot(), `
digraph query {
  label="Continuous: it never ends";
  rankdir=LR;
  node [shape=box];
  box0 [label="Scan\ns (note)"];
  box1 [label="Filter\nnote < '\"&amp;\\n'"];
  box2 [label="Union"];
  box3 [label="Output\nnote"];
  box0 -> box1;
  box1 -> box2;
  box1 -> box2 [label="false"];
  box2 -> box3;
}`)
}
