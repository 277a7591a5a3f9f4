package translate

import (
	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/typing"
)

// Draw is a value that a generator supplies for each row. It depends on the row's number alone, so it is the
// same however the rows fall into commits.
type Draw struct {
	Kind DrawKind
	Type types.Type
	Args []*expr.Expr // of a walk, over the draws before it
}

// DrawKind says what is drawn.
type DrawKind uint8

// Every generator has the first three, in this order.
const (
	DrawNumber DrawKind = iota
	DrawSource
	DrawTime
	DrawUniform     // from 0 up to 1
	DrawNormal      // with mean 0 and deviation 1
	DrawExponential // with mean 1
	DrawUUID
	DrawWalk
)

// Generator translates the SELECT of a source. If query is nil it takes the stored one.
func Generator(source *catalog.Relation, query *sqlfront.Query, env *Env) (*ConnectorPlan, error) {
	return planGenerator(source, env, func(t *translation) resolve.Text { return t.connectorQuery(source, query) })
}

func planGenerator(source *catalog.Relation, env *Env, open func(*translation) resolve.Text) (*ConnectorPlan, error) {
	env.Defines = source
	t := newTranslation(env, fromHistory)
	text := open(t)
	if t.report.Failed() {
		return nil, t.report.Err()
	} else if !hasOnlyListAndWhere(text.Query) || text.Query.Select.WhereClause != nil {
		return nil, sqlerr.Unsupported("anything but a SELECT list in a generator").At(text.Query.Location).
			WithHint("Limit its rows with the option rows, and do the rest in a query on its stream.")
	}
	d := &draws{report: t.report, typer: t.typer}
	t.typer.SetIntrinsics(d)
	names := scope.Item{Name: "generator", Fields: scope.Fields{
		{Name: "n", Value: d.add(DrawNumber, types.Int8)}, {Name: "source", Value: d.add(DrawSource, types.Int4)},
	}}.Names()
	d.add(DrawTime, types.Timestamptz)
	outputs := t.binder(text).Within(scope.Of(names)).In("a generator", 0).SelectList(text.Query.Select.TargetList, names)
	row := t.assigner().connectorRow(env.Catalog.ByID(source.Connector.Into), scalar.Operands(outputs))
	if t.report.Failed() {
		return nil, t.report.Err()
	}
	return &ConnectorPlan{Row: lists.Map(row, scalar.ParamsToColumns), Draws: d.list, Bindings: t.bindings()}, nil
}

// draws collects the draws of a generator's select list. It implements typing.Intrinsics.
type draws struct {
	report *diag.Reporter
	typer  *typing.Typer
	list   []Draw
}

func (d *draws) add(kind DrawKind, typ types.Kind, args ...*expr.Expr) *expr.Expr {
	d.list = append(d.list, Draw{kind, typ.Type(), lists.Map(args, scalar.ParamsToColumns)})
	return d.ref(len(d.list) - 1)
}

// ref stands for a draw. It is a parameter until the end, because in the body of a function the columns are its arguments.
func (d *draws) ref(draw int) *expr.Expr {
	return &expr.Expr{Op: expr.Param, Type: d.list[draw].Type, Index: draw}
}

var (
	clockTypes = map[string]types.Kind{
		"now": types.Timestamptz, "current_timestamp": types.Timestamptz, "transaction_timestamp": types.Timestamptz,
		"statement_timestamp": types.Timestamptz, "clock_timestamp": types.Timestamptz,
		"localtimestamp": types.Timestamp, "current_date": types.Date, "localtime": types.Time,
	}
	drawParameters = map[string][]string{
		"random": {}, "gen_random_uuid": {}, "random_normal": {"mean", "sd"}, "random_exponential": {"mean"},
		"random_walk": {"start", "step", "low", "high"},
	}
)

// Call turns the functions that read the clock, and the random ones, into draws.
func (d *draws) Call(name string, location int32, args []scalar.Operand) *expr.Expr {
	if kind, ok := clockTypes[name]; ok && len(args) == 0 {
		return d.typer.Cast(scalar.Synthetic(d.ref(int(DrawTime))), kind.Type(), location)
	}
	parameters, ok := drawParameters[name]
	if !ok {
		return nil
	}
	if len(args) != len(parameters) {
		return d.report.Invalid(sqlerr.New(sqlerr.UndefinedFunction, "function %s takes %d arguments", name, len(parameters)).At(location))
	}
	values := make([]*expr.Expr, len(args))
	for i, arg := range args {
		if !isAssignable(arg.Type, types.Float8.Type()) {
			return d.report.Invalid(sqlerr.New(sqlerr.UndefinedFunction, "the %s of %s must be a number, not of type %s", parameters[i], name, arg.Type.Kind).At(arg.Location))
		}
		values[i] = d.typer.Coerce(arg, types.Float8.Type())
	}
	apply := func(operator string, a, b *expr.Expr) *expr.Expr { return expr.NewCall(operator, a.Type, a, b) }
	switch name {
	case "random":
		return d.add(DrawUniform, types.Float8)
	case "gen_random_uuid":
		return d.add(DrawUUID, types.UUID)
	case "random_normal":
		return apply("+", values[0], apply("*", values[1], d.add(DrawNormal, types.Float8)))
	case "random_exponential":
		return apply("*", values[0], d.add(DrawExponential, types.Float8))
	}
	return d.add(DrawWalk, types.Float8, values...)
}
