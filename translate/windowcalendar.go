package translate

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// tumbling reads the SIZE, TIME ZONE and OFFSET of a time TUMBLE. The Origin that it gives is the offset.
func (o windowOptions) tumbling() graph.Windows {
	var offset *pg.Node
	if option := o.clause.Option("OFFSET"); option != nil {
		offset = option.Value
	}
	return o.tumblingWindows(o.timeKind, o.calendar(), lengthArgument{o.clause.Option("SIZE").Value, "SIZE"}, lengthArgument{offset, "OFFSET"})
}

// lengthArgument is an argument that gives a length of time, and what messages call it.
type lengthArgument struct {
	node *pg.Node
	what string
}

// tumblingWindows is what TUMBLE and tumble() have in common. The calendar and the offset's node may be nil.
func (b binder) tumblingWindows(timeKind types.Kind, calendar *graph.Calendar, size, offset lengthArgument) graph.Windows {
	windows := graph.Windows{Calendar: calendar}
	span := b.span(size.node, timeKind, size.what)
	var shift datetime.Interval
	if offset.node != nil {
		shift = b.span(offset.node, timeKind, offset.what)
	}
	switch {
	case span.Months == 0:
		windows.Size = b.positive(b.lengthOf(span, size.node, size.what), size.node, size.what)
		windows.Origin = b.lengthOf(shift, offset.node, offset.what)
		if calendar != nil {
			calendar.Steady = windows.Size < datetime.Day && !b.env.Eval.Format1
		}
	case span.Days != 0 || span.Micros != 0:
		b.outOfRange(size.node, size.what, "cannot mix months with shorter units")
	case int64(span.Months) > maxDuration/(31*datetime.Day):
		b.outOfRange(size.node, size.what, "is too long")
	default:
		if windows.Calendar == nil {
			windows.Calendar = &graph.Calendar{}
		}
		windows.Size, windows.Origin = b.positive(int64(span.Months), size.node, size.what), int64(shift.Months)
		shift.Months = 0
		windows.Calendar.Months, windows.Calendar.Shift = true, b.lengthOf(shift, offset.node, offset.what)
	}
	windows.Advance = windows.Size
	return windows
}

// sliding reads the SIZE, ADVANCE and OFFSET of a time SLIDE. The Origin that it gives is the offset.
func (o windowOptions) sliding() graph.Windows {
	windows := graph.Windows{Size: o.positiveLength("SIZE"), Advance: o.positiveLength("ADVANCE")}
	if option := o.clause.Option("OFFSET"); option != nil {
		windows.Origin = o.signedDuration(option.Value, o.timeKind, "OFFSET")
	}
	return windows
}

// calendar reads TIME ZONE, or gives nil if there is none.
func (o windowOptions) calendar() *graph.Calendar {
	option := o.clause.Option("TIME ZONE")
	if option == nil {
		return nil
	}
	if o.timeKind != types.Timestamptz {
		o.fail(sqlerr.New(sqlerr.DatatypeMismatch, "TIME ZONE needs a time column of type %s, not %s", types.Timestamptz, o.timeKind).
			At(option.Location).WithHint("Use OFFSET to shift the windows."))
	}
	name := o.setting(option.Value, types.Text, "TIME ZONE")
	if _, bound := o.env.Params.Values(); !bound || o.failed() {
		return &graph.Calendar{}
	}
	zone, err := datetime.LookupZone(name.Text)
	o.check(err, locationOf(option.Value))
	return &graph.Calendar{Zone: zone}
}
