// Package watermark works out which watermarks a query is waiting for, and makes the ticks by which the clock
// delivers them.
//
// It has no locks and no goroutines. An Alarm belongs to whoever drives its query.
package watermark

import (
	"aurora-sql/exec/stream"
	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/window"
)

// Need is a watermark that a stream has yet to reach before a box can send something.
type Need struct {
	Stream    *stream.Stream
	Column    int // of the stream, or commitlog.CommitTime
	Watermark int64
}

// Due is when the clock alone will have met the need, or an earlier time at which to ask again.
// It is math.MaxInt64 if only a write can meet it.
func (n Need) Due(now int64) int64 { return n.Stream.Ticker().ClockReaches(n.Column, n.Watermark, now) }

// Text formats the watermark as a value of its column.
func (n Need) Text(zone *datetime.Zone) string {
	return codec.Format(n.Stream.WatermarkValue(n.Column, n.Watermark), zone)
}

// Tracer follows wanted watermarks upstream, to the streams that have to reach them. Rows that a box on the
// way holds back may delay them further, but that box then waits for something itself, which is traced in its turn.
type Tracer struct {
	// Local stops the trace at the query's own scans, and lists even the needs that have been met.
	Local bool
	// Branches must be set if two paths may lead to one box, or the work could grow exponentially.
	Branches bool
	// Needs gathers the results.
	Needs []Need

	seen map[tracedColumn]int64 // the greatest watermark wanted of each column; nil unless Branches
}

type tracedColumn struct {
	box    *graph.Box
	column int
}

// Trace adds what the inputs have to reach for a watermark to come to a box, in a column of one of its ports.
func (t *Tracer) Trace(inputs stream.Inputs, box *graph.Box, port, column int, watermark int64) {
	if t.Branches {
		t.seen = map[tracedColumn]int64{}
	}
	t.port(inputs, box, port, column, watermark)
}

func (t *Tracer) port(inputs stream.Inputs, box *graph.Box, port, column int, watermark int64) {
	from := box.Inputs[port].Box
	if !from.Schema.Endless || column == graph.None {
		return
	}
	if t.seen != nil {
		if wanted, ok := t.seen[tracedColumn{from, column}]; ok && wanted >= watermark {
			return
		}
		t.seen[tracedColumn{from, column}] = watermark
	}
	if scan, ok := from.Spec.(*graph.Scan); ok {
		t.stream(inputs.StreamAt(from), scan.Columns[column], watermark)
		return
	}
	for _, origin := range from.Spec.Origins(from, column) {
		wanted := watermark
		if origin.Windows != nil {
			wanted = closing(*origin.Windows, origin.IsEnd, wanted)
		}
		t.port(inputs, from, origin.Port, origin.Column, saturating.Add(wanted, origin.Lag))
	}
}

// closing is the time that closes all the windows whose start, or end, is before a bound.
func closing(windows graph.Windows, isEnd bool, bound int64) int64 {
	hopping := window.Of(windows)
	span := hopping.Span(saturating.Sub(bound, 1))
	if isEnd {
		return hopping.End(saturating.Sub(span.First, 1))
	}
	return hopping.End(span.Last)
}

func (t *Tracer) stream(s *stream.Stream, column int, watermark int64) {
	switch q := s.Producer(); {
	case !t.Local && s.Watermark(column) >= watermark:
	case t.Local || q == nil:
		t.Needs = append(t.Needs, Need{s, column, watermark})
	case column == commitlog.CommitTime:
		// A tick of any input reaches a derived stream.
		if root := q.Live().Root(); root != nil {
			t.stream(root, column, watermark)
		}
	default:
		t.port(q.Inputs(), q.Graph().Output(), 0, column, watermark)
	}
}
