// Package present tracks where a query reads the present time, as by now() or 'today'.
//
// In most queries now() is fixed: it is the time of the transaction, or of a row's commit. In a result that
// is kept current (a materialized view, or EMIT CHANGES) it advances. Such a query may compare rows with it,
// for which the relational builder adds Clock boxes. Any other use would keep the value that it had at first,
// and is refused.
package present

import (
	"cmp"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/temporal"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/scalar"
)

// CommitTimeHint is the advice for a query that probably wants the time of each row's commit.
const CommitTimeHint = "For the time of a row's commit, use _time, or commit_time() where there is no such column."

// Tracker knows what the present means in one translation, and where the text reads it.
type Tracker struct {
	report       *diag.Reporter
	emitsChanges bool
	survey       *Survey              // nil unless the query is only being searched for its readings
	via          []Mention            // the views and routines that lead from the statement to the text being read
	locations    map[*expr.Expr]int32 // of the readings in the statement's own text
	indirect     []*expr.Expr         // see NoteIndirect
}

// NewTracker makes a tracker. If survey is not nil, the readings are recorded there and none is refused.
func NewTracker(report *diag.Reporter, survey *Survey) *Tracker {
	return &Tracker{report: report, survey: survey, locations: map[*expr.Expr]int32{}}
}

// SetEmitsChanges says whether the result is kept current, and so may retract rows.
func (t *Tracker) SetEmitsChanges(emits bool) { t.emitsChanges = emits }

// EmitsChanges reports whether the result is kept current.
func (t *Tracker) EmitsChanges() bool { return t.emitsChanges }

// Advances reports whether now() follows the clock while the query runs.
func (t *Tracker) Advances() bool { return t.emitsChanges && t.survey == nil }

// IsSurveying reports whether the query is only being searched for its readings.
func (t *Tracker) IsSurveying() bool { return t.survey != nil }

// FollowsClock reports whether an expression reads an advancing present, and only in comparisons that a
// Clock box can keep current.
func (t *Tracker) FollowsClock(e *expr.Expr) bool {
	if !t.Advances() || !e.Any(builtin.IsNow) {
		return false
	}
	t.report.Charge(scalar.Size(e) * scalar.Height(e))
	return !t.report.Failed() && uncomparedReading(e) == nil
}

// NeedsComparison reports whether an expression, such as now() - ts, cannot be kept current as it is,
// but could be as a part of a comparison.
func (t *Tracker) NeedsComparison(e *expr.Expr) bool {
	return t.Advances() && e.Any(builtin.IsNow) && !t.FollowsClock(e) && !scalar.IsVolatile(e)
}

// uncomparedReading finds a reading of the present that is in no comparison which can be kept current, or gives nil.
func uncomparedReading(e *expr.Expr) *expr.Expr {
	_, reading := temporal.Comparisons(e)
	return reading
}

// CheckNotFrozen refuses an advancing present in expressions that are not evaluated again as time passes.
func (t *Tracker) CheckNotFrozen(exprs ...*expr.Expr) {
	for _, e := range exprs {
		e.Any(func(node *expr.Expr) bool {
			if t.Advances() && (builtin.IsNow(node) || node.Op == expr.Call && node.Name == "clock_timestamp") {
				t.report.Fail(t.ErrFrozen(cmp.Or(uncomparedReading(e), node)))
			}
			return t.report.Failed()
		})
	}
}

// NoteIndirect records expressions that the query evaluates but no box lists: the functions of users' aggregates.
func (t *Tracker) NoteIndirect(exprs ...*expr.Expr) { t.indirect = append(t.indirect, exprs...) }

// CheckIndirect is CheckNotFrozen for what NoteIndirect has recorded.
func (t *Tracker) CheckIndirect() { t.CheckNotFrozen(t.indirect...) }

// ErrFrozen is the error for a reading of the present that cannot be kept current.
func (t *Tracker) ErrFrozen(reading *expr.Expr) *sqlerr.Error {
	location, isWritten := t.locations[reading]
	if !isWritten {
		location = diag.Nowhere
	}
	return sqlerr.New(sqlerr.FeatureNotSupported, "this use of the present time cannot be kept current").At(location).
		WithDetail("A result that is kept current can only compare the rows of a stream, a table or a view with the clock, as in ts > now() - interval '1 hour'.").
		WithHint(CommitTimeHint + " For the present, call now() in the query that reads the result.")
}

// ErrOverClock is the error for an operator that needs final rows, and whose input is compared with the present.
func ErrOverClock(what string) *sqlerr.Error {
	return sqlerr.Unsupported("%s over a comparison with now()", what).
		WithDetail("It needs rows that are final, and the passing of time would take them back.").
		WithHint("Compare with now() afterwards, as in HAVING or in the query that reads the result. " + CommitTimeHint)
}
