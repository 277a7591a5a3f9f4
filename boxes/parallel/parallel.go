// Package parallel runs one heavy box on several cores, as copies that each take a share of its keys.
//
// A box starts whole. The first large commit divides it, unless it already holds much. From then on the rows of a
// large commit are handed to the parts in batches, which they take while the boxes upstream make the next.
// A small commit that concerns one part uses no other goroutine. Nothing here depends on timing or on the
// number of cores, so a replay sends the same rows in the same order.
package parallel

import (
	"aurora-sql/boxes"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// shardCount is a power of two. More would not help, since reading the input and sending the result stay on one core.
const shardCount = 4

// limits are not part of any format; tests shrink them.
type limits struct {
	batchRows, batchBytes int // a commit that reaches either is large
	// cloneBytes bounds the archive of a box that is divided. Each part starts as a copy of the whole, and never
	// hears again of the keys that are not its own.
	cloneBytes int
}

var defaultLimits = limits{batchRows: 8 * train.TargetRows, batchBytes: 2 * train.TargetBytes, cloneBytes: 512 << 10}

// sharded is a operator.Keyed that may be in parts.
type sharded struct {
	limits
	node  *graph.Box
	input []types.Type
	out   operator.Outlet
	env   *eval.Env

	shards     []*shard // one, or shardCount
	staysWhole bool     // it was too large to divide

	filling  *batch   // or nil
	inFlight []*batch // to the parts' goroutines, the oldest first
}

// New is boxes.New, but that a box which the graph marks as divisible may run in parts.
func New(node *graph.Box, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	if !node.Divisible {
		return boxes.New(node, out, env)
	}
	d := &sharded{limits: defaultLimits, node: node, input: node.Input(0).Types(), out: out, env: env}
	switch env.Tuning.DividedBoxes {
	case tuning.Always:
		d.batchRows = 1
	case tuning.Never:
		d.cloneBytes = 0 // the box keeps its stored form, in which it is one part
	}
	first, err := d.newShard()
	d.shards = []*shard{first}
	return d, err
}

func (d *sharded) Push(_ int, t *train.Train) error {
	if t.Len == 0 {
		return nil
	}
	if d.filling == nil {
		d.filling = newBatch(d.input)
	}
	if d.filling.rows.AppendRange(t, 0, t.Len); d.filling.rows.Len < d.batchRows && d.filling.size() < d.batchBytes {
		return nil
	}
	if len(d.shards) == 1 && !d.staysWhole {
		if err := d.split(); err != nil {
			return err
		}
	}
	return d.dispatch()
}

// split is for a box that has seen nothing of the present commit.
func (d *sharded) split() error {
	whole := d.shards[0].box
	if d.staysWhole = !operator.FitsIn(whole, d.cloneBytes); d.staysWhole {
		return nil
	}
	for len(d.shards) < shardCount {
		p, err := d.newShard()
		if err == nil {
			err = operator.Clone(whole, p.box)
		}
		if err != nil {
			return err
		}
		d.shards = append(d.shards, p)
	}
	return nil
}

// Settle implements operator.Settler.
func (d *sharded) Settle() error {
	switch {
	case d.filling == nil:
	case len(d.inFlight) == 0:
		d.pushInline()
	default:
		if err := d.dispatch(); err != nil {
			return err
		}
	}
	due := make([]*shard, 0, shardCount)
	for _, p := range d.shards {
		if p.isDirty {
			p.isDirty, due = false, append(due, p)
		}
	}
	switch {
	case len(due) == 0:
		return nil
	case len(due) == 1 && len(d.inFlight) == 0:
		return due[0].settle()
	}
	if err := settleTogether(due); err != nil {
		return err
	}
	return d.awaitBatches(0)
}

func (d *sharded) End(int) error { return d.Settle() }

func (d *sharded) StateBytes() (size int) {
	for _, p := range d.shards {
		size += int(p.bytes.Load())
	}
	for _, b := range d.inFlight {
		size += b.size()
	}
	return size
}

func (d *sharded) Archive(a *state.Archive) {
	isDivided := len(d.shards) > 1
	state.Bool(a, &isDivided, &d.staysWhole)
	operator.RequireSettled(a, d.filling == nil && len(d.inFlight) == 0)
	for a.Restored() && isDivided && len(d.shards) < shardCount {
		p, err := d.newShard()
		if err != nil {
			a.Fail(err)
			return
		}
		d.shards = append(d.shards, p)
	}
	for i := 0; i < len(d.shards) && a.Err() == nil; i++ {
		d.shards[i].box.Archive(a)
		d.shards[i].measure()
	}
}
