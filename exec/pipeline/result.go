package pipeline

import (
	"aurora-sql/boxes"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// result is the operator of the Output box.
type result struct {
	*node
	spec *graph.Output
	// gathered nets all changes while the boxes catch up, so that the present rows can be sent at once.
	gathered operator.Box
	// held says that it gathers only until the end of a commit in which a row has failed.
	held bool

	// These are for EMIT CHANGES.
	changes          train.Train
	diffs, positions *train.Vector
	unreported       bool  // rows have been sent since the last progress row
	reported         int64 // the position in that row
}

func newResult(n *node, spec *graph.Output) *result {
	return &result{node: n, spec: spec, diffs: train.NewVector(types.Int4.Type()), positions: train.NewVector(types.Int8.Type()), reported: -1}
}

// gather has the changes netted from here on, until sendGathered.
func (r *result) gather() (err error) {
	net := &graph.Box{Spec: &graph.Net{}, Inputs: r.box.Inputs, Schema: r.box.Schema}
	r.gathered, err = boxes.New(net, r, &r.pipeline.query.Env)
	return err
}

func (r *result) sendGathered() error {
	gathered := r.gathered
	if gathered == nil {
		return nil
	}
	r.gathered, r.held = nil, false
	if err := gathered.(operator.Settler).Settle(); err != nil {
		return err
	}
	return r.measure()
}

func (r *result) Push(_ int, t *train.Train) error {
	if r.gathered != nil {
		return r.gathered.Push(0, t)
	}
	return r.Send(0, t)
}

// Send hands rows to the host. It is also where the gathered ones come out.
func (r *result) Send(_ int, t *train.Train) error {
	defer r.pipeline.meter.switchTo(r.pipeline.meter.switchTo(nil)) // waiting for a client is no work
	r.rowsOut.Add(int64(t.Len))
	if !r.spec.Changes || t.Len == 0 {
		return r.pipeline.host.Deliver(t)
	}
	r.diffs.Reset()
	r.positions.Reset()
	for row := range t.Len {
		r.diffs.Ints, r.positions.Ints = append(r.diffs.Ints, int64(t.Diff(row))), append(r.positions.Ints, r.pipeline.stamp.Position)
	}
	r.changes = train.Train{Columns: append(append(r.changes.Columns[:0], t.Columns...), r.diffs, r.positions), Len: t.Len}
	r.unreported = true
	return r.pipeline.host.Deliver(&r.changes)
}

func (r *result) End(int) error {
	if r.held {
		return r.pipeline.endCommit(r.pipeline.stamp.Position)
	}
	return nil
}

// Archive has nothing to do: no checkpoint is made while rows are being gathered.
func (*result) Archive(*state.Archive) {}

func (r *result) StateBytes() int {
	if r.gathered == nil {
		return 0
	}
	return r.gathered.StateBytes()
}

// endCommit follows the rows of a position with a progress row, if those are wanted.
func (r *result) endCommit() error {
	if !r.unreported {
		return nil
	}
	return r.sendProgress(r.pipeline.stamp.Position)
}

func (r *result) sendProgress(position int64) error {
	if !r.spec.Progress {
		return nil
	}
	r.unreported, r.reported = false, position
	progress := train.New(append(r.box.Schema.Types(), r.diffs.Type, r.positions.Type))
	values := make([]train.Value, len(r.box.Schema.Columns))
	for i := range values {
		values[i].Null = true
	}
	progress.AppendValues(append(values, train.Int(types.Int4, 0), train.Int(types.Int8, position))...)
	return r.pipeline.host.Deliver(progress)
}

// HasProgress reports whether the query is WITH PROGRESS, and has got far enough to report any.
func (p *Pipeline) HasProgress() bool {
	return p.result.spec.Progress && !p.IsReplaying() && p.done.Load() >= p.sendFrom-1
}

// SendProgress delivers a progress row for the position that is done, if that is news or it is to be repeated.
func (p *Pipeline) SendProgress(repeat bool) error {
	if done := p.done.Load(); repeat || done > p.result.reported {
		return p.result.sendProgress(done)
	}
	return nil
}
