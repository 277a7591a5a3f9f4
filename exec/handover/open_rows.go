package handover

import (
	"maps"
	"slices"

	"aurora-sql/exec/reach"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Sessions, cross-sections and windows over ROWS take their bounds from the rows. Once some rows are erased, a replay would draw
// other bounds than those of the windows that were sent, and so lose a neighbouring row or send it again. The new query therefore
// replays only the rows of the windows that were still open. To find those, the old query is run once more before the rows go.

// openRowBytes is about what OpenRows takes for each row.
const openRowBytes = 48

// boundedByRows gives the box of such windows, if nothing else in a graph holds rows of a stream. Otherwise it gives nil.
func boundedByRows(g *graph.Graph) (found *graph.Box) {
	flows := reach.Flowing(g)
	for _, box := range g.Boxes[:g.Output().ID] {
		if !flows[box.ID] {
			continue
		}
		rows, overRows := box.Spec.(*graph.RowWindow)
		isBounded := overRows && rows.Advance <= rows.Size || graph.Is[*graph.Session](box) || graph.Is[*graph.XSection](box)
		if isBounded && found == nil {
			found = box
		} else if h := box.Spec.Horizon(box); !h.Bounded || h.Stateful || graph.Is[*graph.Shed](box) {
			return nil
		}
	}
	return found
}

// overlap gives the size and the advance of windows over ROWS that overlap, and zeros for any others.
func overlap(box *graph.Box) [2]int64 {
	if rows, ok := box.Spec.(*graph.RowWindow); ok && rows.Advance < rows.Size {
		return [2]int64{rows.Size, rows.Advance}
	}
	return [2]int64{}
}

// OpenRows finds the stored rows that are in a query's open windows. Its caller runs Graph over the query's input, and shows it
// the trains that come to Window and to the output.
type OpenRows struct {
	Graph  *graph.Graph // the query up to its windows, whose one aggregate lists the ids of their rows
	Window *graph.Box

	streams []uint64       // a row's id is its number times len(streams), plus its stream's place here
	ends    []int64        // by that place, the number after that of the last row that has come
	open    map[int64]bool // by id
	isLost  bool           // some row cannot be traced to a stored row of its own

	// Windows that overlap are run as panes that do not, whose rows wait here until their last window has closed.
	size, advance int
	keys          *keys.Table
	waiting       [][]int64 // by key
}

func newOpenRows(box *graph.Box) *OpenRows {
	id, input := graph.Column{Type: types.Int8.Type()}, graph.Upstream(box.Inputs[0]).Output()
	numbered, columns := &graph.Box{Inputs: input.Inputs, Schema: input.Schema}, input.Schema.Types()
	exprs := lists.Map(lists.UpTo[int](len(columns)), func(i int) *expr.Expr { return expr.NewColumn(i, columns[i]) })
	numbered.Spec = &graph.Map{Exprs: append(exprs, expr.NewConst(train.Int(types.Int8, 0)))}
	numbered.Schema.Columns = append(slices.Clone(input.Schema.Columns), id)

	spec, schema := box.Spec.(graph.Windowed).Clone(), box.Schema
	spec.Common().Calls = []graph.AggregateCall{{Name: "array_agg", Args: []int{len(columns)}, Type: id.Type.Array(), Filter: graph.None}}
	keyColumns := len(spec.Common().Keys)
	schema.Columns = append(slices.Clone(schema.Columns[:keyColumns+graph.WindowBounds]), graph.Column{Type: id.Type.Array()})

	o := &OpenRows{Window: &graph.Box{Spec: spec, Inputs: []graph.Port{{Box: numbered}}, Schema: schema}, open: map[int64]bool{}}
	o.Graph = graph.New(&graph.Box{Spec: &graph.Output{Time: graph.None}, Inputs: []graph.Port{{Box: o.Window}}, Schema: schema})
	o.streams = o.Graph.Scanned()
	o.ends = make([]int64, len(o.streams))
	if rows, ok := spec.(*graph.RowWindow); ok && rows.Advance < rows.Size {
		o.size, o.advance, o.keys = int(rows.Size), int(rows.Advance), keys.NewTable(schema.Types()[:keyColumns])
		rows.Size, rows.Advance = 1, 1
	}
	return o
}

// Enter gives ids to the rows that come to the window. They stem from a stored train of a stream, whose rows have some numbers.
func (o *OpenRows) Enter(t *train.Train, stream uint64, numbers []int64) *train.Train {
	place, ids := slices.Index(o.streams, stream), train.NewVector(types.Int8.Type())
	ids.Ints = make([]int64, t.Len)
	o.isLost = o.isLost || t.Len > 0 && (place < 0 || len(t.Origins) < t.Len)
	for row := 0; row < t.Len && !o.isLost; row++ {
		number := numbers[t.Origins[row]]
		o.isLost, o.ends[place] = number < o.ends[place], number+1
		ids.Ints[row] = number*int64(len(o.streams)) + int64(place)
		o.open[ids.Ints[row]] = true
	}
	numbered := *t
	numbered.Columns = append(slices.Clone(t.Columns[:len(t.Columns)-1]), ids)
	return &numbered
}

// Leave takes the windows that have closed.
func (o *OpenRows) Leave(t *train.Train) *train.Train {
	var keyOf []int32
	if o.keys != nil {
		keyOf = o.keys.Insert(nil, t, lists.UpTo[int](len(t.Columns)-graph.WindowBounds-1))
		o.waiting = lists.Extend(o.waiting, o.keys.Span())
	}
	members := t.Columns[len(t.Columns)-1]
	for row := range t.Len {
		for member := range array.Elements(members.Bytes[members.Offsets[row]:members.Offsets[row+1]]) {
			if o.keys == nil {
				delete(o.open, member.Int())
			} else {
				o.slide(&o.waiting[keyOf[row]], member.Int())
			}
		}
	}
	return t
}

// slide adds a row to those of its key. If it completes a window, the rows that are in no later one are done with.
func (o *OpenRows) slide(waiting *[]int64, id int64) {
	if *waiting = append(*waiting, id); len(*waiting) == o.size {
		for _, done := range (*waiting)[:o.advance] {
			delete(o.open, done)
		}
		*waiting = (*waiting)[o.advance:]
	}
}

// Bytes is about the memory that it holds.
func (o *OpenRows) Bytes() int64 { return int64(len(o.open)) * openRowBytes }

// spent gives all the other rows, as catalog.Handover has them, or nil if they are not known. Those that the query itself had skipped are among them.
func (o *OpenRows) spent(skipped map[uint64][]byte) map[uint64][]byte {
	if o.isLost {
		return nil
	}
	open, streams := make([]commitlog.RowSetBuilder, len(o.streams)), int64(len(o.streams))
	for _, id := range slices.Sorted(maps.Keys(o.open)) {
		open[id%streams].Add(id / streams)
	}
	spent := map[uint64][]byte{}
	for place, stream := range o.streams {
		earlier, _ := commitlog.DecodeRowSet(skipped[stream])
		spent[stream] = open[place].Set().Complement(o.ends[place]).Union(earlier).Encode()
	}
	return spent
}
