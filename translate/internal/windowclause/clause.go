// Package windowclause reads streaming windows: the clause WINDOW kind (options), and the arguments of
// tumble() and hop().
package windowclause

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/collect"
	"aurora-sql/translate/internal/constant"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/typing"
)

// forms lists the options that each kind of window needs, and those that it may have besides.
var forms = map[string]struct{ needs, takes []string }{
	"TUMBLE":         {[]string{"SIZE"}, []string{"SLACK", "EARLY", "TIME ZONE", "OFFSET", "FILL"}},
	"SLIDE":          {[]string{"SIZE", "ADVANCE"}, []string{"SLACK", "EARLY", "OFFSET"}},
	"TUMBLE of ROWS": {[]string{"SIZE"}, []string{"SLACK", "EARLY"}},
	"SLIDE of ROWS":  {[]string{"SIZE", "ADVANCE"}, []string{"SLACK", "EARLY"}},
	"SESSION":        {[]string{"GAP"}, []string{"SLACK", "EARLY"}},
	"XSECTION":       {nil, []string{"UNTIL", "TIMEOUT", "EARLY"}},
	"RESAMPLE":       {[]string{"EVERY", "WITHIN"}, []string{"SLACK", "EARLY"}},
	"WSORT":          {nil, []string{"SLACK"}},
}

func countsRows(clause *sqlfront.Window) bool {
	size := clause.Option("SIZE")
	return size != nil && size.Rows && (clause.Kind == sqlfront.Tumble || clause.Kind == sqlfront.Slide)
}

// CheckOptions checks that a clause has the options that its kind needs, and no others.
func CheckOptions(clause *sqlfront.Window) error {
	kind := string(clause.Kind)
	if countsRows(clause) {
		kind += " of ROWS"
	}
	form := forms[kind]
	allowed := slices.Concat(form.needs, form.takes)
	for _, option := range clause.Options {
		if !slices.Contains(allowed, option.Name) {
			return sqlerr.New(sqlerr.WindowingError, "option %s does not apply to WINDOW %s", option.Name, kind).
				At(option.Location).WithHint("It takes %s.", strings.Join(allowed, ", "))
		}
	}
	for _, name := range form.needs {
		if clause.Option(name) == nil {
			return sqlerr.New(sqlerr.WindowingError, "WINDOW %s needs the option %s", kind, name).At(clause.Location)
		}
	}
	if advance := clause.Option("ADVANCE"); advance != nil && advance.Rows != countsRows(clause) {
		return sqlerr.New(sqlerr.WindowingError, "SIZE and ADVANCE must both be in ROWS, or both be lengths of time").At(advance.Location)
	}
	return nil
}

// Reader reads one window.
type Reader struct {
	report    *diag.Reporter
	typer     *typing.Typer
	columns   *rel.Columns
	binder    bind.Binder
	constants constant.Evaluator
	window    *rel.Window
	timeKind  types.Kind
}

// NewReader begins a window that goes by a time column.
func NewReader(report *diag.Reporter, typer *typing.Typer, columns *rel.Columns, binder bind.Binder, time int) Reader {
	return Reader{report, typer, columns, binder, constant.NewEvaluator(report, typer, binder), columns.NewWindow(time), columns.At(time).Type.Kind}
}

// option is the argument of an option. Its node is nil if the clause lacks it.
func option(clause *sqlfront.Window, name string) constant.Arg {
	if option := clause.Option(name); option != nil {
		return constant.Named(option.Value, name)
	}
	return constant.Named(nil, name)
}

// length evaluates a length of time with one of the Evaluator's methods. An absent one is 0.
func (r Reader) length(arg constant.Arg, evaluate func(constant.Arg, types.Kind) int64) int64 {
	if arg.Node == nil {
		return 0
	}
	return evaluate(arg, r.timeKind)
}

// Clause reads a clause that has passed CheckOptions, over a relation. until collects the aggregates of an
// XSECTION's UNTIL, which are needed after every row, and so are kept apart from those of the select list.
func (r Reader) Clause(clause *sqlfront.Window, in rel.Relation, until *collect.Collector) *rel.Window {
	w, size, advance := r.window, option(clause, "SIZE"), option(clause, "ADVANCE")
	positive := func(name string) int64 { return r.length(option(clause, name), r.constants.PositiveDuration) }
	w.Slack, w.Early, w.Location = r.length(option(clause, "SLACK"), r.constants.Duration), clause.Option("EARLY") != nil, clause.Location
	switch {
	case countsRows(clause):
		rows := func(arg constant.Arg) int64 {
			return r.constants.Positive(arg, r.constants.Option(arg, types.Int8).Int)
		}
		spec := &graph.RowWindow{Size: rows(size)}
		if spec.Advance = spec.Size; clause.Kind == sqlfront.Slide {
			spec.Advance = rows(advance)
		}
		w.Spec = spec
	case clause.Kind == sqlfront.Tumble:
		spec := r.setTimeWindows(r.tumbling(r.calendar(clause), size, option(clause, "OFFSET")))
		spec.Fill = positive("FILL")
		r.checkTimeFanOut(spec, clause.Location)
	case clause.Kind == sqlfront.Slide:
		r.checkTimeFanOut(r.setTimeWindows(r.sliding(size, advance, option(clause, "OFFSET"))), clause.Location)
	case clause.Kind == sqlfront.Resample:
		grid := &graph.Grid{Every: positive("EVERY"), Within: r.length(option(clause, "WITHIN"), r.constants.Duration)}
		if w.Spec = grid; r.timeKind.IsTimestamp() {
			grid.Origin = datetime.UnixEpoch
		}
		r.markBounds(0)
		r.checkFanOut(2*grid.Within, grid.Every, clause.Location)
	case clause.Kind == sqlfront.Session:
		w.Spec = &graph.Session{Gap: positive("GAP")}
	case clause.Kind == sqlfront.XSection:
		r.xsection(clause, in, until)
	}
	return w
}

func (r Reader) xsection(clause *sqlfront.Window, in rel.Relation, collector *collect.Collector) {
	w, until, timeout := r.window, clause.Option("UNTIL"), clause.Option("TIMEOUT")
	spec := &graph.XSection{Committed: graph.None}
	w.Spec, w.Close = spec, rel.CloseCondition{Committed: graph.None}
	if until == nil && timeout == nil {
		r.report.Fail(sqlerr.New(sqlerr.WindowingError, "WINDOW XSECTION needs the option UNTIL or TIMEOUT").At(clause.Location))
	}
	if until != nil {
		w.Close.Until = r.binder.CollectingIn(collector).In("UNTIL", bind.AllowAggregates).BindAs(until.Value, types.Bool, "UNTIL")
		w.Close.Calls = collector.Calls.Aggregates
	}
	if timeout == nil {
		return
	}
	if spec.Timeout = r.constants.PositiveDuration(option(clause, "TIMEOUT"), types.Timestamptz); in.Endless() {
		return
	}
	at := slices.IndexFunc(in.IDs, func(id int) bool { return r.columns.At(id).Name == catalog.CommitTimeName && in.IsTime(id) })
	if at < 0 {
		r.report.Fail(sqlerr.Unsupported("TIMEOUT over history that has no column _time").At(timeout.Location).
			WithHint("Select _time in the subquery, so that it is known when each row arrived."))
		return
	}
	w.Close.Committed = in.IDs[at]
}
