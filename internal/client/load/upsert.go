package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/client/tabular"
	"aurora-sql/sqlfront"
)

// An upsert sends its rows in batches, each of which ends at whichever of these it reaches first.
const (
	batchRows  = 500
	batchBytes = 1 << 20
	// maxParameters is the protocol's limit for a statement.
	maxParameters = 1<<16 - 1
)

// upsert writes rows with INSERT … ON CONFLICT, in one transaction unless rows are committed as they come.
type upsert struct {
	*job
	ctx        context.Context
	fields     []field
	refused    func()
	head, tail string // of the statement, around its rows

	values    [][]byte // of the rows of the batch
	places    []tabular.Place
	bytes     int
	written   int64
	isStarted bool
	err       error
}

// findKey asks for the primary key of the table, and checks that the input has it.
func (s *sender) findKey(ctx context.Context) error {
	const query = "SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey) WHERE indrelid = $1 AND indisprimary"
	key, err := s.columnNames(ctx, query)
	if err == nil && len(key) == 0 {
		return tabular.Faultf("--upsert needs a table with a primary key, and %s has none", s.relation)
	}
	for _, name := range key {
		isGenerated := !slices.ContainsFunc(s.existing, func(f pgconn.FieldDescription) bool { return f.Name == name })
		if !isGenerated && !slices.ContainsFunc(s.fields, func(f field) bool { return f.name == name }) && s.survey.records > 0 {
			return tabular.Faultf("--upsert needs the key of %s, and the input has no column for %s: see --rename", s.relation, name)
		}
	}
	s.key = key
	return err
}

// startUpsert is like startCopy.
func (j *job) startUpsert(ctx context.Context, fields []field, key []string, refused func()) *upsert {
	var names, assignments []string
	for _, f := range fields {
		name := sqlfront.QuoteIdentifier(f.name)
		if names = append(names, name); !slices.Contains(key, f.name) {
			assignments = append(assignments, name+" = excluded."+name)
		}
	}
	action := "NOTHING"
	if len(assignments) > 0 {
		action = "UPDATE SET " + strings.Join(assignments, ", ")
	}
	return &upsert{
		job: j, ctx: context.WithoutCancel(ctx), fields: fields, refused: refused,
		head: fmt.Sprintf("INSERT INTO %s (%s) VALUES ", j.relation, strings.Join(names, ", ")),
		tail: fmt.Sprintf(" ON CONFLICT (%s) DO %s", strings.Join(lists.Map(key, sqlfront.QuoteIdentifier), ", "), action),
	}
}

func (u *upsert) write(values []value, place tabular.Place) {
	for _, v := range values {
		var text []byte
		if !v.isNull {
			text = []byte(v.text)
		}
		u.values, u.bytes = append(u.values, text), u.bytes+len(text)
	}
	if u.places = append(u.places, place); len(u.places) == batchRows || u.bytes >= batchBytes || len(u.values)+len(values) > maxParameters {
		u.flush()
	}
}

func (u *upsert) failure() error { return u.err }

func (u *upsert) flush() {
	if len(u.places) > 0 && u.err == nil && !u.DryRun {
		if u.err = u.sendBatch(); u.err != nil {
			u.refused()
		}
	}
	u.values, u.places, u.bytes = u.values[:0], u.places[:0], 0
}

func (u *upsert) sendBatch() error {
	if !u.isStreaming() && !u.isStarted {
		if err := u.run("BEGIN"); err != nil {
			return err
		}
		u.isStarted = true
	}
	return u.send(0, len(u.places))
}

// send writes some rows of the batch. One statement can neither change a row twice nor say which row is at fault, so rows
// that fail together are tried again in halves.
func (u *upsert) send(start, end int) error {
	err := u.attempt(start, end)
	failure, isRefused := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil:
		u.written += int64(end - start)
		return nil
	case !isRefused || !slices.Contains([]string{"21", "22", "23"}, failure.Code[:2]): // the classes of errors in data
		return err
	case end-start == 1:
		return tabular.Faultf("%s: %s", u.places[start], failure.Message)
	}
	middle := (start + end) / 2
	if err := u.send(start, middle); err != nil {
		return err
	}
	return u.send(middle, end)
}

// attempt leaves any transaction as it was, if it fails.
func (u *upsert) attempt(start, end int) error {
	var batch pgconn.Batch
	if u.isStarted {
		batch.ExecParams("SAVEPOINT batch", nil, nil, nil, nil)
	}
	batch.ExecParams(u.statement(end-start), u.values[start*len(u.fields):end*len(u.fields)], nil, nil, nil)
	if u.isStarted {
		batch.ExecParams("RELEASE batch", nil, nil, nil, nil)
	}
	err := u.conn.ExecBatch(u.ctx, &batch).Close()
	if err != nil && u.conn.TxStatus() == 'E' {
		if err := u.run("ROLLBACK TO batch; RELEASE batch"); err != nil {
			return err
		}
	}
	return err
}

func (u *upsert) statement(rows int) string {
	sql := []byte(u.head + "(")
	for i := range rows * len(u.fields) {
		if i > 0 && i%len(u.fields) == 0 {
			sql = append(sql, "), ("...)
		} else if i > 0 {
			sql = append(sql, ", "...)
		}
		sql = fmt.Appendf(sql, "$%d", i+1)
	}
	return string(sql) + ")" + u.tail
}

func (u *upsert) run(sql string) error { return u.conn.Exec(u.ctx, sql).Close() }

func (u *upsert) end(fault error) (int64, error) {
	if fault == nil || u.isStreaming() {
		u.flush()
	}
	if u.err != nil {
		fault = u.err
	}
	switch {
	case !u.isStarted:
		return u.written, fault
	case fault != nil:
		_ = u.run("ROLLBACK") // if the connection is lost, so is the transaction
		return 0, fault
	}
	if err := u.run("COMMIT"); err != nil {
		return 0, err
	}
	return u.written, nil
}
