package write

import (
	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

const (
	maxTemplateValues = 1024
	// bytesPerTemplateValue is the memory that a template is charged for each value. A template whose
	// parameters outgrow that is not used again.
	bytesPerTemplateValue = 2 << 10
)

// Template is a prepared INSERT … VALUES, compiled once to a program from its parameters to its rows.
// translate.InsertRows gives the expressions, with the same casts as a planned INSERT has.
type Template struct {
	// The template is valid while the catalog, the search path, and the zone and style in env stay the same.
	catalog *catalog.Snapshot
	path    catalog.Path
	env     eval.Env

	target  *catalog.Relation
	program *eval.Program // nil if the statement has to be planned for each set of values
	// drawing computes the values that draw from sequences, which are at the places in drawn. It runs only if the others are sound.
	drawing    *eval.Program
	drawn      []int
	parameters *train.Train
	bytes      int64 // retained in the session's account
}

// Template returns the template of a prepared INSERT. That is previous, which may be nil, if it is still
// valid. Otherwise it is a new one, which takes over the memory that previous has retained.
func (w *Writer) Template(previous *Template, statement sqlfront.Statement, parameters []types.Type) *Template {
	if previous != nil && w.isValid(previous) {
		return previous
	}
	env := w.session.Env.Translation(nil)
	t := &Template{catalog: env.Catalog, path: env.Path, env: w.session.Env.Evaluation(), parameters: train.New(parameters), bytes: previous.Bytes()}
	insert, _ := statement.(*sqlfront.Insert)
	if literal, ok := statement.(*sqlfront.LiteralInsert); ok && len(literal.Values) <= maxTemplateValues {
		insert, _ = literal.Full()
	}
	if insert == nil {
		return t
	}
	target, values := translate.InsertRows(insert, parameters, *env)
	mark, more := w.session.Memory.Mark(), max(0, len(values)*bytesPerTemplateValue-int(t.bytes))
	if len(values) == 0 || len(values) > maxTemplateValues || w.session.Memory.Take(more, "a prepared statement") != nil {
		return t
	}
	t.bytes += w.session.Memory.RetainSince(mark)
	t.target, t.env.Supervisor = target, templateSupervisor{t.env.Supervisor, t}
	t.compile(values)
	return t
}

// compile leaves program nil after an error, which planning the statement will report.
func (t *Template) compile(values []*expr.Expr) {
	var draws []*expr.Expr
	for i, value := range values {
		if value.Any(builtin.UsesSequence) {
			draws, t.drawn, values[i] = append(draws, value), append(t.drawn, i), expr.NewConst(train.Value{Type: value.Type, Null: true})
		}
	}
	var err error
	if t.drawing, err = eval.Compile(draws, &t.env); err == nil {
		t.program, _ = eval.Compile(values, &t.env)
	}
}

func (w *Writer) isValid(t *Template) bool {
	values := w.session.Settings.Current()
	return t.catalog == w.session.Transactions.Catalog() && t.path.Equal(w.session.Transactions.Path()) &&
		t.env.Zone == values.Zone && t.env.Style == values.Style
}

// Bytes returns the memory that the template retains, which is 0 for nil.
func (t *Template) Bytes() int64 {
	if t == nil {
		return 0
	}
	return t.bytes
}

// TemplateRows makes the rows of a template for some values of the parameters. The rows
// are nil if the statement has to be planned instead, as it has to be wherever there would be an error.
func (w *Writer) TemplateRows(t *Template, values []train.Value) (target *catalog.Relation, rows *train.Train) {
	program := t.program
	if program == nil || len(t.drawn) > 0 && !w.mayInsert(t.target) {
		return nil, nil
	}
	t.env.Now = w.session.Transactions.Current().Started()
	t.parameters.Reset()
	t.parameters.AppendValues(values...)
	results, failures := program.Run(t.parameters)
	if len(failures) == 0 && len(t.drawn) > 0 {
		var drawn []*train.Vector
		drawn, failures = t.drawing.Run(t.parameters)
		for i, at := range t.drawn {
			results[at] = drawn[i]
		}
	}
	if int64(t.parameters.Footprint()) > t.bytes {
		t.program, t.parameters = nil, nil
	}
	if len(failures) > 0 {
		return nil, nil
	}
	rows = train.New(t.target.Types())
	for i, result := range results {
		rows.Columns[i%len(rows.Columns)].AppendRow(result, 0)
	}
	rows.Len = len(results) / len(rows.Columns)
	return t.target, rows
}

// templateSupervisor drops a template's program once that has made large values, which it would otherwise keep.
type templateSupervisor struct {
	builtin.Supervisor
	template *Template
}

func (s templateSupervisor) Grow(bytes int) error {
	s.template.program = nil
	return s.Supervisor.Grow(bytes)
}
