// Package boxtest is the harness with which the operators are tested against naive recomputation.
//
// A test draws an input: a Stream of disorderly rows with watermarks, or a Changelog of insertions and
// retractions. Drive pushes it into the operator in trains of any size, and after each train the test compares
// what a Recorder or View has received with a result computed from the whole history. The operator runs as Twins,
// so every such test also checks that it can be saved and restored between any two trains.
package boxtest

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
)

// Fataler is a *testing.T or a *rapid.T.
type Fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

// NoError fails the test if there is an error.
func NoError(t Fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Build makes the operator for a node, with an empty environment.
func Build[S graph.Spec](t Fataler, construct operator.Constructor[S], node *graph.Box, out operator.Outlet) operator.Box {
	t.Helper()
	box, err := construct(node, node.Spec.(S), out, &eval.Env{})
	NoError(t, err)
	return box
}
