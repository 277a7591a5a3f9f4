// Package boxes makes the operator for each box of a query graph.
//
// Package operator has the contract that all operators keep. They are in a package for each family:
//
//	rowwise    Filter, Map, Union, Restream, Values, Series, Sample and Lock, which hold no rows
//	aggregate  GROUP BY without a window
//	windowed   GROUP BY with a window, and the labelling of rows with their windows
//	over       window functions
//	rank       ORDER BY, LIMIT and top-N
//	join       hash joins, ASOF JOIN and RESAMPLE JOIN
//	timed      boxes whose output changes with the clock
//	changes    boxes that reshape a stream of insertions and retractions
//	loop       WITH RECURSIVE
//
// Package parallel runs one of them on several cores.
package boxes

import (
	"fmt"
	"reflect"

	"aurora-sql/boxes/aggregate"
	"aurora-sql/boxes/changes"
	"aurora-sql/boxes/join"
	"aurora-sql/boxes/loop"
	"aurora-sql/boxes/operator"
	"aurora-sql/boxes/over"
	"aurora-sql/boxes/rank"
	"aurora-sql/boxes/rowwise"
	"aurora-sql/boxes/timed"
	"aurora-sql/boxes/windowed"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
)

// New makes the operator for a box of the graph. Scans and the Output have none: they are where the
// engine connects the graph to the world.
func New(node *graph.Box, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	return operators.build(node, out, env)
}

// registry has a builder for each type of spec.
type registry map[reflect.Type]operator.Builder

var operators = newRegistry()

func newRegistry() registry {
	r := registry{}
	register[*graph.Filter](r, rowwise.NewFilter)
	register[*graph.Map](r, rowwise.NewMap)
	register[*graph.Union](r, rowwise.NewUnion)
	register[*graph.Restream](r, rowwise.NewRestream)
	register[*graph.Values](r, rowwise.NewValues)
	register[*graph.Series](r, rowwise.NewSeries)
	register[*graph.Sample](r, rowwise.NewSample)
	register[*graph.Lock](r, rowwise.NewLock)
	register[*graph.Aggregate](r, aggregate.New)
	register[*graph.TimeWindow](r, windowed.NewTimeWindow)
	register[*graph.RowWindow](r, windowed.NewRowWindow)
	register[*graph.Session](r, windowed.NewSession)
	register[*graph.Grid](r, windowed.NewGrid)
	register[*graph.XSection](r, windowed.NewXSection)
	register[*graph.Label](r, windowed.NewLabel)
	register[*graph.Over](r, over.New)
	register[*graph.Sort](r, rank.NewSort)
	register[*graph.Limit](r, rank.NewLimit)
	register[*graph.TopN](r, rank.NewTopN)
	register[*graph.Join](r, join.New)
	register[*graph.AsOfJoin](r, join.NewAsOf)
	register[*graph.ResampleJoin](r, join.NewResample)
	register[*graph.Clock](r, timed.NewClock)
	register[*graph.Expire](r, timed.NewExpire)
	register[*graph.Net](r, changes.NewNet)
	register[*graph.Transient](r, changes.NewTransient)
	register[*graph.Loop](r, loop.Using(r.build))
	return r
}

func register[S graph.Spec](r registry, construct operator.Constructor[S]) {
	r[reflect.TypeFor[S]()] = func(node *graph.Box, out operator.Outlet, env *eval.Env) (operator.Box, error) {
		return construct(node, node.Spec.(S), out, env)
	}
}

func (r registry) build(node *graph.Box, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	build, ok := r[reflect.TypeOf(node.Spec)]
	if !ok {
		return nil, fmt.Errorf("no operator for a %s box", node.Spec.Kind())
	}
	box, err := build(node, out, env)
	if _, isWaiter := box.(operator.Waiter); err == nil && !isWaiter && waitsOnStream(node) {
		// Nothing would ever wake the box, and its results would be withheld.
		return nil, fmt.Errorf("the operator of a %s box does not say which watermark it waits for", node.Spec.Kind())
	}
	return box, err
}

// waitsOnStream reports whether a box holds its results until a watermark comes. One that retracts sends them at once.
func waitsOnStream(node *graph.Box) bool {
	if node.Schema.Retracts {
		return false
	}
	for port, column := range node.Spec.WaitsOn() {
		if input := node.Input(port); column != graph.None && input.Endless && input.Columns[column].IsTime {
			return true
		}
	}
	return false
}
