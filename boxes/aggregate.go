package boxes

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// grouper is the Aggregate box over an input that ends. It frees nothing before the end, so a key's id is also its slot.
type grouper struct {
	keys        []int
	groups      *keys.Table
	set         *aggregate.Set
	results     *resultSender
	rows, slots []int32
}

func newAggregate(node *graph.Box, spec *graph.Aggregate, out Outlet) (Box, error) {
	input := node.Input(0)
	if input.Endless || input.Retracts {
		return newRegrouper(node, spec, out)
	}
	set, err := aggregate.New(spec.Calls, input.Types())
	if err != nil {
		return nil, err
	}
	if set.NeverMerge(); len(spec.Keys) == 0 {
		set.Alloc()
	}
	groups := keys.NewTable(columnTypes(input, spec.Keys))
	return &grouper{keys: spec.Keys, groups: groups, set: set, results: newResultSender(node.Schema, out)}, nil
}

func (g *grouper) Push(_ int, t *train.Train) error {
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

func (g *grouper) End(int) error {
	for slot := 0; slot < g.set.Len(); {
		g.slots = g.slots[:0]
		for end := min(g.set.Len(), slot+g.results.room()); slot < end; slot++ {
			g.slots = append(g.slots, int32(slot))
		}
		g.groups.AppendKeys(g.results.rows.Columns, g.slots)
		if err := g.results.complete(g.set, g.slots, nil); err != nil {
			return err
		}
	}
	return g.results.flush()
}

func (g *grouper) Archive(a *state.Archive) {
	g.groups.Archive(a)
	g.set.Archive(a)
}

func (g *grouper) StateBytes() int { return g.groups.Bytes() + g.set.Bytes() }
