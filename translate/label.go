package translate

import (
	"slices"

	"aurora-sql/internal/expr"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// labelling is what a relation was before tumble() or hop() repeated its rows for their windows. A
// GROUP BY on the windows is better served from there.
type labelling struct {
	input  relation
	window *window
}

func (l *labelling) serves(keys []*expr.Expr, calls []*call) bool {
	bounds, others := split(keys, l.window.isBound)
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
	if b.checkWindowable(in, time, name); b.failed() {
		return source{joinSet: setOf(in)}
	}
	w := b.newWindow(time.Index)
	var windows graph.Windows
	windows.Size = b.positiveDuration(args[size], time.Type.Kind, "the size of a window")
	windows.Advance = b.positiveDuration(args[2], time.Type.Kind, "the advance of a window")
	if len(args) > size+1 {
		windows.Origin = b.signedDuration(args[size+1], time.Type.Kind, "the offset of a window")
	}
	windows = b.setTimeWindows(w, windows).Windows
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
	return source{joinSet: setOf(out), names: offered}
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
