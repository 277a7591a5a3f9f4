package boxes

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// loop holds its inputs until they have all ended, and then runs its step once for each round. It
// sends rows as they come, so a LIMIT can end a recursion that has no end of its own.
type loop struct {
	out  Outlet
	spec *graph.Loop
	step *subgraph
	open int // how many inputs have not ended

	inputs []pile // the first has the rows of the round before
	next   pile   // the rows of this round
	seen   *keys.Table

	all      []int // the numbers of its columns
	ids      []int32
	unseen   []int32
	selected *train.Train
	view     train.Train
}

// pile is rows that are kept to be sent again.
type pile struct {
	types  []types.Type
	trains []*train.Train // those past the length are empty, and wait to be used again
	bytes  int
}

func (p *pile) add(t *train.Train) {
	if t.Len == 0 {
		return
	}
	if n := len(p.trains); n == 0 || p.trains[n-1].Full() {
		if p.trains = slices.Grow(p.trains, 1)[:n+1]; p.trains[n] == nil {
			p.trains[n] = train.New(p.types)
			p.bytes += p.trains[n].Footprint()
		}
	}
	last := p.trains[len(p.trains)-1]
	before := last.Footprint()
	last.AppendRange(t, 0, t.Len)
	p.bytes += last.Footprint() - before
}

func (p *pile) reset() {
	for _, t := range p.trains {
		t.Reset()
	}
	p.trains = p.trains[:0]
}

func newLoop(node *graph.Box, spec *graph.Loop, out Outlet, env *eval.Env) Box {
	own := node.Schema.Types()
	l := &loop{
		out: out, spec: spec, open: len(node.Inputs), inputs: make([]pile, len(node.Inputs)),
		next: pile{types: own}, seen: keys.NewTable(own), all: lists.UpTo[int](len(own)), selected: train.New(own),
	}
	for port, args := range spec.Args {
		for _, column := range args {
			l.inputs[port].types = append(l.inputs[port].types, node.Input(port).Columns[column].Type)
		}
	}
	l.step = newSubgraph(spec.Step, out, env, l.emit)
	return l
}

// viewOf makes view some of the columns of a train.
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
	l.inputs, l.next, l.seen, l.step = nil, pile{}, keys.NewTable(nil), &subgraph{}
	return nil
}

func (l *loop) StateBytes() int {
	bytes := l.next.bytes + l.seen.Bytes() + l.step.bytes()
	for _, p := range l.inputs {
		bytes += p.bytes
	}
	return bytes
}

// Archive has nothing to keep: inputs that end do so within one commit.
func (*loop) Archive(*state.Archive) {}
