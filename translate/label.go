package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// labelling is what a relation was before tumble() or hop() repeated its rows for their windows. A
// GROUP BY on the windows is better served from there.
type labelling struct {
	input  relation
	window *window
}

func (l *labelling) serves(keys []*expr.Expr, calls []*call) bool {
	bounds, others := lists.Partition(keys, l.window.isBound)
	return len(bounds) > 0 && l.input.hasAll(idsIn(slices.Concat(others, callInputs(calls))...))
}

func isLabelling(function *pg.RangeFunction) bool {
	name := stringsOf(firstCall(function).GetFuncname())
	return len(name) == 1 && (name[0] == "tumble" || name[0] == "hop")
}

// labelled reads tumble(s, ts, size) or hop(s, ts, advance, size), either with an offset to follow.
func (b binder) labelled(function *pg.RangeFunction) source {
	call := firstCall(function)
	b.refuse(function.IsRowsfrom || len(function.Coldeflist) > 0, "ROWS FROM or a column definition list with a window function", call.Location)
	name := b.builtinName(call.Funcname, call.Location)
	b.checkPlain(name, call)
	b.refuse(function.Ordinality, "WITH ORDINALITY on "+name+"()", call.Location)
	b.streaming = true
	size, usage := 2, "tumble(stream, time_column, size [, offset])"
	if name == "hop" {
		size, usage = 3, "hop(stream, time_column, advance, size [, offset])"
	}
	args := call.Args
	if len(args) <= size || len(args) > size+2 || relationNamed(args[0]) == nil || args[1].GetColumnRef() == nil {
		b.fail(sqlerr.New(sqlerr.UndefinedFunction, "wrong arguments for %s", name).At(call.Location).WithHint("Write %s.", usage))
		return source{joinSet: setOf(b.oneRow())}
	}
	in, it := b.named(relationNamed(args[0]))
	time := b.within(&scope{names: names{[]item{it}, it.fields}}).bind(args[1])
	stream := unjoined{relation: in}
	if time.Op == expr.Column && slices.Contains(b.streamTimes(in), time.Index) {
		stream = b.unjoin(in)
		in = stream.relation
	}
	if b.checkWindowable(in, time, name); b.failed() {
		return source{joinSet: setOf(in)}
	}
	w := b.newWindow(time.Index)
	windows := b.setTimeWindows(w, b.labelledWindows(name, time.Type.Kind, args[2:])).Windows
	b.checkFanOut(w, call.Location)
	times := in.times()
	if in.isTime(w.time) {
		times = append(times, w.start, w.end)
	}
	out := b.emit(&graph.Label{Time: in.position(w.time), Windows: windows}, slices.Concat(in.ids, []int{w.start, w.end}), times, in)
	if in.isTime(w.time) {
		out.label, out.time = &labelling{in, w}, w.time
	}
	// The bounds of windows that are windowed again stay within reach of a subquery only.
	it.fields = append(slices.DeleteFunc(it.fields, func(f field) bool { return f.name == windowStart || f.name == windowEnd }),
		b.fieldsOf([]int{w.start, w.end})...)
	offered := b.alias(it, function.Alias)
	if function.Alias == nil && it.name != name {
		offered.items = append(offered.items, item{name: name, schema: it.name, fields: it.fields})
	}
	return source{joinSet: setOf(b.rejoin(stream, out)), names: offered}
}

// labelledWindows reads the arguments of tumble() or hop() that follow the time column.
func (b binder) labelledWindows(function string, timeKind types.Kind, args []*pg.Node) graph.Windows {
	const size, advance, offset = "the size of a window", "the advance of a window", "the offset of a window"
	args = append(slices.Clip(args), nil) // in case the offset is left out
	if function == "tumble" {
		return b.tumblingWindows(timeKind, nil, lengthArgument{args[0], size}, lengthArgument{args[1], offset})
	}
	windows := graph.Windows{Size: b.positiveDuration(args[1], timeKind, size), Advance: b.positiveDuration(args[0], timeKind, advance)}
	if args[2] != nil {
		windows.Origin = b.signedDuration(args[2], timeKind, offset)
	}
	return windows
}

func (t *translator) checkWindowable(in relation, time operand, function string) {
	switch {
	case t.failed():
	case !isTimeKind(time.Type.Kind):
		t.fail(sqlerr.New(sqlerr.DatatypeMismatch, "%s() needs a timestamp or an integer, not %s", function, time.Type.Kind).At(time.location))
	case in.endless() && !in.schema().Retracts && !in.holdsTime(time.Expr):
		t.fail(sqlerr.New(sqlerr.WindowingError, "column %q is not a time column", t.columns[time.Index].name).At(time.location).
			WithHint("Only a stream's event time has the watermark that closes windows."))
	}
}

// relationNamed reads an argument as the name of a relation, or gives nil.
func relationNamed(node *pg.Node) *pg.RangeVar {
	ref := node.GetColumnRef()
	if ref == nil || isStar(ref) || len(ref.Fields) > 2 {
		return nil
	}
	words := append([]string{""}, stringsOf(ref.Fields)...)
	return &pg.RangeVar{Schemaname: words[len(words)-2], Relname: lastOf(words), Location: ref.Location}
}
