package translate

import (
	"aurora-sql/internal/datetime"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/types"
)

// tumbling reads the SIZE, TIME ZONE and OFFSET of a time TUMBLE. The Origin that it gives is the offset.
func (o windowOptions) tumbling() graph.Windows {
	windows := graph.Windows{Calendar: o.calendar()}
	sizeNode := o.clause.Option("SIZE").Value
	size := o.span(sizeNode, o.timeKind, "SIZE")
	var offset datetime.Interval
	offsetNode := sizeNode
	if option := o.clause.Option("OFFSET"); option != nil {
		offset, offsetNode = o.span(option.Value, o.timeKind, "OFFSET"), option.Value
	}
	switch {
	case size.Months == 0:
		windows.Size = o.positive(o.lengthOf(size, sizeNode, "SIZE"), sizeNode, "SIZE")
		windows.Origin = o.lengthOf(offset, offsetNode, "OFFSET")
	case size.Days != 0 || size.Micros != 0:
		o.outOfRange(sizeNode, "SIZE", "cannot mix months with shorter units")
	case int64(size.Months) > maxDuration/(31*datetime.Day):
		o.outOfRange(sizeNode, "SIZE", "is too long")
	default:
		if windows.Calendar == nil {
			windows.Calendar = &graph.Calendar{}
		}
		windows.Size, windows.Origin = o.positive(int64(size.Months), sizeNode, "SIZE"), int64(offset.Months)
		offset.Months = 0
		windows.Calendar.Months, windows.Calendar.Shift = true, o.lengthOf(offset, offsetNode, "OFFSET")
	}
	windows.Advance = windows.Size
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
