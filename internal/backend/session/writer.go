package session

import (
	"cmp"
	"context"

	"aurora-sql/exec"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// writer is one run of an INSERT, an UPDATE or a DELETE.
type writer struct {
	*translate.Write
	session *Session
	table   *exec.Table // nil for a stream

	returning, where, replacement *eval.Program // nil if absent
	// updated waits for all the old rows to be gone, so that an UPDATE may move keys past one another.
	updated  []contents.Row
	upserted map[string]bool // the keys that ON CONFLICT must not write again
	conflict *train.Train    // an existing row, followed by the proposed one

	count    int64
	returned []*train.Train
}

func (w *writer) run(ctx context.Context, sql string) error {
	permit := w.session.permitToWrite(w.Target, w.Needs)
	if err := permit.verify(); err != nil {
		return err
	}
	err := w.write(ctx, sql)
	if w.OnConflict == nil {
		return err
	}
	// It has read the newest rows of the table, which RETURNING or an error may show.
	return cmp.Or(permit.settle(ctx), permit.verify(), err)
}

func (w *writer) write(ctx context.Context, sql string) error {
	source, err := w.session.openPlan(ctx, w.Plan, sql)
	if err != nil {
		return err
	}
	defer source.close()
	if err := w.prepare(); err != nil {
		return err
	}
	if _, err := w.session.drain(ctx, source, func(r rowRange) error { return w.take(r.train) }); err != nil {
		return err
	}
	if txn := w.session.txn; txn.writes != nil {
		txn.writes.NoteSources(source.cursor, w.Target)
	}
	for _, row := range w.updated {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := w.session.insertRow(w.table, w.Target, row); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) prepare() (err error) {
	env := w.session.evaluation()
	compile := func(exprs ...*expr.Expr) (program *eval.Program) {
		if err == nil && len(exprs) > 0 && exprs[0] != nil {
			program, err = eval.Compile(exprs, &env)
		}
		return program
	}
	if w.Target.HasContents() {
		w.table, err = w.session.writes().Table(w.Target)
	}
	if w.returning = compile(w.Returning...); w.OnConflict != nil {
		w.where, w.replacement = compile(w.OnConflict.Where), compile(w.OnConflict.Row...)
		w.upserted, w.conflict = map[string]bool{}, train.New(append(w.Target.Types(), w.Target.Types()...))
	}
	return err
}

// take writes a train of the plan's rows.
func (w *writer) take(t *train.Train) error {
	if w.Deletes {
		return w.change(t)
	}
	if w.OnConflict == nil {
		if err := w.session.write(w.Target, t); err != nil {
			return err
		}
		return w.report(t)
	}
	const bytesPerKey = 48 // in upserted
	err := cmp.Or(w.session.admit(w.Target, t), w.session.take(bytesPerKey*t.Len, "the keys of ON CONFLICT"))
	for row := 0; row < t.Len && err == nil; row++ {
		err = w.upsert(t, row)
	}
	return err
}

// change deletes or updates rows. A join may offer one several times, and only the first counts.
func (w *writer) change(t *train.Train) error {
	width := len(w.Target.Columns)
	var changed []int32
	for row := range t.Len {
		if deleted, err := w.table.Delete(w.table.Encode(t.Columns[:width], row)); err != nil {
			return err
		} else if deleted {
			changed = append(changed, int32(row))
		}
	}
	results := train.New(w.Target.Types())
	results.AppendRows(&train.Train{Columns: t.Columns[len(t.Columns)-width:], Len: t.Len}, changed)
	if !w.Inserts {
		w.session.count(w.Target, pgcatalog.Writes{Deleted: int64(results.Len)})
	} else {
		w.session.count(w.Target, pgcatalog.Writes{Updated: int64(results.Len)})
		if err := w.session.admit(w.Target, results); err != nil {
			return err
		}
		size := 0
		for row := range results.Len {
			w.updated = append(w.updated, w.table.Encode(results.Columns, row))
			size += w.updated[len(w.updated)-1].Size()
		}
		if err := w.session.take(size, "the new rows of UPDATE"); err != nil {
			return err
		}
	}
	return w.report(results)
}

func (w *writer) upsert(t *train.Train, row int) error {
	proposed := w.table.Encode(t.Columns, row)
	existing, inserted, err := w.table.Insert(proposed)
	if err != nil || !inserted && w.replacement == nil {
		return err
	}
	width := len(w.Target.Columns)
	w.conflict.Reset()
	w.conflict.Len = 1
	w.table.Decode(w.conflict.Columns[width:], proposed)
	if inserted {
		w.upserted[proposed.Key()] = true
		w.session.count(w.Target, pgcatalog.Writes{Inserted: 1})
		return w.report(&train.Train{Columns: w.conflict.Columns[width:], Len: 1})
	}
	if w.upserted[proposed.Key()] {
		return sqlerr.New(sqlerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
			WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")
	}
	w.table.Decode(w.conflict.Columns[:width], existing)
	return w.resolveConflict(existing)
}

func (w *writer) resolveConflict(existing contents.Row) error {
	if w.where != nil {
		if verdict, err := compute(w.where, w.conflict); err != nil || verdict.Columns[0].IsNull(0) || verdict.Columns[0].Ints[0] == 0 {
			return err
		}
	}
	replacement, err := compute(w.replacement, w.conflict)
	if err != nil {
		return err
	}
	if err := w.session.admit(w.Target, replacement); err != nil {
		return err
	}
	if _, err := w.table.Delete(existing); err != nil {
		return err
	}
	row := w.table.Encode(replacement.Columns, 0)
	if err := w.session.insertRow(w.table, w.Target, row); err != nil {
		return err
	}
	w.upserted[row.Key()] = true
	w.session.count(w.Target, pgcatalog.Writes{Updated: 1})
	return w.report(replacement)
}

// report counts rows that have been written, and keeps what RETURNING makes of them.
func (w *writer) report(t *train.Train) error {
	if w.count += int64(t.Len); w.returning == nil || t.Len == 0 {
		return nil
	}
	results, err := compute(w.returning, t)
	if err != nil {
		return err
	}
	if len(w.returned) == 0 || w.returned[len(w.returned)-1].Full() {
		w.returned = append(w.returned, train.New(results.Types()))
	}
	last := w.returned[len(w.returned)-1]
	before := last.Footprint()
	last.AppendRange(results, 0, results.Len)
	return w.session.take(last.Footprint()-before, "the rows of RETURNING")
}

// compute runs a program in which no row may fail. The result is lent until it runs again.
func compute(program *eval.Program, t *train.Train) (*train.Train, error) {
	columns, failures := program.Run(t)
	if len(failures) > 0 {
		return nil, failures[0].Err
	}
	return &train.Train{Columns: columns, Len: t.Len}, nil
}
