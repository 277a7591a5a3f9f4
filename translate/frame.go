package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// The bits of WindowDef.FrameOptions. That for the end of a frame is twice that for its start.
const (
	frameWritten   = 0x1
	frameRows      = 0x4
	frameGroups    = 0x8
	frameExclusion = 0x38000
)

var frameStartBits = map[graph.BoundKind]int32{
	graph.UnboundedPreceding: 0x20, graph.UnboundedFollowing: 0x80, graph.CurrentRow: 0x200,
	graph.Preceding: 0x800, graph.Following: 0x2000,
}

var defaultFrame = graph.Frame{Unit: graph.Range, End: graph.FrameBound{Kind: graph.CurrentRow}}

// namedWindow is an item of the WINDOW clause.
type namedWindow struct {
	overCall // with no call
	name     string
	hasFrame bool
}

func (b binder) defineWindows(nodes []*pg.Node) {
	for _, node := range nodes {
		def := node.GetWindowDef()
		if slices.ContainsFunc(b.block.windows, func(w namedWindow) bool { return w.name == def.Name }) {
			b.fail(sqlerr.New(sqlerr.WindowingError, "window %q is already defined", def.Name).At(def.Location))
		}
		b.block.windows = append(b.block.windows, namedWindow{*b.defineWindow(def), def.Name, def.FrameOptions&frameWritten != 0})
	}
}

func (b binder) namedWindow(name string, location int32) namedWindow {
	at := slices.IndexFunc(b.block.windows, func(w namedWindow) bool { return w.name == name })
	if at < 0 {
		b.fail(sqlerr.New(sqlerr.UndefinedObject, "window %q does not exist", name).At(location))
		return namedWindow{}
	}
	w := b.block.windows[at]
	w.partition, w.ordering = mapped(w.partition, b.reuse), restated(w.ordering, b.reuse)
	return w
}

// windowOf reads what follows OVER.
func (b binder) windowOf(def *pg.WindowDef) *overCall {
	if def.Name == "" {
		return b.defineWindow(def)
	}
	named := b.namedWindow(def.Name, def.Location)
	return &named.overCall
}

func (b binder) defineWindow(def *pg.WindowDef) *overCall {
	b = b.in("window definitions", subqueries|aggregates)
	b.checkWidth(len(def.PartitionClause))
	w := &overCall{partition: mapped(def.PartitionClause, b.bindTyped), ordering: b.sortTerms(def.OrderClause, b.bindTyped)}
	for i, key := range w.partition {
		b.needEquality(key.Type, "equality", locationOf(def.PartitionClause[i]))
	}
	if def.Refname != "" {
		base := b.namedWindow(def.Refname, def.Location)
		misuse := func(format string) { b.fail(sqlerr.New(sqlerr.WindowingError, format, def.Refname).At(def.Location)) }
		switch {
		case len(w.partition) > 0:
			misuse("cannot override PARTITION BY clause of window %q")
		case len(w.ordering) > 0 && len(base.ordering) > 0:
			misuse("cannot override ORDER BY clause of window %q")
		case base.hasFrame:
			misuse("cannot copy window %q because it has a frame clause")
		}
		w.partition, w.ordering = base.partition, append(w.ordering, base.ordering...)
	}
	w.frame = b.frame(def, sortExprs(w.ordering))
	return w
}

func (b binder) frame(def *pg.WindowDef, order []*expr.Expr) graph.Frame {
	b.refuse(def.FrameOptions&frameExclusion != 0, "EXCLUDE in a frame", def.Location)
	frame := graph.Frame{Unit: graph.Range}
	switch {
	case def.FrameOptions&frameRows != 0:
		frame.Unit = graph.Rows
	case def.FrameOptions&frameGroups != 0:
		if frame.Unit = graph.Groups; len(order) == 0 {
			b.fail(sqlerr.New(sqlerr.WindowingError, "GROUPS mode requires an ORDER BY clause").At(def.Location))
		}
	case (def.StartOffset != nil || def.EndOffset != nil) && len(order) != 1:
		b.fail(sqlerr.New(sqlerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column").At(def.Location))
		return frame
	}
	for kind, bit := range frameStartBits {
		if def.FrameOptions&bit != 0 {
			frame.Start.Kind = kind
		}
		if def.FrameOptions&(bit<<1) != 0 {
			frame.End.Kind = kind
		}
	}
	frame.Start.Offset = b.frameOffset(def.StartOffset, frame.Unit, order)
	frame.End.Offset = b.frameOffset(def.EndOffset, frame.Unit, order)
	return frame
}

func (b binder) frameOffset(node *pg.Node, unit graph.FrameUnit, order []*expr.Expr) train.Value {
	if node == nil {
		return train.Value{}
	}
	o := b.in("a frame", 0).bind(node)
	kind := types.Int8
	if unit == graph.Range {
		kind = b.rangeKind(order[0].Type.Kind, o)
	}
	value := b.constantOf(b.demand(o, kind, "a frame"), node, "argument of a frame")
	switch {
	case value.Null:
		b.fail(sqlerr.New(sqlerr.NullValueNotAllowed, "frame offset must not be null"))
	case value.Int < 0 || !(value.Float >= 0) || value.Decimal.IsNaN() || value.Decimal.Sign() < 0 || value.Interval.Compare(datetime.Interval{}) < 0:
		b.fail(sqlerr.New(sqlerr.InvalidFrameOffset, "frame offset must not be negative"))
	}
	return value
}

// rangeKind is the kind of the distance between two values of the ordering column.
func (t *translator) rangeKind(ordering types.Kind, offset operand) types.Kind {
	kind := ordering
	switch {
	case ordering.IsInteger():
		kind = types.Int8
	case ordering.Layout() == types.Floats:
		kind = types.Float8
	case ordering == types.Date || ordering.IsTimestamp():
		kind = types.Interval
	case ordering != types.Numeric && ordering != types.Interval:
		t.refuse(true, "RANGE with offset PRECEDING/FOLLOWING for column type "+ordering.String(), offset.location)
	}
	t.refuse(!canCast(offset.Type, kind.Type(), builtin.Implicit),
		"RANGE with offset PRECEDING/FOLLOWING for column type "+ordering.String()+" and offset type "+offset.Type.Kind.String(), offset.location)
	return kind
}
