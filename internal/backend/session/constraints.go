package session

import (
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/constraint"
	"aurora-sql/exec"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
)

// write adds rows to a stream or a table, if they all meet its constraints.
func (s *Session) write(target *catalog.Relation, t *train.Train) error {
	if err := s.admit(target, t); err != nil {
		return err
	}
	if s.count(target, pgcatalog.Writes{Inserted: int64(t.Len)}); target.IsStream() {
		return s.writes().Append(target, t)
	}
	table, err := s.writes().Table(target)
	for row := 0; row < t.Len && err == nil; row++ {
		err = s.insertRow(table, target, table.Encode(t.Columns, row))
	}
	return err
}

func (s *Session) insertRow(table *exec.Table, target *catalog.Relation, row contents.Row) error {
	_, inserted, err := table.Insert(row)
	if inserted || err != nil {
		return err
	}
	values := train.New(target.Types())
	table.Decode(values.Columns, row)
	key, names := &train.Train{Len: 1}, make([]string, len(target.Key))
	for i, column := range target.Key {
		key.Columns, names[i] = append(key.Columns, values.Columns[column]), sqlfront.QuoteIdentifier(target.Columns[column].Name)
	}
	violation := sqlerr.New(sqlerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, target.KeyName).
		WithDetail("Key (%s)=(%s) already exists.", strings.Join(names, ", "), rowformat.DescribeRow(key, 0, s.settings.zone))
	violation.Table, violation.Constraint = target.Name, target.KeyName
	return violation
}

// admit checks rows that are about to be written, and waits until the queries that read them can take more.
func (s *Session) admit(target *catalog.Relation, t *train.Train) error {
	if err := constraint.Check(target, t, 0, t.Len, s.settings.zone); err != nil {
		return err
	}
	return s.writes().Admit(s.statementCtx, target, t.Len)
}
