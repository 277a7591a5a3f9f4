package translate

import (
	"slices"
	"strings"

	"aurora-sql/internal/sqlerr"
	"aurora-sql/sqlfront"
)

// windowForms lists the options that each kind of window needs, and those that it may have besides.
var windowForms = map[sqlfront.WindowKind]struct{ needs, takes []string }{
	sqlfront.Tumble:   {[]string{"SIZE"}, []string{"SLACK", "OFFSET"}},
	sqlfront.Slide:    {[]string{"SIZE", "ADVANCE"}, []string{"SLACK"}},
	sqlfront.Resample: {[]string{"EVERY", "WITHIN"}, []string{"SLACK"}},
	sqlfront.WSort:    {nil, []string{"SLACK"}},
}

func (t *translator) checkOptions(clause *sqlfront.Window) {
	form, known := windowForms[clause.Kind]
	t.refuse(!known, "WINDOW "+string(clause.Kind), clause.Location)
	allowed := slices.Concat(form.needs, form.takes)
	for _, option := range clause.Options {
		t.refuse(option.Rows, "a window of ROWS", option.Location)
		if !slices.Contains(allowed, option.Name) {
			t.fail(sqlerr.New(sqlerr.WindowingError, "option %s does not apply to WINDOW %s", option.Name, clause.Kind).
				At(option.Location).WithHint("It takes %s.", strings.Join(allowed, ", ")))
		}
	}
	for _, name := range form.needs {
		if clause.Option(name) == nil {
			t.fail(sqlerr.New(sqlerr.WindowingError, "WINDOW %s needs the option %s", clause.Kind, name).At(clause.Location))
		}
	}
}

// windowClause reads WINDOW kind (options) over a relation. It gives nil if that fails.
func (b binder) windowClause(clause *sqlfront.Window, in relation) *window {
	b.streaming = true
	if b.checkOptions(clause); b.failed() || !b.needTime(in, "WINDOW "+string(clause.Kind), clause.Location) {
		return nil
	}
	w, timeKind := b.newWindow(in.time), b.columns[in.time].typ.Kind
	w.kind = clause.Kind
	for _, option := range clause.Options {
		switch option.Name {
		case "SIZE":
			w.Size = b.positiveDuration(option.Value, timeKind, option.Name)
		case "ADVANCE", "EVERY":
			w.Advance = b.positiveDuration(option.Value, timeKind, option.Name)
		case "WITHIN":
			w.within = b.duration(option.Value, timeKind, option.Name)
		case "SLACK":
			w.slack = b.duration(option.Value, timeKind, option.Name)
		case "OFFSET":
			w.Origin += b.signedDuration(option.Value, timeKind, option.Name)
		}
	}
	if w.kind == sqlfront.Tumble {
		w.Advance = w.Size
	}
	b.markBounds(w, w.Size)
	return w
}
