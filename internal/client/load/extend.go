package load

import (
	"context"
	"slices"
	"strings"

	"aurora-sql/internal/client/tabular"
	"aurora-sql/internal/value/types"
)

// extendSurvey continues the survey of a pipe with a record beyond its sample, which may have new keys or resolve an
// ambiguity.
func (s *sender) extendSurvey(ctx context.Context, record tabular.Record, names []string) (err error) {
	s.survey.extend(names)
	for i := s.surveyed; i < len(record.Cells); i++ {
		if c := s.survey.columns[i]; s.targets[c] == "" && !s.isNull(record.Cells[i]) && !s.ignores(c.name) {
			if err := s.addColumn(ctx, i, record.Place); err != nil {
				return err
			}
		}
	}
	for i, f := range s.fields {
		if c := s.survey.columns[f.source]; f.source < len(record.Cells) && s.mayDisambiguate(c, f.sqlType.Kind, record.Cells[f.source]) {
			s.survey.add(c, record.Cells[f.source], record.Place)
			if s.fields[i].convert, err = s.converterFor(c, f.sqlType.Kind); err != nil {
				return err
			}
		}
	}
	return nil
}

// mayDisambiguate is true of a value that may be the first to show how its column is written.
func (s *sender) mayDisambiguate(c *column, kind types.Kind, cell tabular.Cell) bool {
	switch {
	case s.isNull(cell):
		return false
	case isNumber(kind):
		return c.numbers.isOpen() && cell.Kind != tabular.Number && strings.ContainsAny(plainForm(cell.Text), ".,")
	case isTime(kind):
		return c.values == 0 || s.DateOrder == "" && c.times.isOpen() && yearUnclear.MatchString(plainForm(strings.TrimSpace(cell.Text)))
	}
	return false
}

// addColumn starts a new output with one more column, for a JSON key that the first records lacked.
func (s *sender) addColumn(ctx context.Context, source int, place tabular.Place) error {
	c := s.survey.columns[source]
	i := s.columnFor(c.name)
	if i < 0 || slices.ContainsFunc(s.fields, func(f field) bool { return f.name == s.existing[i].Name }) {
		return tabular.BadRecord{Fault: tabular.Faultf("%s has the key %q, for which %s has no column of its own: add one and load again from there, or pass --ignore",
			place, c.name, s.relation)}
	}
	s.targets[c] = s.existing[i].Name
	if err := s.addField(source); err != nil {
		return err
	}
	rows, err := s.out.end(nil)
	if err == nil {
		s.committed, s.out = s.committed+rows, s.startOutput(ctx)
	}
	return err
}
