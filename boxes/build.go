package boxes

import (
	"fmt"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
)

// New makes the operator that a box of the graph describes. Scans and the Output have none: they
// are where the engine connects the graph to the world.
func New(node *graph.Box, out Outlet, env *eval.Env) (Box, error) {
	switch spec := node.Spec.(type) {
	case *graph.Values:
		return newValues(node, spec, out, env), nil
	case *graph.Series:
		return newSeries(node, spec, out, env)
	case *graph.Loop:
		return newLoop(node, spec, out, env), nil
	case *graph.Filter:
		return newFilter(node, spec, out, env)
	case *graph.Sample:
		return newSample(node, spec, out, env), nil
	case *graph.Map:
		return newMap(spec, out, env)
	case *graph.Union:
		return newUnion(node, out), nil
	case *graph.Restream:
		return restream{out: out}, nil
	case *graph.Aggregate:
		return newAggregate(node, spec, out)
	case *graph.Label:
		return newLabel(node, spec, out)
	case graph.Windowed:
		if spec.Common().Early {
			return newEarly(node, spec, out, env)
		}
		return newWindowBox(node, spec, out, env)
	case *graph.Join:
		return newJoin(node, spec, out, env)
	case *graph.AsOfJoin:
		return newAsOfJoin(node, spec, out, env)
	case *graph.ResampleJoin:
		return newResampleJoin(node, spec, out, env)
	case *graph.Sort:
		return newSort(node, spec, out)
	case *graph.Limit:
		return newLimit(node, spec, out)
	case *graph.TopN:
		return newTopN(node, spec, out), nil
	case *graph.Net:
		return newNet(node, out), nil
	case *graph.Transient:
		return newTransient(node, spec, out), nil
	case *graph.Clock:
		return newClock(node, spec, out, env)
	case *graph.Expire:
		return newExpire(node, spec, out, env), nil
	case *graph.Over:
		return newOver(node, spec, out, env)
	}
	return nil, fmt.Errorf("no operator for a %s box", node.Spec.Kind())
}
