package write

import (
	"cmp"
	"context"

	"aurora-sql/exec/lock"
	"aurora-sql/exec/table"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/function/generated"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate"
)

// Outcome is what an INSERT, an UPDATE or a DELETE has done.
type Outcome struct {
	Count    int64
	Returned []*train.Train // the rows of RETURNING
}

// Modify runs the plan of an INSERT, an UPDATE, a DELETE, a MERGE or a TRUNCATE. A plan can be run only once.
func (w *Writer) Modify(ctx context.Context, plan *translate.Write, sql string) (Outcome, error) {
	guard := w.session.Privileges.WriteGuard(plan)
	if err := guard.Verify(); err != nil {
		return Outcome{}, err
	}
	if err := w.session.Transactions.Lock(ctx, plan.Target, lock.RowExclusive); err != nil {
		return Outcome{}, err
	}
	m := &modification{Write: plan, writer: w, session: &w.session}
	m.returned.Take = func(bytes int) error { return w.session.Memory.Take(bytes, "the rows of RETURNING") }
	if plan.Erases {
		err := m.erase(ctx, sql)
		return m.outcome, err
	}
	err := m.run(ctx, sql)
	if plan.OnConflict != nil { // it has read the table's newest rows, which RETURNING or an error may show
		err = cmp.Or(guard.AwaitCatalog(ctx), guard.Verify(), err)
	}
	return m.outcome, err
}

// modification is one call of Modify.
type modification struct {
	*translate.Write
	writer  *Writer
	session *Config
	table   *table.Writer // nil for a stream

	returning, where, replacement *eval.Program // nil if absent
	viewChecks                    *eval.Program
	// These compute the generated columns of inserted rows, and of updated ones. ON CONFLICT needs the results of both at once.
	generation, regeneration generated.Program
	updated                  []contents.Row  // see insertUpdated
	movesKeys                bool            // some of those have new primary keys
	upserted                 map[string]bool // the keys that ON CONFLICT must not write again
	conflict                 *train.Train    // the columns of an existing row, followed by those of a row of the plan

	outcome  Outcome
	returned result.Collector
}

func (m *modification) run(ctx context.Context, sql string) error {
	source, err := m.session.Queries.Open(ctx, m.Plan, sql)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := m.prepare(ctx); err != nil {
		return err
	}
	if _, err := result.Drain(ctx, source, m.session.Client.Flush, func(rows result.Rows) error { return m.apply(ctx, rows.Train) }); err != nil {
		return err
	}
	if writes := m.session.Transactions.Current().PendingWrites(); writes != nil {
		writes.NoteSources(source.Cursor(), m.Target)
	}
	return m.insertUpdated(ctx)
}

func (m *modification) prepare(ctx context.Context) (err error) {
	env := m.session.Env.Evaluation()
	compile := func(exprs ...*expr.Expr) (program *eval.Program) {
		if err == nil && len(exprs) > 0 && exprs[0] != nil {
			program, err = eval.Compile(exprs, &env)
		}
		return program
	}
	m.viewChecks = compile(lists.Map(m.ViewChecks, func(check translate.ViewCheck) *expr.Expr { return check.Condition })...)
	if err == nil && (m.Inserts && !m.Deletes || m.Merges) {
		m.generation, err = m.writer.generation(m.Target)
	}
	if err == nil && (m.Inserts && m.Deletes || m.OnConflict != nil) {
		m.regeneration, err = m.writer.generation(m.Target)
	}
	if err == nil && m.Target.HasContents() {
		m.table, err = m.session.Transactions.Writes().Table(ctx, m.Target)
	}
	if m.returning = compile(m.Returning...); m.OnConflict != nil {
		m.where, m.replacement = compile(m.OnConflict.Where), compile(m.OnConflict.Row...)
		m.upserted, m.conflict = map[string]bool{}, train.New(append(m.Target.Types(), lists.Map(m.Plan.Columns, func(c translate.Column) types.Type { return c.Type })...))
	}
	return err
}

// apply writes a train of the plan's rows.
func (m *modification) apply(ctx context.Context, t *train.Train) error {
	width := len(m.Target.Columns)
	switch {
	case m.Merges:
		return m.merge(ctx, t)
	case m.Deletes && m.Inserts:
		old, replacements := &train.Train{Columns: t.Columns[:width], Len: t.Len}, &train.Train{Columns: t.Columns[width : 2*width], Len: t.Len}
		return m.updateRows(ctx, old, replacements, t.Columns[2*width:])
	case m.Deletes:
		return m.deleteRows(t)
	case m.OnConflict == nil:
		return m.insertRows(ctx, t)
	}
	carried := t.Columns[width:]
	t, err := generate(m.generation, m.ofTarget(t))
	if err != nil {
		return err
	}
	const bytesPerKey = 48 // in upserted
	err = cmp.Or(m.writer.admit(ctx, m.Target, t), m.session.Memory.Take(bytesPerKey*t.Len, "the keys of ON CONFLICT"))
	for row := 0; row < t.Len && err == nil; row++ {
		err = m.upsert(ctx, t, carried, row)
	}
	return err
}

// complete gives updated rows their generated columns, and admits them.
func (m *modification) complete(ctx context.Context, rows *train.Train) (*train.Train, error) {
	whole, err := generate(m.regeneration, rows)
	if err != nil {
		return nil, err
	}
	return whole, m.writer.admit(ctx, m.Target, whole)
}

// report counts rows that have been written, and keeps the result of RETURNING for them.
func (m *modification) report(t *train.Train) error {
	if err := m.checkViews(t); err != nil {
		return err
	}
	if m.outcome.Count += int64(t.Len); m.returning == nil || t.Len == 0 {
		return nil
	}
	results, err := compute(m.returning, t)
	if err != nil {
		return err
	}
	err = m.returned.Add(results)
	m.outcome.Returned = m.returned.Trains
	return err
}
