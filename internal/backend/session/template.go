package session

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

const (
	maxTemplateValues = 1024
	// bytesPerTemplateValue is what a template is taken to keep for each value. Larger parameters end its use.
	bytesPerTemplateValue = 2 << 10
)

// template is a prepared INSERT … VALUES, compiled once to a program from its parameters to its rows.
type template struct {
	functions
	catalog *catalog.Snapshot
	path    catalog.Path
	env     eval.Env

	target     *catalog.Relation
	program    *eval.Program // nil if the statement has to be compiled for each set of values
	parameters *train.Train
	bytes      int // that its statement has been charged
}

// Grow implements builtin.Supervisor. A program that has made large values is not kept.
func (t *template) Grow(bytes int) error {
	t.program = nil
	return t.functions.Grow(bytes)
}

// bindInsert is bind for an INSERT that needs no plan. It gives nil for any other statement, and
// wherever there would be an error.
func (s *Session) bindInsert(statement *prepared, values []train.Value) *command {
	if statement.plans == 1 || s.checkNotFailed(statement.statement) != nil { // most are never bound again
		return nil
	}
	switch statement.statement.(type) {
	case *sqlfront.Insert, *sqlfront.LiteralInsert:
	default:
		return nil
	}
	t := statement.template
	if !t.isCurrent(s) {
		t = s.newTemplate(statement)
		statement.template = t
	}
	if rows := t.rows(values); rows != nil {
		cmd := s.insertCommand(t.target, rows)
		cmd.statement = statement.statement
		return cmd
	}
	return nil
}

func (t *template) isCurrent(s *Session) bool {
	return t != nil && t.catalog == s.definitions() && slices.Equal(t.path, s.settings.path) &&
		t.env.Zone == s.settings.zone && t.env.Style == s.settings.style
}

func (s *Session) newTemplate(statement *prepared) *template {
	env := s.environment(nil)
	t := &template{functions: functions{s}, catalog: env.Catalog, path: env.Path, env: s.evaluation(), parameters: train.New(statement.parameters)}
	if statement.template != nil {
		t.bytes = statement.template.bytes
	}
	insert, _ := statement.statement.(*sqlfront.Insert)
	if literal, ok := statement.statement.(*sqlfront.LiteralInsert); ok && len(literal.Values) <= maxTemplateValues {
		insert, _ = literal.Full()
	}
	if insert == nil {
		return t
	}
	target, values := translate.InsertRows(insert, statement.parameters, *env)
	more := max(0, len(values)*bytesPerTemplateValue-t.bytes)
	if len(values) == 0 || len(values) > maxTemplateValues || s.take(more, "a prepared statement") != nil {
		return t
	}
	s.passing, s.kept, statement.bytes, t.bytes = s.passing-int64(more), s.kept+int64(more), statement.bytes+int64(more), t.bytes+more
	t.target, t.env.Supervisor = target, t
	t.program, _ = eval.Compile(values, &t.env) // the general path reports any error
	return t
}

// rows gives nil if it cannot make them.
func (t *template) rows(values []train.Value) *train.Train {
	program := t.program
	if program == nil {
		return nil
	}
	t.env.Now = t.session.begin().started
	t.parameters.Reset()
	t.parameters.AppendValues(values...)
	results, failures := program.Run(t.parameters)
	if t.parameters.Footprint() > t.bytes {
		t.program, t.parameters = nil, nil
	}
	if len(failures) > 0 {
		return nil
	}
	rows := train.New(t.target.Types())
	for i, result := range results {
		rows.Columns[i%len(rows.Columns)].AppendRow(result, 0)
	}
	rows.Len = len(results) / len(rows.Columns)
	return rows
}
