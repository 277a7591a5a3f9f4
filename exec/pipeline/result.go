package pipeline

import (
	"aurora-sql/boxes"
	"aurora-sql/boxes/operator"
	"aurora-sql/exec/dataflow"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// result is the operator of the Output box.
type result struct {
	node     *dataflow.Node
	boxes    *dataflow.Network
	env      *eval.Env
	progress *Progress
	deliver  func(*train.Train) error
	// showFailing tells the host of the rows that fail at a position, before that position's held rows are sent.
	showFailing func(position int64) error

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

func newResult(boxes *dataflow.Network, env *eval.Env, progress *Progress, deliver func(*train.Train) error) *result {
	n := boxes.Output()
	return &result{
		node: n, boxes: boxes, env: env, progress: progress, deliver: deliver, spec: n.Box.Spec.(*graph.Output),
		diffs: train.NewVector(types.Int4.Type()), positions: train.NewVector(types.Int8.Type()), reported: -1,
	}
}

// isSuppressed reports whether what reaches the gate is dropped.
func (r *result) isSuppressed() bool { return r.progress.silent && r.gathered == nil }

// gather has the changes netted from here on, until sendGathered.
func (r *result) gather() (err error) {
	net := &graph.Box{Spec: &graph.Net{}, Inputs: r.node.Box.Inputs, Schema: r.node.Box.Schema}
	r.gathered, err = boxes.New(net, gatheredOutlet{r.node, r}, r.env)
	return err
}

// gatheredOutlet is the outlet of result.gathered: that of the Output box, except that rows go to the host.
type gatheredOutlet struct {
	*dataflow.Node
	result *result
}

var _ operator.WatermarkRewinder = gatheredOutlet{}

func (o gatheredOutlet) Send(_ int, t *train.Train) error { return o.result.send(t) }

// hold keeps back the rest of the commit's rows, unless they are being dropped or gathered anyway.
func (r *result) hold() error {
	if r.progress.silent || r.gathered != nil {
		return nil
	}
	r.held = true
	return r.gather()
}

// release shows the outcome of the commits up to a position: the rows that have been held back, or the failure.
func (r *result) release(position int64) error {
	if r.progress.IsReplaying() && !r.held {
		return nil
	}
	if err := r.showFailing(position); err != nil {
		return err
	}
	return r.sendGathered()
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
	return r.node.Measure()
}

func (r *result) Push(_ int, t *train.Train) error {
	if r.gathered != nil {
		return r.gathered.Push(0, t)
	}
	return r.send(t)
}

// send hands rows to the host.
func (r *result) send(t *train.Train) error {
	defer r.boxes.Charge(r.boxes.Charge(nil)) // waiting for a client is no work
	r.node.CountDelivered(t.Len)
	if !r.spec.Changes || t.Len == 0 {
		return r.deliver(t)
	}
	r.diffs.Reset()
	r.positions.Reset()
	for row := range t.Len {
		r.diffs.Ints, r.positions.Ints = append(r.diffs.Ints, int64(t.Diff(row))), append(r.positions.Ints, r.progress.stamp.Position)
	}
	r.changes = train.Train{Columns: append(append(r.changes.Columns[:0], t.Columns...), r.diffs, r.positions), Len: t.Len}
	r.unreported = true
	return r.deliver(&r.changes)
}

func (r *result) End(int) error {
	if r.held {
		return r.release(r.progress.stamp.Position)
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
	return r.sendProgress(r.progress.stamp.Position)
}

func (r *result) sendProgress(position int64) error {
	if !r.spec.Progress {
		return nil
	}
	r.unreported, r.reported = false, position
	progress := train.New(append(r.node.Box.Schema.Types(), r.diffs.Type, r.positions.Type))
	values := make([]train.Value, len(r.node.Box.Schema.Columns))
	for i := range values {
		values[i].Null = true
	}
	progress.AppendValues(append(values, train.Int(types.Int4, 0), train.Int(types.Int8, position))...)
	return r.deliver(progress)
}

func (r *result) discard() { r.gathered, r.changes = nil, train.Train{} }
