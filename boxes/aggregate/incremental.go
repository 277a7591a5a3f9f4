package aggregate

import (
	"slices"

	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// incremental is the Aggregate box over an input that is endless or retracts. It keeps each group's row current. A
// key's id is also the number of its slot of aggregates.
//
// It keeps no copy of what it has sent. Just before a group first changes in a commit, it computes that group's row
// once more, and that is the row to retract.
type incremental struct {
	out    emit.Buffer
	keys   []int
	groups *keys.Table
	calls  *aggregate.Running
	sizes  []int64 // by slot: its number of rows
	// spelledKeys lists the keys whose equal values can be written differently, as 1.0 and 1.00 are. The row that
	// began a group may be retracted while another remains, so each such key is computed by a hidden call of min,
	// placed before the query's own calls.
	spelledKeys []int

	isChanged train.Bitmap
	changed   []changedGroup
	before    *train.Train // the old rows of the changed groups
	// failed has, by row of before, the cause for each old row that failed and so was never sent.
	failed emit.Failures

	after                 *train.Train // scratch
	keyColumns, results   []*train.Vector
	all, slots, toCompute []int32
	oldRows, newRows      []int32
	hashes                []uint64
}

type changedGroup struct {
	slot int32
	old  int32 // its row in before, or graph.None
}

func newIncremental(node *graph.Box, spec *graph.Aggregate, out operator.Outlet) (operator.Box, error) {
	input := node.Input(0)
	keyTypes := lists.Pick(input.Types(), spec.Keys)
	g := &incremental{
		out: emit.NewBuffer(node.Schema, out), keys: spec.Keys, groups: keys.NewTable(keyTypes),
		before: train.New(node.Schema.Types()), after: train.New(node.Schema.Types()),
		keyColumns: train.New(keyTypes).Columns,
	}
	var calls []graph.AggregateCall
	for i, keyType := range keyTypes {
		if input.Retracts && keyType.HasSpellings() {
			g.spelledKeys = append(g.spelledKeys, i)
			calls = append(calls, graph.AggregateCall{Name: "min", Args: spec.Keys[i : i+1], Type: keyType, Filter: graph.None})
		}
	}
	var err error
	if g.calls, err = aggregate.NewRunning(append(calls, spec.Calls...), input.Types(), input.Retracts); err != nil {
		return nil, err
	}
	if len(spec.Keys) == 0 {
		g.extend(1)
		g.isChanged.Add(0)
		g.changed = append(g.changed, changedGroup{0, graph.None})
	}
	return g, nil
}

func (g *incremental) extend(slots int) {
	g.calls.Extend(slots)
	g.sizes = append(g.sizes, make([]int64, max(slots-len(g.sizes), 0))...)
}

func (g *incremental) exists(slot int32) bool { return g.sizes[slot] > 0 || len(g.keys) == 0 }

func (g *incremental) Push(_ int, t *train.Train) error {
	g.all = lists.AppendUpTo(g.all[:0], t.Len)
	g.hashes = keys.Hash(g.hashes[:0], t, g.keys, g.all)
	g.PushRows(t, g.all, g.hashes)
	return nil
}

// PushRows implements operator.Keyed.
func (g *incremental) PushRows(t *train.Train, rows []int32, hashes []uint64) {
	if len(g.keys) == 0 {
		g.slots = append(g.slots[:0], make([]int32, len(rows))...)
	} else {
		g.slots = g.groups.InsertHashed(g.slots[:0], t, g.keys, rows, hashes)
		g.extend(g.groups.Span())
	}
	g.toCompute = g.toCompute[:0]
	for i, slot := range g.slots {
		if !g.isChanged.Has(int(slot)) {
			g.noteChange(slot)
		}
		g.sizes[slot] += int64(t.Diff(int(rows[i])))
	}
	g.keepOldRows()
	g.calls.Add(t, rows, g.slots)
}

func (g *incremental) noteChange(slot int32) {
	group := changedGroup{slot, graph.None}
	if g.exists(slot) {
		group.old, g.toCompute = int32(g.before.Len+len(g.toCompute)), append(g.toCompute, slot)
	}
	g.isChanged.Add(int(slot))
	g.changed = append(g.changed, group)
}

// keepOldRows computes the rows of the groups that are about to change for the first time in this commit.
func (g *incremental) keepOldRows() {
	first := g.before.Len
	for _, failure := range g.compute(g.before, g.toCompute) {
		g.failed.Set(int32(first+failure.Row), failure.Err)
	}
}

// compute appends the present row of each slot to a train.
func (g *incremental) compute(to *train.Train, slots []int32) []aggregate.Failure {
	g.results = g.results[:0]
	for i := range g.keys {
		if slices.Contains(g.spelledKeys, i) {
			g.keyColumns[i].Reset()
			g.results = append(g.results, to.Columns[i])
		} else {
			g.keyColumns[i] = to.Columns[i]
		}
	}
	g.groups.AppendKeys(g.keyColumns, slots)
	g.results = append(g.results, to.Columns[len(g.keys):]...)
	to.Len += len(slots)
	return g.calls.Results(slots, g.results)
}

// Settle implements operator.Settler.
func (g *incremental) Settle() error {
	for groups := range slices.Chunk(g.changed, train.TargetRows/2) {
		if err := g.revise(groups); err != nil {
			return err
		}
	}
	if g.before.Footprint() > 8*train.TargetBytes {
		g.before = train.New(g.before.Types())
	}
	g.before.Reset()
	g.changed, g.failed = g.changed[:0], nil
	return nil
}

// revise retracts the old rows of some groups and inserts the new ones, where they differ.
func (g *incremental) revise(groups []changedGroup) error {
	if err := g.retractFailures(groups); err != nil {
		return err
	}
	g.toCompute, g.oldRows, g.newRows = g.toCompute[:0], g.oldRows[:0], g.newRows[:0]
	for _, group := range groups {
		if g.isChanged.Remove(int(group.slot)); g.exists(group.slot) {
			g.toCompute = append(g.toCompute, group.slot)
		} else {
			g.groups.Delete(group.slot)
		}
	}
	g.after.Reset()
	failures, row := g.compute(g.after, g.toCompute), -1
	for _, group := range groups {
		present := g.exists(group.slot)
		if present {
			row++
		}
		if present && len(failures) > 0 && failures[0].Row == row {
			if err := g.out.Reject(g.after, row, failures[0].Err); err != nil {
				return err
			}
			present, failures = false, failures[1:]
		}
		if present && group.old != graph.None && g.isAsBefore(row, group.old) {
			continue
		}
		if group.old != graph.None {
			g.oldRows = append(g.oldRows, group.old)
		}
		if present {
			g.newRows = append(g.newRows, int32(row))
		}
	}
	return g.sendRevisions()
}

// retractFailures retracts the failure of each group whose old row had failed. Such a group has no old row to
// retract.
func (g *incremental) retractFailures(groups []changedGroup) error {
	for i := 0; len(g.failed) > 0 && i < len(groups); i++ {
		if old := groups[i].old; g.failed[old] != nil {
			groups[i].old = graph.None
			if err := emit.RetractFailure(g.out.Outlet, g.before, int(old), g.failed[old]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *incremental) isAsBefore(row int, old int32) bool {
	for i, column := range g.after.Columns {
		if !rowstore.Identical(column, row, g.before.Columns[i], int(old)) {
			return false
		}
	}
	return true
}

func (g *incremental) sendRevisions() error {
	g.out.Rows.AppendRows(g.before, g.oldRows)
	for range g.oldRows {
		g.out.Rows.Diffs = append(g.out.Rows.Diffs, train.Retraction)
	}
	g.out.Rows.AppendRows(g.after, g.newRows)
	if g.out.Rows.Len == 0 {
		return g.out.Poll()
	}
	return g.out.Flush()
}

func (g *incremental) End(int) error { return g.Settle() }

func (g *incremental) Archive(a *state.Archive) {
	operator.RequireSettled(a, len(g.changed) == 0)
	var slots *state.IDs
	if len(g.keys) == 0 {
		slots = a.IDs(1, nil)
	} else {
		slots = g.groups.Archive(a)
	}
	state.IntsBy(a, slots, &g.sizes)
	if g.calls.Archive(a, slots); a.Loading() {
		g.changed, g.isChanged = nil, nil // a box without keys starts with a row to send, which the saved one has sent
	}
}

func (g *incremental) StateBytes() int {
	return g.groups.Bytes() + g.calls.Bytes() + g.before.Footprint() + g.after.Footprint() + g.out.Rows.Footprint() +
		lists.Footprint(g.sizes) + lists.Footprint(g.changed) + lists.Footprint(g.isChanged) + g.failed.Bytes()
}
