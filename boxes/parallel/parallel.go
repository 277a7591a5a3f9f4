// Package parallel runs one heavy box on several cores, as shards: copies of its operator that each own a share of
// the keys.
//
// A box starts as one shard. The first large commit splits it, unless it already has much state. From then on the
// rows of a large commit go to the shards in batches, which they process while the boxes upstream make the next. A
// small commit that concerns one shard uses no other goroutine. Nothing here depends on timing or on the number of
// cores, so a replay sends the same rows in the same order.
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

// shardCount is a power of two. More shards would not help, since reading the input and sending the result stay on
// one core.
const shardCount = 4

// limits says when a box is split. They are not part of any stored format, and tests shrink them.
type limits struct {
	batchRows, batchBytes int // a commit that reaches either is large
	// cloneBytes is the largest archive of a box that may be split. Each shard starts as a copy of the whole box,
	// and keeps the state of the other shards' keys unused.
	cloneBytes int
}

var defaultLimits = limits{batchRows: 8 * train.TargetRows, batchBytes: 2 * train.TargetBytes, cloneBytes: 512 << 10}

// sharded runs an operator.Keyed as one shard or as several.
type sharded struct {
	limits
	node  *graph.Box
	input []types.Type
	keys  []int
	out   operator.Outlet
	env   *eval.Env

	shards     []*shard // one, or shardCount
	staysWhole bool     // it was too large to split

	filling  *batch   // or nil
	inFlight []*batch // dispatched and not yet awaited, the oldest first
}

// New is boxes.New, except that a box which the graph marks as shardable may be split into shards.
func New(node *graph.Box, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	if !node.Shardable {
		return boxes.New(node, out, env)
	}
	s := &sharded{limits: defaultLimits, node: node, keys: node.Spec.(graph.Partitioned).PartitionKeys(), input: node.Input(0).Types(), out: out, env: env}
	switch env.Tuning.ShardedBoxes {
	case tuning.Always:
		s.batchRows = 1
	case tuning.Never:
		s.cloneBytes = 0 // never split, but stored as a sharded box
	}
	first, err := s.newShard()
	s.shards = []*shard{first}
	return s, err
}

func (s *sharded) Push(_ int, t *train.Train) error {
	if t.Len == 0 {
		return nil
	}
	if s.filling == nil {
		s.filling = newBatch(s.input)
	}
	if s.filling.rows.AppendRange(t, 0, t.Len); s.filling.rows.Len < s.batchRows && s.filling.size() < s.batchBytes {
		return nil
	}
	if len(s.shards) == 1 && !s.staysWhole {
		if err := s.split(); err != nil {
			return err
		}
	}
	return s.dispatch()
}

// split copies the box into shardCount shards, unless it is too large. The box must have no rows of the present
// commit.
func (s *sharded) split() error {
	whole := s.shards[0].box
	if s.staysWhole = !operator.FitsIn(whole, s.cloneBytes); s.staysWhole {
		return nil
	}
	for len(s.shards) < shardCount {
		sh, err := s.newShard()
		if err == nil {
			err = operator.Clone(whole, sh.box)
		}
		if err != nil {
			return err
		}
		s.shards = append(s.shards, sh)
	}
	return nil
}

// Settle implements operator.Settler.
func (s *sharded) Settle() error {
	switch {
	case s.filling == nil:
	case len(s.inFlight) == 0:
		s.pushInline()
	default:
		if err := s.dispatch(); err != nil {
			return err
		}
	}
	due := make([]*shard, 0, shardCount)
	for _, sh := range s.shards {
		if sh.isDirty {
			sh.isDirty, due = false, append(due, sh)
		}
	}
	switch {
	case len(due) == 0:
		return nil
	case len(due) == 1 && len(s.inFlight) == 0:
		return due[0].settle()
	}
	if err := settleTogether(due); err != nil {
		return err
	}
	return s.awaitBatches(0)
}

func (s *sharded) End(int) error { return s.Settle() }

func (s *sharded) StateBytes() (size int) {
	for _, sh := range s.shards {
		size += int(sh.bytes.Load())
	}
	for _, b := range s.inFlight {
		size += b.size()
	}
	return size
}

func (s *sharded) Archive(a *state.Archive) {
	isSplit := len(s.shards) > 1
	state.Bool(a, &isSplit, &s.staysWhole)
	operator.RequireSettled(a, s.filling == nil && len(s.inFlight) == 0)
	for a.Restored() && isSplit && len(s.shards) < shardCount {
		sh, err := s.newShard()
		if err != nil {
			a.Fail(err)
			return
		}
		s.shards = append(s.shards, sh)
	}
	for i := 0; i < len(s.shards) && a.Err() == nil; i++ {
		s.shards[i].box.Archive(a)
		s.shards[i].measure()
	}
}
