package rel

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

// If the query of a derived stream computes a timestamp, as by parsing it, that column has no watermark, and
// the stream is ordered by _time. A reader would assume that the timestamp is the event time. Whatever goes by
// the default time column is therefore refused there, until the query or the stream has named _time.

// timeAmbiguity names the column that could be mistaken for the event time. The stream may be "".
type timeAmbiguity struct{ stream, column string }

// FlagStreamTime marks the _time of a relation as ambiguous, if it is such a stream. fields are what a query sees of it.
func (cs *Columns) FlagStreamTime(stream *catalog.Relation, rows Relation, fields scope.Fields) {
	if stream.Kind != catalog.DerivedStream || stream.Time != catalog.ByCommitTime || stream.Options.ChoseCommitTime {
		return
	}
	visible := fields.Visible()
	if i := slices.IndexFunc(visible, func(f scope.Field) bool { return f.Value.Type.IsTimestamp() }); i >= 0 {
		cs.list[rows.Time].ambiguity = &timeAmbiguity{stream.Name, visible[i].Name}
	}
}

// FlagKeptTime marks the _time that keep_time() adds to some outputs as ambiguous, if one of them is such a timestamp.
func (cs *Columns) FlagKeptTime(time int, outputs []scalar.Output) {
	i := slices.IndexFunc(outputs, func(o scalar.Output) bool {
		read := scalar.ColumnsIn(o.Expr)
		return o.Type.IsTimestamp() && o.Op != expr.Column && len(read) > 0 && !slices.Contains(read, time) && !builtin.ReadsClock(o.Expr)
	})
	if i >= 0 {
		cs.list[time].ambiguity = &timeAmbiguity{column: outputs[i].Name}
	}
}

// NoteNamed implements bind.Columns. A query that names _time means it.
func (cs *Columns) NoteNamed(id int) { cs.list[id].ambiguity = nil }

// CheckUnambiguous fails if something is to go by a default time column that is marked as ambiguous.
func (cs *Columns) CheckUnambiguous(time int, what string, location int32) {
	const bySink = `To go by "%s", write the rows to a stream that has it as its event time, as CREATE SINK does. `
	switch other := cs.list[time].ambiguity; {
	case other == nil:
	case other.stream == "":
		cs.report.Fail(sqlerr.New(sqlerr.WindowingError, `%s cannot go by column "%s"`, what, other.column).At(location).
			WithDetail("The query computes that column, so it has no watermark. The rows are ordered by _time, the time of each commit.").
			WithHint(bySink+`To go by _time, select it beside "%[1]s".`, other.column))
	default:
		cs.report.Fail(sqlerr.New(sqlerr.WindowingError, `%s cannot go by column "%s" of stream "%s"`, what, other.column, other.stream).At(location).
			WithDetail("The stream's query computes that column, so it has no watermark. The stream is ordered by _time, the time of each commit.").
			WithHint(bySink+`To go by _time, select it in a subquery, or define "%s" WITH (event_time = _time).`, other.column, other.stream))
	}
}
