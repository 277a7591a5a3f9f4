// Package query starts a session's queries in the engine, and returns their rows to it.
//
// It picks the snapshot that a query reads, shows the query its transaction's own writes, and keeps any row
// from a client whose privileges have been revoked or whose views have been replaced.
package query

import (
	"cmp"
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/cursor"
	"aurora-sql/exec/pipeline"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/session/environment"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/privilege"
	"aurora-sql/internal/backend/session/quota"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
	"aurora-sql/translate/rewrite"
)

// Runner starts the queries of one session.
type Runner struct {
	db           *database.Database
	env          *environment.Env
	transactions *transaction.Manager
	privileges   *privilege.Checker
	notices      *frontend.Notices
	memory       *quota.Account
}

// NewRunner returns the runner of a session.
func NewRunner(db *database.Database, env *environment.Env, transactions *transaction.Manager, privileges *privilege.Checker, notices *frontend.Notices,
	memory *quota.Account,
) *Runner {
	return &Runner{db, env, transactions, privileges, notices, memory}
}

// Open starts a plan, which cannot be run again. It returns transaction.ErrStalePlan if the statement has to be planned again.
func (r *Runner) Open(ctx context.Context, plan *translate.Plan, sql string) (*Source, error) {
	guard := r.privileges.ReadGuard(plan)
	if err := guard.VerifyStart(ctx); err != nil {
		return nil, err
	}
	if err := checkPopulated(plan); err != nil {
		return nil, err
	}
	ends := Ends(plan)
	g := r.Optimize(plan)
	// A continuous query follows the log, so it can see the statements before it only once they have committed.
	if !r.transactions.Current().Explicit() && g.IsContinuous() {
		if err := r.transactions.CommitSoFar(ctx); err != nil {
			return nil, err
		}
	}
	if !g.IsContinuous() {
		if err := r.lockRelations(ctx, plan, g); err != nil {
			return nil, err
		}
	}
	if err := r.db.AwaitMirrors(ctx, r.transactions.Catalog(), plan.Uses, r.env.Role()); err != nil {
		return nil, err
	}
	if err := r.db.CheckResume(ctx, plan, g); err != nil {
		return nil, err
	}
	position, err := r.transactions.Snapshot(plan)
	if err != nil {
		return nil, err
	}
	query := pipeline.Query{Graph: g, Since: plan.Since, SQL: sql, Role: guard.Role(), Env: r.env.Evaluation()}
	locker, err := r.newRowLocker(plan)
	if err != nil {
		return nil, err
	}
	if locker != nil {
		query.Env.Rows = locker
	}
	source, err := r.openCursor(ctx, guard, plan, query, position)
	if err != nil {
		locker.close()
		return nil, err
	}
	locker.start(source.cursor)
	source.locker = locker
	for _, notice := range plan.Notices(g) {
		r.notices.Notice(notice)
	}
	source.ends, source.resumable = ends, plan.Graph.Output().Spec.(*graph.Output).Changes
	return source, nil
}

// Optimize gives the graph that a plan would run now, with the indexes that the session sees. It uses the plan up.
func (r *Runner) Optimize(plan *translate.Plan) *graph.Graph {
	indexes := &rewrite.Indexes{Of: r.db.Executor().Indexes, Env: new(r.env.Evaluation())}
	if staged := r.transactions.Staged(); staged != nil {
		indexes.Of = func(relation uint64) []*graph.Index {
			list, _ := staged.Indexes(relation) // a query can do without them, and the commit meets the error
			return list
		}
	}
	return rewrite.OptimizeWith(plan.Graph, indexes)
}

// checkPopulated refuses to read a materialized view that has been created or refreshed WITH NO DATA.
func checkPopulated(plan *translate.Plan) error {
	for _, box := range plan.Graph.Boxes {
		if scan, ok := box.Spec.(*graph.Scan); ok && scan.Contents != nil {
			if view := plan.Catalog.ByID(scan.Stream); view != nil && view.Unpopulated {
				return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`, view.Name).
					WithHint("Use the REFRESH MATERIALIZED VIEW command.")
			}
		}
	}
	return nil
}

// openCursor runs a query at a position in the log, or at the newest if that is 0.
func (r *Runner) openCursor(ctx context.Context, guard privilege.Guard, plan *translate.Plan, query pipeline.Query, position int64) (*Source, error) {
	s := &Source{db: r.db, plan: plan, guard: guard, notices: r.notices, continuous: query.Graph.IsContinuous()}
	reader := r.reader(plan)
	reader.Position = position
	reader.Warn = func(warning *sqlerr.Error) { s.warnings = append(s.warnings, warning) }
	cursor, err := r.db.Executor().Open(ctx, query, plan.For, reader)
	// Opening fixed the position, and DDL may have committed between the first check and that position.
	refusal := s.guard.VerifyStart(ctx)
	if err != nil {
		return nil, cmp.Or(refusal, err)
	}
	if refusal != nil {
		cursor.Close()
		return nil, refusal
	}
	s.cursor = cursor
	return s, nil
}

// reader describes the session to the engine.
func (r *Runner) reader(plan *translate.Plan) cursor.Reader {
	if r.transactions.Staged() != nil && len(plan.Uses) > 0 {
		r.transactions.Writes() // the engine finds a transaction's uncommitted relations through its writes
	}
	role := r.env.Role()
	return cursor.Reader{
		PID: r.env.PID(), Transaction: r.transactions.Current().PendingWrites(), Notice: r.notices.Notice,
		System: r.db.SystemReader(plan.Graph, r.env.SystemCatalog(), r.env.Zone()),
		MayRead: func(relations []uint64) bool {
			return r.db.Viewer(r.db.Catalog(), role, nil).MayRead(relations)
		},
	}
}

// Ends reports whether a query comes to an end by itself: it is finite, or has a LIMIT or a FOR clause.
func Ends(plan *translate.Plan) bool { return plan.For > 0 || plan.Graph.Ends() }

// Describe converts a plan's columns to those of a result.
func Describe(planned []translate.Column) []result.Column {
	columns := make([]result.Column, len(planned))
	for i, column := range planned {
		columns[i] = result.Column{Name: column.Name, Type: column.Type}
		if column.Relation != 0 {
			columns[i].TableOID, columns[i].Attribute = catalog.OID(column.Relation), int16(column.Number)
		}
	}
	return columns
}
