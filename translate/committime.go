package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
)

// A derived stream whose query computes a timestamp, as by parsing it, has no watermark for that column, and
// is ordered by _time. A reader would take the timestamp for its event time. What goes by the default time
// column is therefore refused there, until the query or the stream has named _time.

// doubtCommitTime marks the _time of such a stream, given the fields that a query sees of it.
func (t *translator) doubtCommitTime(stream *catalog.Relation, rows relation, fields []field) {
	if stream.Kind != catalog.DerivedStream || stream.Time != catalog.ByCommitTime || stream.Options.ChoseCommitTime {
		return
	}
	shown := visible(fields)
	if i := slices.IndexFunc(shown, func(f field) bool { return f.value.Type.IsTimestamp() }); i >= 0 {
		t.columns[rows.time].doubt = &timeDoubt{stream.Name, shown[i].name}
	}
}

// doubtKeptTime does the same for the _time that keep_time() adds to outputs of which one is such a timestamp.
func (t *translator) doubtKeptTime(time int, outputs []output) {
	i := slices.IndexFunc(outputs, func(o output) bool {
		read := idsIn(o.Expr)
		return o.Type.IsTimestamp() && o.Op != expr.Column && len(read) > 0 && !slices.Contains(read, time) && !builtin.ReadsClock(o.Expr)
	})
	if i >= 0 && !t.env.Eval.Format1 {
		t.columns[time].doubt = &timeDoubt{column: outputs[i].name}
	}
}

// timeDoubt names a column that could be taken for an event time, and is not. It may belong to no stream.
type timeDoubt struct{ stream, column string }

// noteNamed is told of each column that a query names.
func (t *translator) noteNamed(value *expr.Expr) {
	if value.Op == expr.Column {
		t.columns[value.Index].doubt = nil
	}
}

// checkUndoubted fails if the default time column of a relation is a _time that nobody has chosen.
func (t *translator) checkUndoubted(in relation, what string, location int32) {
	const bySink = `To go by "%s", write the rows to a stream that has it as its event time, as CREATE SINK does. `
	switch doubt := t.columns[in.time].doubt; {
	case doubt == nil:
	case doubt.stream == "":
		t.fail(sqlerr.New(sqlerr.WindowingError, `%s cannot go by column "%s"`, what, doubt.column).At(location).
			WithDetail("The query computes that column, so it has no watermark. The rows are ordered by _time, the time of each commit.").
			WithHint(bySink+`To go by _time, select it beside "%[1]s".`, doubt.column))
	default:
		t.fail(sqlerr.New(sqlerr.WindowingError, `%s cannot go by column "%s" of stream "%s"`, what, doubt.column, doubt.stream).At(location).
			WithDetail("The stream's query computes that column, so it has no watermark. The stream is ordered by _time, the time of each commit.").
			WithHint(bySink+`To go by _time, select it in a subquery, or define "%s" WITH (event_time = _time).`, doubt.column, doubt.stream))
	}
}
