package over

import (
	"math"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// functionKind names a window function that is not an aggregate.
type functionKind uint8

const (
	rowNumberKind functionKind = iota
	rankKind
	denseRankKind
	percentRankKind
	cumeDistKind
	ntileKind
	lagKind
	leadKind
	firstValueKind
	lastValueKind
	nthValueKind
)

var functionKinds = map[string]functionKind{
	"row_number": rowNumberKind, "rank": rankKind, "dense_rank": denseRankKind,
	"percent_rank": percentRankKind, "cume_dist": cumeDistKind, "ntile": ntileKind,
	"lag": lagKind, "lead": leadKind,
	"first_value": firstValueKind, "last_value": lastValueKind, "nth_value": nthValueKind,
}

// function is a call of a window function that is not an aggregate. A lag is held as a lead with a negative offset,
// and a first_value as an nth_value.
type function struct {
	kind   functionKind
	args   []int
	offset int64
	frame  int // its number in the Over, for the functions that have one
	result *train.Vector
}

// unbounded is a number of rows or a length of time that has no bound.
const unbounded = math.MaxInt64

// requirements is what the calls of an Over need of a partition, all taken together.
type requirements struct {
	behind, ahead int64   // rows before and after the current one, apart from frames
	pinned        []int64 // positions that first_value or nth_value can always read
	peers         bool
	lifetime      int64 // how long after its time a row can be seen by rows still to come
	textResults   []*train.Vector
}

func (o *evaluator) compile(input graph.Schema, spec *graph.Over, env *eval.Env) error {
	for i, call := range spec.Calls {
		result := o.out.Rows.Columns[len(input.Columns)+i]
		if result.Type.Layout() == types.Strings {
			o.needs.textResults = append(o.needs.textResults, result)
		}
		if kind, ok := functionKinds[call.Name]; ok {
			if err := o.addFunction(kind, call, result); err != nil {
				return err
			}
			continue
		}
		frame := o.frames[o.frameNumber(call.Frame)]
		frame.calls, frame.results = append(frame.calls, call.AggregateCall), append(frame.results, result)
	}
	for _, frame := range o.frames {
		if err := frame.compile(input, spec.Order, env); err != nil {
			return err
		}
		o.needs.peers = o.needs.peers || frame.Unit != graph.Rows
		o.needs.lifetime = max(o.needs.lifetime, frame.lifetime())
	}
	return nil
}

// frameNumber finds or adds a frame, so that calls with the same one share its work.
func (o *evaluator) frameNumber(frame graph.Frame) int {
	same := func(a, b graph.FrameBound) bool { return a.Kind == b.Kind && a.Offset.Identical(b.Offset) }
	number := slices.IndexFunc(o.frames, func(f *windowFrame) bool {
		return f.Unit == frame.Unit && same(f.Start, frame.Start) && same(f.End, frame.End)
	})
	if number < 0 {
		number, o.frames = len(o.frames), append(o.frames, &windowFrame{Frame: frame})
	}
	return number
}

func (o *evaluator) addFunction(kind functionKind, call graph.OverCall, result *train.Vector) error {
	f := function{kind: kind, args: call.Args, offset: call.Offset, result: result}
	switch kind {
	case lagKind:
		f.kind, f.offset = leadKind, saturating.Sub(0, call.Offset)
	case firstValueKind:
		f.kind, f.offset = nthValueKind, 1
	case cumeDistKind:
		call.Frame = graph.Frame{Unit: graph.Range, End: graph.FrameBound{Kind: graph.CurrentRow}}
	}
	switch {
	case f.kind == ntileKind && f.offset <= 0:
		return sqlerr.New(sqlerr.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
	case f.kind == nthValueKind && f.offset <= 0:
		return sqlerr.New(sqlerr.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
	case f.kind == nthValueKind || f.kind == lastValueKind || f.kind == cumeDistKind:
		f.frame = o.frameNumber(call.Frame)
	}
	o.needs.include(f, call.Frame)
	o.functions = append(o.functions, f)
	return nil
}

func (n *requirements) include(f function, frame graph.Frame) {
	switch f.kind {
	case rowNumberKind:
		n.lifetime = unbounded
	case rankKind, denseRankKind:
		n.peers, n.lifetime = true, unbounded
	case percentRankKind, cumeDistKind, ntileKind:
		n.peers, n.lifetime, n.ahead = true, unbounded, unbounded
	case leadKind:
		if n.ahead = max(n.ahead, f.offset); f.offset < 0 {
			n.behind, n.lifetime = max(n.behind, saturating.Sub(0, f.offset)), unbounded
		}
	case nthValueKind:
		if frame.Start.Kind == graph.UnboundedPreceding {
			n.pinned = append(n.pinned, f.offset-1)
		}
	}
}

// compute appends the function's result for a partition's next row, whose frames are in place.
func (f *function) compute(store *rowstore.Store, p *partition) {
	to := f.result
	switch f.kind {
	case rowNumberKind:
		to.Ints = append(to.Ints, p.sent+1)
	case rankKind:
		to.Ints = append(to.Ints, p.groupStart+1)
	case denseRankKind:
		to.Ints = append(to.Ints, p.group+1)
	case percentRankKind:
		to.Floats = append(to.Floats, float64(p.groupStart)/float64(max(p.len()-1, 1)))
	case cumeDistKind:
		to.Floats = append(to.Floats, float64(p.frames[f.frame].end)/float64(p.len()))
	case ntileKind:
		to.Ints = append(to.Ints, tileOf(p.sent, p.len(), f.offset))
	case leadKind:
		if !f.pick(store, p, saturating.Add(p.sent, f.offset), 0, p.len()) {
			f.fallBack(store, p)
		}
	case nthValueKind, lastValueKind:
		frame := &p.frames[f.frame]
		position := frame.end - 1
		if f.kind == nthValueKind {
			position = saturating.Add(frame.start, f.offset-1)
		}
		if !f.pick(store, p, position, frame.start, frame.end) {
			to.AppendNull()
		}
	}
}

// pick appends the first argument at a position, if that lies from start up to end.
func (f *function) pick(store *rowstore.Store, p *partition, position, start, end int64) bool {
	if position < start || position >= end {
		return false
	}
	t, row := store.At(p.ref(position))
	f.result.AppendRow(t.Columns[f.args[0]], row)
	return true
}

// fallBack appends the default of a lag or lead.
func (f *function) fallBack(store *rowstore.Store, p *partition) {
	if len(f.args) < 2 {
		f.result.AppendNull()
		return
	}
	t, row := store.At(p.ref(p.sent))
	f.result.AppendRow(t.Columns[f.args[1]], row)
}

// tileOf is ntile: it divides rows into tiles, numbered from 1. If they do not divide evenly, the first tiles have
// one more.
func tileOf(position, rows, tiles int64) int64 {
	size, larger := rows/tiles, rows%tiles
	if position < larger*(size+1) {
		return position/(size+1) + 1
	}
	return (position-larger)/size + 1
}
