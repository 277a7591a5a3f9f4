package translate

import (
	"slices"
	"strings"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// windowForms lists the options that each kind of window needs, and those that it may have besides.
var windowForms = map[string]struct{ needs, takes []string }{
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

func (t *translator) checkOptions(clause *sqlfront.Window) {
	kind := string(clause.Kind)
	if countsRows(clause) {
		kind += " of ROWS"
	}
	form := windowForms[kind]
	allowed := slices.Concat(form.needs, form.takes)
	for _, option := range clause.Options {
		if !slices.Contains(allowed, option.Name) {
			t.fail(sqlerr.New(sqlerr.WindowingError, "option %s does not apply to WINDOW %s", option.Name, kind).
				At(option.Location).WithHint("It takes %s.", strings.Join(allowed, ", ")))
		}
	}
	for _, name := range form.needs {
		if clause.Option(name) == nil {
			t.fail(sqlerr.New(sqlerr.WindowingError, "WINDOW %s needs the option %s", kind, name).At(clause.Location))
		}
	}
	if advance := clause.Option("ADVANCE"); advance != nil && advance.Rows != countsRows(clause) {
		t.fail(sqlerr.New(sqlerr.WindowingError, "SIZE and ADVANCE must both be in ROWS, or both be lengths of time").At(advance.Location))
	}
}

// windowClause reads WINDOW kind (options) over a relation. It gives nil if that fails.
func (b binder) windowClause(clause *sqlfront.Window, in relation) *window {
	if b.streaming = true; clause.Kind != sqlfront.WSort {
		in = b.withStreamTime(in)
	}
	if b.checkOptions(clause); b.failed() || !b.needTime(in, "WINDOW "+string(clause.Kind), clause.Location) {
		return nil
	}
	w, options := b.newWindow(in.time), windowOptions{b, clause, b.columns[in.time].typ.Kind}
	w.slack, w.early, w.location = options.length("SLACK"), clause.Option("EARLY") != nil, clause.Location
	switch {
	case countsRows(clause):
		spec := &graph.RowWindow{Size: options.rows("SIZE")}
		if spec.Advance = spec.Size; clause.Kind == sqlfront.Slide {
			spec.Advance = options.rows("ADVANCE")
		}
		w.spec = spec
	case clause.Kind == sqlfront.Tumble:
		b.setTimeWindows(w, options.tumbling()).Fill = options.positiveLength("FILL")
	case clause.Kind == sqlfront.Slide:
		b.setTimeWindows(w, options.sliding())
	case clause.Kind == sqlfront.Resample:
		grid := &graph.Grid{Every: options.positiveLength("EVERY"), Within: options.length("WITHIN")}
		if w.spec = grid; options.timeKind.IsTimestamp() {
			grid.Origin = datetime.UnixEpoch
		}
		b.markBounds(w, 0)
	case clause.Kind == sqlfront.Session:
		w.spec = &graph.Session{Gap: options.positiveLength("GAP")}
	case clause.Kind == sqlfront.XSection:
		b.xsection(w, clause, in)
	}
	b.checkFanOut(w, clause.Location)
	return w
}

// windowOptions evaluates the options of a clause. One that is absent is 0.
type windowOptions struct {
	binder
	clause   *sqlfront.Window
	timeKind types.Kind
}

func (o windowOptions) length(name string) int64 {
	if option := o.clause.Option(name); option != nil {
		return o.duration(option.Value, o.timeKind, name)
	}
	return 0
}

func (o windowOptions) positiveLength(name string) int64 {
	if option := o.clause.Option(name); option != nil {
		return o.positiveDuration(option.Value, o.timeKind, name)
	}
	return 0
}

func (o windowOptions) rows(name string) int64 {
	value := o.clause.Option(name).Value
	return o.positive(o.setting(value, types.Int8, name).Int, value, name)
}
