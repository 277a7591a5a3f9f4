// Package loop has the operator of WITH RECURSIVE, which runs a graph of other operators once for each round.
package loop

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// loop holds its inputs until they have all ended, and then runs its step once for each round. It
// sends rows as they come, so a LIMIT can end a recursion that has no end of its own.
type loop struct {
	out  operator.Outlet
	spec *graph.Loop
	step *subgraph
	open int // how many inputs have not ended

	inputs []rowBuffer // by port; the first has the rows of the previous round
	next   rowBuffer   // the rows of this round
	seen   *keys.Table

	all      []int // every column of the output
	ids      []int32
	unseen   []int32
	selected *train.Train
	view     train.Train
}

// Using returns the constructor of loops that make the operators of their steps with the given builder.
func Using(build operator.Builder) operator.Constructor[*graph.Loop] {
	return func(node *graph.Box, spec *graph.Loop, out operator.Outlet, env *eval.Env) (operator.Box, error) {
		return newLoop(node, spec, out, env, build), nil
	}
}

func newLoop(node *graph.Box, spec *graph.Loop, out operator.Outlet, env *eval.Env, build operator.Builder) *loop {
	own := node.Schema.Types()
	l := &loop{
		out: out, spec: spec, open: len(node.Inputs), inputs: make([]rowBuffer, len(node.Inputs)),
		next: rowBuffer{types: own}, seen: keys.NewTable(own), all: lists.UpTo[int](len(own)), selected: train.New(own),
	}
	for port, args := range spec.Args {
		for _, column := range args {
			l.inputs[port].types = append(l.inputs[port].types, node.Input(port).Columns[column].Type)
		}
	}
	l.step = newSubgraph(spec.Step, out, env, build, l.emit)
	return l
}

// viewOf points view at some of the columns of a train, without copying them.
func viewOf(view, t *train.Train, columns []int) *train.Train {
	view.Columns, view.Len = view.Columns[:0], t.Len
	for _, column := range columns {
		view.Columns = append(view.Columns, t.Columns[column])
	}
	return view
}

func (l *loop) Push(port int, t *train.Train) error {
	if t = viewOf(&l.view, t, l.spec.Args[port]); port == 0 {
		return l.emit(t)
	}
	l.inputs[port].add(t)
	return nil
}

// emit sends rows of the result, and keeps them for the next round.
func (l *loop) emit(t *train.Train) error {
	if l.spec.Distinct {
		fresh := int32(l.seen.Span())
		l.ids, l.unseen = l.seen.Insert(l.ids[:0], t, l.all), l.unseen[:0]
		for row, id := range l.ids {
			if id == fresh {
				l.unseen, fresh = append(l.unseen, int32(row)), fresh+1
			}
		}
		l.selected.Select(t, l.unseen)
		t = l.selected
	}
	l.next.add(t)
	return l.out.Send(0, t)
}

func (l *loop) End(int) error {
	if l.open--; l.open > 0 {
		return nil
	}
	for len(l.next.trains) > 0 {
		l.inputs[0], l.next = l.next, l.inputs[0]
		l.next.reset()
		if err := l.step.run(l.inputs); err != nil {
			return err
		}
	}
	l.inputs, l.next, l.seen, l.step = nil, rowBuffer{}, keys.NewTable(nil), &subgraph{}
	return nil
}

func (l *loop) StateBytes() int {
	bytes := l.next.bytes + l.seen.Bytes() + l.step.bytes()
	for _, p := range l.inputs {
		bytes += p.bytes
	}
	return bytes
}

// Archive has nothing to save, because inputs that end do so within one commit.
func (*loop) Archive(*state.Archive) {}
