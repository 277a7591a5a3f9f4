package explain

import (
	"fmt"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

func (d describer) windowed(spec graph.Windowed) string {
	g, early := spec.Common(), ""
	if g.Early {
		early = "EARLY"
	}
	return words(d.grouping(g.Keys, g.Calls), "ON", d.inputs[0][g.Time], d.shape(spec), d.lengthOption("SLACK", g.Time, g.Slack), early)
}

func (d describer) shape(spec graph.Windowed) string {
	switch spec := spec.(type) {
	case *graph.TimeWindow:
		if spec.Labelled {
			return d.lengthOption("SIZE", spec.Time, spec.Windows.Size)
		}
		return words(d.windows(spec.Time, spec.Windows), d.lengthOption("FILL", spec.Time, spec.Fill))
	case *graph.Grid:
		return words("EVERY", d.length(spec.Time, spec.Every), "WITHIN", d.length(spec.Time, spec.Within))
	case *graph.Session:
		return "SESSION GAP " + d.length(spec.Time, spec.Gap)
	case *graph.RowWindow:
		if spec.Advance == spec.Size {
			return fmt.Sprintf("SIZE %d ROWS", spec.Size)
		}
		return fmt.Sprintf("SIZE %d ROWS ADVANCE %d ROWS", spec.Size, spec.Advance)
	case *graph.XSection:
		return d.xsection(spec)
	}
	return ""
}

func (d describer) windows(time int, windows graph.Windows) string {
	calendar, origin := windows.Calendar, windows.Origin-windows.Epoch(d.box.Input(0).Columns[time].Type.Kind)
	if origin%windows.Advance == 0 {
		origin = 0
	}
	if calendar != nil && calendar.Months {
		var offset string
		if origin != 0 {
			offset = months(origin)
		}
		if shift := Length(types.Interval, calendar.Shift); calendar.Shift != 0 && offset != "" {
			offset += " + " + shift
		} else if calendar.Shift != 0 {
			offset = shift
		}
		return words("SIZE", months(windows.Size), timeZone(calendar), clause("OFFSET", offset))
	}
	text := "SIZE " + d.length(time, windows.Size)
	if windows.Advance != windows.Size {
		text += " ADVANCE " + d.length(time, windows.Advance)
	}
	return words(text, timeZone(calendar), d.lengthOption("OFFSET", time, origin))
}

func timeZone(calendar *graph.Calendar) string {
	if calendar == nil || calendar.Zone == nil {
		return ""
	}
	return "TIME ZONE " + sqlfront.QuoteLiteral(calendar.Zone.Name())
}

func (d describer) xsection(spec *graph.XSection) string {
	var until, timeout string
	if spec.Until != nil {
		var results []string
		for _, c := range spec.UntilCalls {
			results = append(results, call(c, d.inputs[0]))
		}
		until = d.expr(spec.Until, slices.Concat(results, d.inputs[0]))
	}
	if spec.Timeout != 0 {
		timeout = Length(types.Interval, spec.Timeout)
	}
	return words(clause("UNTIL", until), clause("TIMEOUT", timeout))
}

// lengthOption is empty if the length is 0.
func (d describer) lengthOption(name string, time int, length int64) string {
	if length == 0 {
		return ""
	}
	return name + " " + d.length(time, length)
}
