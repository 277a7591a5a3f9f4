package windowclause

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/constant"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/syntax"
)

// Function reads the arguments of tumble() or hop() that follow the time column. The caller has checked their number.
func (r Reader) Function(name string, args []*pg.Node, location int32) (*rel.Window, graph.Windows) {
	const size, advance, offset = "the size of a window", "the advance of a window", "the offset of a window"
	args = append(slices.Clip(args), nil) // in case the offset is left out
	var spec *graph.TimeWindow
	if name == "tumble" {
		spec = r.setTimeWindows(r.tumbling(nil, constant.Named(args[0], size), constant.Named(args[1], offset)))
	} else {
		spec = r.setTimeWindows(r.sliding(constant.Named(args[1], size), constant.Named(args[0], advance), constant.Named(args[2], offset)))
	}
	r.checkTimeFanOut(spec, location)
	return r.window, spec.Windows
}

// sliding reads windows that may overlap. The Origin that it gives is the offset.
func (r Reader) sliding(size, advance, offset constant.Arg) graph.Windows {
	return graph.Windows{
		Size: r.length(size, r.constants.PositiveDuration), Advance: r.length(advance, r.constants.PositiveDuration),
		Origin: r.length(offset, r.constants.SignedDuration),
	}
}

// tumbling reads windows that follow each other, whose size may be in months. The calendar may be nil.
// The Origin that it gives is the offset.
func (r Reader) tumbling(calendar *graph.Calendar, size, offset constant.Arg) graph.Windows {
	windows := graph.Windows{Calendar: calendar}
	span := r.constants.Interval(size, r.timeKind)
	var shift datetime.Interval
	if offset.Node != nil {
		shift = r.constants.Interval(offset, r.timeKind)
	}
	switch {
	case span.Months == 0:
		windows.Size = r.constants.Positive(size, r.constants.Length(size, span))
		windows.Origin = r.constants.Length(offset, shift)
		if calendar != nil {
			calendar.Steady = windows.Size < datetime.Day && !r.typer.Env().Format1
		}
	case span.Days != 0 || span.Micros != 0:
		r.constants.Reject(size, "cannot mix months with shorter units")
	case int64(span.Months) > constant.MaxDuration/(31*datetime.Day):
		r.constants.Reject(size, "is too long")
	default:
		if windows.Calendar == nil {
			windows.Calendar = &graph.Calendar{}
		}
		windows.Size, windows.Origin = r.constants.Positive(size, int64(span.Months)), int64(shift.Months)
		shift.Months = 0
		windows.Calendar.Months, windows.Calendar.Shift = true, r.constants.Length(offset, shift)
	}
	windows.Advance = windows.Size
	return windows
}

// calendar reads TIME ZONE, or gives nil if there is none.
func (r Reader) calendar(clause *sqlfront.Window) *graph.Calendar {
	written := clause.Option("TIME ZONE")
	if written == nil {
		return nil
	}
	if r.timeKind != types.Timestamptz {
		r.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "TIME ZONE needs a time column of type %s, not %s", types.Timestamptz, r.timeKind).
			At(written.Location).WithHint("Use OFFSET to shift the windows."))
	}
	name := r.constants.Option(option(clause, "TIME ZONE"), types.Text)
	if r.typer.IsDescribing() || r.report.Failed() {
		return &graph.Calendar{}
	}
	zone, err := datetime.LookupZone(name.Text)
	r.report.Check(err, syntax.Location(written.Value))
	return &graph.Calendar{Zone: zone}
}

// setTimeWindows makes the window a TUMBLE or a SLIDE by time. The Origin given is an offset from the epoch.
func (r Reader) setTimeWindows(windows graph.Windows) *graph.TimeWindow {
	windows.Origin += windows.Epoch(r.timeKind)
	w, spec := r.window, &graph.TimeWindow{Windows: windows}
	if w.Spec = spec; windows.Calendar == nil {
		r.markBounds(windows.Size)
		return spec
	}
	// Their lengths vary, so each bound identifies a window, but the other bound cannot be computed from it.
	r.columns.At(w.Start).Bound, r.columns.At(w.End).Bound = &catalog.WindowBound{Window: w.Start}, &catalog.WindowBound{Window: w.End}
	return spec
}

// markBounds notes that the bounds of the window are a fixed distance apart.
func (r Reader) markBounds(size int64) {
	w := r.window
	r.columns.At(w.Start).Bound = &catalog.WindowBound{Window: w.Start, Size: size}
	r.columns.At(w.End).Bound = &catalog.WindowBound{Window: w.Start, Size: size, IsEnd: true}
}

// maxWindowsPerRow is three years' worth of seconds.
const maxWindowsPerRow = 100_000_000

func (r Reader) checkTimeFanOut(spec *graph.TimeWindow, location int32) {
	if calendar := spec.Windows.Calendar; calendar == nil || !calendar.Months {
		r.checkFanOut(max(spec.Windows.Size, spec.Fill), spec.Windows.Advance, location)
	}
}

// checkFanOut refuses windows that are a step apart, if a row that affects some length of time would give rise to too many.
func (r Reader) checkFanOut(length, step int64, location int32) {
	if step > 0 && length/step > maxWindowsPerRow {
		r.report.Fail(sqlerr.New(sqlerr.ProgramLimitExceeded, "each row would give rise to %d windows, and the limit is %d", length/step, maxWindowsPerRow).
			At(location).WithHint("Put the windows further apart, or have them reach less far."))
	}
}
