package boxes

import (
	"reflect"
	"slices"
	"testing"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/boxes/rowwise"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
)

// The engine runs the scans and the Output, and a loop its own inputs. A Shed only shows where the engine drops rows.
var withoutOperator = []graph.Spec{&graph.Scan{}, &graph.System{}, &graph.Shed{}, &graph.Output{}, &graph.LoopInput{}}

func TestEveryKindOfBoxHasAnOperator(t *testing.T) {
	exempt := lists.Map(withoutOperator, func(spec graph.Spec) reflect.Type { return reflect.TypeOf(spec) })
	for _, spec := range graph.Specs() {
		kind := reflect.TypeOf(spec)
		if got, want := operators[kind] != nil, !slices.Contains(exempt, kind); got != want {
			t.Errorf("%v has an operator: %t, want %t", kind, got, want)
		}
	}
}

func TestAKindWithoutAnOperatorIsAnError(t *testing.T) {
	_, err := New(&graph.Box{Spec: &graph.Scan{}}, &boxtest.Discard{}, &eval.Env{})
	if err == nil || err.Error() != "no operator for a Scan box" {
		t.Errorf("got %v", err)
	}
}

func TestAnOperatorThatWaitsMustSayForWhat(t *testing.T) {
	forgetful := registry{}
	register(forgetful, func(node *graph.Box, _ *graph.Sort, out operator.Outlet, env *eval.Env) (operator.Box, error) {
		return rowwise.NewRestream(node, &graph.Restream{}, out, env)
	})
	stream := graph.Schema{Columns: []graph.Column{{IsTime: true}}, Endless: true}
	sort := &graph.Box{Spec: &graph.Sort{Timed: true, Keys: []graph.SortKey{{}}}, Inputs: []graph.Port{{Box: &graph.Box{Schema: stream}}}, Schema: stream}
	_, err := forgetful.build(sort, &boxtest.Discard{}, &eval.Env{})
	if err == nil || err.Error() != "the operator of a WSort box does not say which watermark it waits for" {
		t.Errorf("got %v", err)
	}
}
