package fromclause

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/exactjoin"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
	"aurora-sql/translate/internal/windowclause"
)

// windowTable translates tumble(s, ts, size) or hop(s, ts, advance, size), either of which may end in an offset.
// They repeat each row of a relation for each of its windows, and add the bounds.
func (r *Reader) windowTable(function *pg.RangeFunction, at Context) Source {
	columns, build, exact := r.plan.Columns, r.plan.Build, r.plan.Exact
	call := syntax.FirstCall(function)
	name := syntax.LastWord(call.Funcname)
	if build.Findings.Streaming = true; !r.checkWindowTable(function, name) {
		return r.oneRow()
	}
	in, item := r.named(syntax.AsRelationName(call.Args[0]), at)
	at.Text.Mentions().NoteFunction(syntax.Location(call.Args[0]), function)
	b := r.queries.Binder(at)
	time := b.Within(scope.Of(item.Names())).Bind(call.Args[1])
	stream := exactjoin.Unjoined{Relation: in}
	if time.Op == expr.Column && slices.Contains(exact.StreamTimes(in), time.Index) {
		stream = exact.Unjoin(in)
		in = stream.Relation
	}
	if r.checkWindowTime(in, time, name); r.report.Failed() {
		return SourceOf(in, scope.Names{})
	}
	w, windows := windowclause.NewReader(r.report, r.typer, columns, b, time.Index).Function(name, call.Args[2:], call.Location)
	bounds, times := []int{w.Start, w.End}, in.Times()
	if in.IsTime(w.Time) {
		times = append(times, bounds...)
	}
	out := build.Add(&graph.Label{Time: in.Position(w.Time), Windows: windows}, slices.Concat(in.IDs, bounds), times, in)
	if in.IsTime(w.Time) {
		out.Labels, out.Time = &rel.Labels{Input: in, Window: w}, w.Time
	}
	// The new bounds replace any that the input has. A subquery can rename those to keep them.
	item.Fields = slices.DeleteFunc(item.Fields, func(f scope.Field) bool { return f.Name == scope.WindowStart || f.Name == scope.WindowEnd })
	item.Fields = append(item.Fields, columns.Fields(bounds)...)
	names := columns.Declare(item, syntax.Alias(function.Alias))
	if function.Alias == nil && item.Name != name { // the result goes by the name of the function too
		names.Items = append(names.Items, scope.Item{Name: name, Schema: item.Name, Fields: item.Fields})
	}
	return SourceOf(exact.Rejoin(stream, out), names)
}

// checkWindowTable checks the form of a call, and reports whether it has the right kinds of argument.
func (r *Reader) checkWindowTable(function *pg.RangeFunction, name string) bool {
	call := syntax.FirstCall(function)
	r.report.Refuse(function.IsRowsfrom || len(function.Coldeflist) > 0, "ROWS FROM or a column definition list with a window function", call.Location)
	r.report.Check(syntax.CheckPlainCall(name, call), call.Location)
	r.report.Refuse(function.Ordinality, "WITH ORDINALITY on "+name+"()", call.Location)
	required, usage := 3, "tumble(stream, time_column, size [, offset])"
	if name == "hop" {
		required, usage = 4, "hop(stream, time_column, advance, size [, offset])"
	}
	if args := call.Args; len(args) < required || len(args) > required+1 || syntax.AsRelationName(args[0]) == nil || args[1].GetColumnRef() == nil {
		r.report.Fail(sqlerr.New(sqlerr.UndefinedFunction, "wrong arguments for %s", name).At(call.Location).WithHint("Write %s.", usage))
		return false
	}
	return true
}

func (r *Reader) checkWindowTime(in rel.Relation, time scalar.Operand, function string) {
	switch {
	case r.report.Failed():
	case !rel.CanBeTime(time.Type.Kind):
		r.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "%s() needs a timestamp or an integer, not %s", function, time.Type.Kind).At(time.Location))
	case in.IsAppendOnly() && !in.IsTimeRef(time.Expr):
		r.report.Fail(sqlerr.New(sqlerr.WindowingError, "column %q is not a time column", r.plan.Columns.At(time.Index).Name).At(time.Location).
			WithHint("Only a stream's event time has the watermark that closes windows."))
	}
}
