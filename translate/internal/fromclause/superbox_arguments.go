package fromclause

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/routine"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// arguments reads the arguments of a superbox, and lists the parameters that are left to their defaults.
// Arguments are the caller's text, and are read with the caller's rights.
func (r *Reader) arguments(superbox *catalog.Relation, parameters []parameter, call *pg.FuncCall, at Context) (_ *Arguments, omitted []parameter) {
	names, nodes := routine.SplitArguments(call.Args, r.report)
	declared := lists.Map(parameters, func(p parameter) catalog.Parameter { return catalog.Parameter{Name: p.Name, Default: p.DefaultText} })
	places, ok := routine.MatchArguments(declared, names)
	if !ok {
		r.report.Fail(sqlerr.New(sqlerr.UndefinedFunction, "wrong arguments for superbox %s", superbox.Name).At(call.Location).
			WithHint("Its parameters are %q.", lists.Map(parameters, func(p parameter) string { return p.Name })))
	}
	args := NewArguments()
	for i, p := range lists.Pick(parameters, places) {
		if p.IsPort {
			args.Ports.Define(p.Name, r.portArgument(p, nodes[i], superbox.Name, at), len(p.columns))
			continue
		}
		value := r.scalarArgument(p, nodes[i], at)
		if r.isBarrier(superbox, at.Text.Catalog) {
			// An error that the argument raised inside the body would show that some hidden row had come that far.
			_, _, err := r.typer.Evaluate(value)
			r.report.Check(err, diag.Nowhere)
		}
		args.Scalars = append(args.Scalars, scope.Field{Name: p.Name, Value: value})
	}
	return args, lists.Pick(parameters, lists.Without(lists.UpTo[int](len(parameters)), places))
}

func (r *Reader) scalarArgument(p parameter, node *pg.Node, at Context) *expr.Expr {
	value := r.typer.Require(r.queries.Binder(at).In("the arguments of a superbox", 0).Bind(node), p.typ, "parameter "+p.Name)
	if !scalar.ReadsNoColumn(value) || scalar.IsVolatile(value) {
		r.report.Fail(sqlerr.New(sqlerr.InvalidColumnReference, "argument of parameter %s must be the same for all rows", p.Name).At(syntax.Location(node)))
	}
	return value
}

// portArgument picks a port's columns by name. After them come the hidden ones: _time, and the default time column.
func (r *Reader) portArgument(port parameter, node *pg.Node, superbox string, at Context) rel.Relation {
	columns := r.plan.Columns
	mismatch := func(code sqlerr.Code, format string, args ...any) rel.Relation {
		r.report.Fail(sqlerr.New(code, "the argument for port %q of superbox %q "+format, append([]any{port.Name, superbox}, args...)...).At(syntax.Location(node)))
		return r.plan.Build.OneRow()
	}
	item := syntax.AsFromItem(node)
	if item == nil {
		return mismatch(sqlerr.DatatypeMismatch, "must be a relation, a subquery or a superbox")
	}
	at.Text.Mentions().NotePort(syntax.Location(node))
	from := r.item(item, at, scope.Names{})
	in := r.plan.Joins.Close(from.Set)
	var ids []int
	var values []*expr.Expr
	pass := func(name string, value *expr.Expr) {
		ids, values = append(ids, columns.NewFor(name, value)), append(values, value)
	}
	for _, c := range port.columns {
		switch matches := from.Names.Fields.Named(c.Name); {
		case len(matches) == 0 || matches[0].Gone:
			return mismatch(sqlerr.UndefinedColumn, "has no column %q", c.Name)
		case len(matches) > 1:
			return mismatch(sqlerr.AmbiguousColumn, "has more than one column %q", c.Name)
		case !builtin.CanCast(matches[0].Value.Type, c.Type, builtin.Implicit):
			return mismatch(sqlerr.DatatypeMismatch, "has column %q of type %s, not %s", c.Name, matches[0].Value.Type, c.Type)
		default:
			at.Text.NoteRead(matches[0])
			pass(c.Name, r.typer.Coerce(scalar.Synthetic(matches[0].Value), c.Type))
		}
	}
	if committed := from.Names.Fields.Named(catalog.CommitTimeName); len(committed) == 1 {
		pass(catalog.CommitTimeName, committed[0].Value)
	}
	if time := r.plan.Exact.DefaultTime(in); time != graph.None && !slices.ContainsFunc(values, columns.Ref(time).Equal) {
		pass("", columns.Ref(time))
	}
	return r.plan.Build.Map(in, slices.Concat(ids, in.Outer), slices.Concat(values, columns.Refs(in.Outer)))
}
