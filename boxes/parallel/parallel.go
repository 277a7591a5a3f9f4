// Package parallel runs one heavy box on several cores, as copies that each take a share of its keys.
//
// A box starts whole. The first large commit divides it, unless it already holds much. From then on the rows of a
// large commit are handed to the parts in batches, which they take while the boxes upstream make the next.
// A small commit that concerns one part uses no other goroutine. Nothing here depends on timing or on the
// number of cores, so a replay sends the same rows in the same order.
package parallel

import (
	"aurora-sql/boxes"
	"aurora-sql/graph"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// partCount is a power of two. More would not help, since reading the input and sending the result stay on one core.
const partCount = 4

// limits are not part of any format; tests shrink them.
type limits struct {
	batchRows, batchBytes int // a commit that reaches either is large
	// cloned bounds the archive of a box that is divided. Each part starts as a copy of the whole, and never
	// hears again of the keys that are not its own.
	cloned int
}

var defaultLimits = limits{batchRows: 8 * train.TargetRows, batchBytes: 2 * train.TargetBytes, cloned: 512 << 10}

// divided is a boxes.Keyed that may be in parts.
type divided struct {
	limits
	node  *graph.Box
	input []types.Type
	out   boxes.Outlet
	env   *eval.Env

	parts      []*part // one, or partCount
	staysWhole bool    // it was too large to divide

	filling *batch   // or nil
	handed  []*batch // to the parts' goroutines, the oldest first
}

// New is boxes.New, but that a box which the graph marks as divisible may run in parts.
func New(node *graph.Box, out boxes.Outlet, env *eval.Env) (boxes.Box, error) {
	if !node.Divisible {
		return boxes.New(node, out, env)
	}
	d := &divided{limits: defaultLimits, node: node, input: node.Input(0).Types(), out: out, env: env}
	switch env.Tuning.DividedBoxes {
	case tuning.Always:
		d.batchRows = 1
	case tuning.Never:
		d.cloned = 0 // the box keeps its stored form, in which it is one part
	}
	first, err := d.newPart()
	d.parts = []*part{first}
	return d, err
}

func (d *divided) Push(_ int, t *train.Train) error {
	if t.Len == 0 {
		return nil
	}
	if d.filling == nil {
		d.filling = newBatch(d.input)
	}
	if d.filling.rows.AppendRange(t, 0, t.Len); d.filling.rows.Len < d.batchRows && d.filling.size() < d.batchBytes {
		return nil
	}
	if len(d.parts) == 1 && !d.staysWhole {
		if err := d.divide(); err != nil {
			return err
		}
	}
	return d.handOver()
}

// divide is for a box that has seen nothing of the present commit.
func (d *divided) divide() error {
	whole := d.parts[0].box
	if d.staysWhole = !boxes.FitsIn(whole, d.cloned); d.staysWhole {
		return nil
	}
	for len(d.parts) < partCount {
		p, err := d.newPart()
		if err == nil {
			err = boxes.Clone(whole, p.box)
		}
		if err != nil {
			return err
		}
		d.parts = append(d.parts, p)
	}
	return nil
}

// Settle implements boxes.Settler.
func (d *divided) Settle() error {
	switch {
	case d.filling == nil:
	case len(d.handed) == 0:
		d.takeHere()
	default:
		if err := d.handOver(); err != nil {
			return err
		}
	}
	due := make([]*part, 0, partCount)
	for _, p := range d.parts {
		if p.isDue {
			p.isDue, due = false, append(due, p)
		}
	}
	switch {
	case len(due) == 0:
		return nil
	case len(due) == 1 && len(d.handed) == 0:
		return due[0].settle()
	}
	if err := settleTogether(due); err != nil {
		return err
	}
	return d.awaitBatches(0)
}

func (d *divided) End(int) error { return d.Settle() }

func (d *divided) StateBytes() (size int) {
	for _, p := range d.parts {
		size += int(p.bytes.Load())
	}
	for _, b := range d.handed {
		size += b.size()
	}
	return size
}

func (d *divided) Archive(a *state.Archive) {
	isDivided := len(d.parts) > 1
	state.Bool(a, &isDivided, &d.staysWhole)
	boxes.RequireSettled(a, d.filling == nil && len(d.handed) == 0)
	for a.Restored() && isDivided && len(d.parts) < partCount {
		p, err := d.newPart()
		if err != nil {
			a.Fail(err)
			return
		}
		d.parts = append(d.parts, p)
	}
	for i := 0; i < len(d.parts) && a.Err() == nil; i++ {
		d.parts[i].box.Archive(a)
		d.parts[i].measure()
	}
}
