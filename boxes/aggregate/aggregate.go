// Package aggregate has the operators of GROUP BY without a window: one that sends its groups when its input
// ends, and one that keeps them current. The aggregate functions themselves are in internal/function/aggregate.
package aggregate

import (
	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// finite is the Aggregate box over an input that ends. It frees no group before the end, so a key's id is also the
// number of its slot of aggregates.
type finite struct {
	keys        []int
	groups      *keys.Table
	set         *aggregate.Set
	results     *emit.Results
	rows, slots []int32
}

// New makes the operator for an Aggregate box.
func New(node *graph.Box, spec *graph.Aggregate, out operator.Outlet, _ *eval.Env) (operator.Box, error) {
	input := node.Input(0)
	if input.Endless || input.Retracts {
		return newIncremental(node, spec, out)
	}
	set, err := aggregate.New(spec.Calls, input.Types())
	if err != nil {
		return nil, err
	}
	if set.NeverMerge(); len(spec.Keys) == 0 {
		set.Alloc()
	}
	groups := keys.NewTable(lists.Pick(input.Types(), spec.Keys))
	return &finite{keys: spec.Keys, groups: groups, set: set, results: emit.NewResults(node.Schema, out)}, nil
}

func (g *finite) Push(_ int, t *train.Train) error {
	if len(g.keys) == 0 {
		g.slots = append(g.slots[:0], make([]int32, t.Len)...)
	} else {
		g.slots = g.groups.Insert(g.slots[:0], t, g.keys)
	}
	for g.set.Len() < g.groups.Len() {
		g.set.Alloc()
	}
	g.rows = lists.AppendUpTo(g.rows[:0], t.Len)
	g.set.Add(t, g.rows, g.slots)
	return nil
}

func (g *finite) End(int) error {
	for slot := 0; slot < g.set.Len(); {
		g.slots = g.slots[:0]
		for end := min(g.set.Len(), slot+g.results.Room()); slot < end; slot++ {
			g.slots = append(g.slots, int32(slot))
		}
		g.groups.AppendKeys(g.results.Rows.Columns, g.slots)
		if err := g.results.Complete(g.set, g.slots, nil); err != nil {
			return err
		}
	}
	return g.results.Flush()
}

func (g *finite) Archive(a *state.Archive) {
	g.groups.Archive(a)
	g.set.Archive(a)
}

func (g *finite) StateBytes() int { return g.groups.Bytes() + g.set.Bytes() }
