package collect

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// The bits of WindowDef.FrameOptions.
const (
	frameWritten   = 0x1
	frameRows      = 0x4
	frameGroups    = 0x8
	frameExclusion = 0x38000
)

// frameStartBits has the bit for each way to start a frame. The bit for ending it in that way is the next higher one.
var frameStartBits = map[graph.BoundKind]int32{
	graph.UnboundedPreceding: 0x20, graph.UnboundedFollowing: 0x80, graph.CurrentRow: 0x200,
	graph.Preceding: 0x800, graph.Following: 0x2000,
}

func (k *Collector) readFrame(b bind.Binder, def *pg.WindowDef, order scalar.Order) graph.Frame {
	k.report.Refuse(def.FrameOptions&frameExclusion != 0, "EXCLUDE in a frame", def.Location)
	frame := graph.Frame{Unit: graph.Range}
	switch {
	case def.FrameOptions&frameRows != 0:
		frame.Unit = graph.Rows
	case def.FrameOptions&frameGroups != 0:
		if frame.Unit = graph.Groups; len(order) == 0 {
			k.report.Fail(sqlerr.New(sqlerr.WindowingError, "GROUPS mode requires an ORDER BY clause").At(def.Location))
		}
	case (def.StartOffset != nil || def.EndOffset != nil) && len(order) != 1:
		k.report.Fail(sqlerr.New(sqlerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column").At(def.Location))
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
	frame.Start.Offset = k.frameOffset(b, def.StartOffset, frame.Unit, order)
	frame.End.Offset = k.frameOffset(b, def.EndOffset, frame.Unit, order)
	return frame
}

func (k *Collector) frameOffset(b bind.Binder, node *pg.Node, unit graph.FrameUnit, order scalar.Order) train.Value {
	if node == nil {
		return train.Value{}
	}
	offset, kind := b.In("a frame", 0).Bind(node), types.Int8
	if unit == graph.Range {
		kind = k.distanceKind(order[0].Value.Type.Kind, offset)
	}
	value := k.typer.Constant(k.typer.Require(offset, kind.Type(), "a frame"), "argument of a frame", syntax.Location(node))
	switch {
	case value.Null:
		k.report.Fail(sqlerr.New(sqlerr.NullValueNotAllowed, "frame offset must not be null"))
	case value.Int < 0 || !(value.Float >= 0) || value.Decimal.IsNaN() || value.Decimal.Sign() < 0 || value.Interval.Compare(datetime.Interval{}) < 0:
		k.report.Fail(sqlerr.New(sqlerr.InvalidFrameOffset, "frame offset must not be negative"))
	}
	return value
}

// distanceKind is the kind of the distance between two values of the column that orders a RANGE frame.
// It fails if the offset cannot be of that kind.
func (k *Collector) distanceKind(column types.Kind, offset scalar.Operand) types.Kind {
	kind, feature := column, "RANGE with offset PRECEDING/FOLLOWING for column type "+column.String()
	switch {
	case column.IsInteger():
		kind = types.Int8
	case column.Layout() == types.Floats:
		kind = types.Float8
	case column == types.Date || column.IsTimestamp():
		kind = types.Interval
	default:
		k.report.Refuse(column != types.Numeric && column != types.Interval, feature, offset.Location)
	}
	k.report.Refuse(!builtin.CanCast(offset.Type, kind.Type(), builtin.Implicit), feature+" and offset type "+offset.Type.Kind.String(), offset.Location)
	return kind
}
