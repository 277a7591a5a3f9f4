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
