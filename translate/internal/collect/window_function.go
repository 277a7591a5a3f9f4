package collect

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/ordering"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// WindowFunction implements bind.Collector.
func (k *Collector) WindowFunction(b bind.Binder, name string, node *pg.FuncCall) *expr.Expr {
	k.report.Refuse(node.AggWithinGroup, "OVER with WITHIN GROUP", node.Location)
	k.report.Refuse(node.AggDistinct, "DISTINCT in a window function", node.Location)
	k.report.Refuse(len(node.AggOrder) > 0, "ORDER BY in the arguments of a window function", node.Location)
	b = b.In("the arguments of a window function", bind.AllowSubqueries|bind.AllowAggregates)
	c := &ordering.OverCall{}
	if node.Over.Name == "" {
		c.Window = k.readWindow(b, node.Over)
	} else {
		c.Window = k.namedWindow(node.Over.Name, node.Over.Location).Window
	}
	var result types.Type
	if bind.WindowFunctions[name] == nil {
		c.Call, result = k.readAggregate(b, name, node)
	} else if result = k.readWindowFunction(b, c, name, node); c.Call == nil {
		return scalar.Null(result)
	}
	k.report.Charge(len(k.Calls.Overs))
	if at := slices.IndexFunc(k.Calls.Overs, c.Equal); at >= 0 {
		return k.resultOf(c.Call, k.Calls.Overs[at].Call.ID)
	}
	c.Call.ID, k.Calls.Overs = k.columns.New(name, result), append(k.Calls.Overs, c)
	return k.resultOf(c.Call, c.Call.ID)
}

// readWindowFunction fills in the call and its offset, and gives the type of its result. It leaves the call
// nil if the result is NULL for every row.
func (k *Collector) readWindowFunction(b bind.Binder, c *ordering.OverCall, name string, node *pg.FuncCall) types.Type {
	k.report.Refuse(node.AggFilter != nil, "FILTER on a window function that is not an aggregate", node.Location)
	args := lists.Map(node.Args, b.Bind)
	forms := lists.Filter(bind.WindowFunctions[name], func(form []types.Kind) bool { return len(form) == len(args) })
	if _, err := builtin.Choose(name, forms, scalar.TypesOf(args)); !k.report.Check(err, node.Location) {
		return types.Text.Type()
	}
	offset, isNull := slices.Index(forms[0], types.Int4), false
	if c.Offset = 1; offset >= 0 {
		e := k.typer.Coerce(args[offset], types.Int4.Type())
		k.report.Refuse(!scalar.ReadsNoColumn(e), "an offset of "+name+" that is not constant", args[offset].Location)
		value := k.typer.Constant(e, "offset", syntax.Location(node.Args[offset]))
		c.Offset, isNull, args = value.Int, value.Null, slices.Delete(args, offset, offset+1)
	}
	var values []*expr.Expr
	result := types.Int8.Type()
	switch {
	case len(args) > 0:
		values, result = k.typer.Unify(name, args...)
	case name == "ntile":
		result = types.Int4.Type()
	case name == "percent_rank" || name == "cume_dist":
		result = types.Float8.Type()
	}
	if !isNull {
		c.Call = &rel.Call{Name: name, Args: values, Location: node.Location}
	}
	return result.WithMod(-1)
}

// namedWindow is an item of the standard WINDOW clause.
type namedWindow struct {
	ordering.Window
	name     string
	hasFrame bool
}

// DefineWindows reads the standard WINDOW clause.
func (k *Collector) DefineWindows(b bind.Binder, nodes []*pg.Node) {
	for _, node := range nodes {
		def := node.GetWindowDef()
		if slices.ContainsFunc(k.windows, func(w namedWindow) bool { return w.name == def.Name }) {
			k.report.Fail(sqlerr.New(sqlerr.WindowingError, "window %q is already defined", def.Name).At(def.Location))
		}
		k.windows = append(k.windows, namedWindow{k.readWindow(b, def), def.Name, def.FrameOptions&frameWritten != 0})
	}
}

func (k *Collector) namedWindow(name string, location int32) namedWindow {
	at := slices.IndexFunc(k.windows, func(w namedWindow) bool { return w.name == name })
	if at < 0 {
		k.report.Fail(sqlerr.New(sqlerr.UndefinedObject, "window %q does not exist", name).At(location))
		return namedWindow{}
	}
	w := k.windows[at]
	w.Partition, w.Order = lists.Map(w.Partition, k.report.Reuse), w.Order.Rewritten(k.report.Reuse)
	return w
}

// readWindow reads a window in parentheses, which may build on a named one.
func (k *Collector) readWindow(b bind.Binder, def *pg.WindowDef) ordering.Window {
	b = b.In("window definitions", bind.AllowSubqueries|bind.AllowAggregates)
	syntax.CheckWidth(len(def.PartitionClause), k.report)
	w := ordering.Window{Partition: lists.Map(def.PartitionClause, b.BindTyped), Order: b.Order(def.OrderClause, b.BindTyped)}
	for i, key := range w.Partition {
		k.typer.NeedEquality(key.Type, syntax.Location(def.PartitionClause[i]))
	}
	if def.Refname != "" {
		base := k.namedWindow(def.Refname, def.Location)
		misuse := func(format string) {
			k.report.Fail(sqlerr.New(sqlerr.WindowingError, format, def.Refname).At(def.Location))
		}
		switch {
		case len(w.Partition) > 0:
			misuse("cannot override PARTITION BY clause of window %q")
		case len(w.Order) > 0 && len(base.Order) > 0:
			misuse("cannot override ORDER BY clause of window %q")
		case base.hasFrame:
			misuse("cannot copy window %q because it has a frame clause")
		}
		w.Partition, w.Order = base.Partition, append(w.Order, base.Order...)
	}
	w.Frame = k.readFrame(b, def, w.Order)
	return w
}
