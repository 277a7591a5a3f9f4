package session

import (
	"cmp"
	"context"
	"math/rand/v2"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/pgwire"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
	"aurora-sql/translate/rewrite"
)

// compileSelect compiles a query that stands by itself.
func (s *Session) compileSelect(query *sqlfront.Query, params *translate.Params) (*command, error) {
	cmd, err := s.compileQuery(query, params)
	if err != nil || s.settings.get("application_name") != "psql" {
		return cmd, err
	}
	open := cmd.open
	cmd.open = func(ctx context.Context) (rows, error) {
		result, err := open(ctx)
		if err == nil && !result.(*queryRows).ends && !s.advisedPsql {
			// From version 17 psql sends the same messages with FETCH_COUNT as without, so the advice has to suit both.
			s.advisedPsql = true
			s.notice(sqlerr.New(sqlerr.SuccessfulCompletion, "this query is continuous, and runs until Ctrl-C").
				WithHint(`If no rows appear, psql may be holding them back. It prints them as they come after \set FETCH_COUNT 1 \pset pager off`))
		}
		return result, err
	}
	return cmd, nil
}

func (s *Session) compileQuery(query *sqlfront.Query, params *translate.Params) (*command, error) {
	plan, err := translate.Query(query, s.environment(params))
	if err != nil {
		return nil, err
	}
	open := func(ctx context.Context) (rows, error) {
		result, err := s.openPlan(ctx, plan, query.SQL())
		if err != nil {
			return nil, err
		}
		return result, nil
	}
	return &command{statement: query, columns: describe(plan.Columns), open: open, verb: "SELECT"}, nil
}

func describe(results []translate.Column) []pgwire.Column {
	columns := make([]pgwire.Column, len(results))
	for i, column := range results {
		columns[i] = pgwire.Column{Name: column.Name, Type: column.Type}
		if column.Relation != 0 {
			columns[i].TableOID, columns[i].Attribute = catalog.OID(column.Relation), int16(column.Index+1)
		}
	}
	return columns
}

// openPlan starts a query.
func (s *Session) openPlan(ctx context.Context, plan *translate.Plan, sql string) (*queryRows, error) {
	permit := s.permitToRead(plan)
	if err := permit.admit(ctx); err != nil {
		return nil, err
	}
	finite := ends(plan)
	g := rewrite.Optimize(plan.Graph)
	// A continuous query follows the log, and so can see only what has been committed.
	if !s.txn.explicit && g.IsContinuous() {
		if err := s.commitSoFar(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.Database.CheckResume(ctx, plan, g); err != nil {
		return nil, err
	}
	position, err := s.snapshot(plan)
	if err != nil {
		return nil, err
	}
	query := exec.Query{Graph: g, Since: plan.Since, SQL: sql, Role: permit.who.Current, Env: s.evaluation()}
	result, err := s.openCursor(ctx, permit, query, position)
	if err != nil {
		return nil, err
	}
	for _, notice := range plan.Notices(g) {
		s.notice(notice)
	}
	result.ends, result.showsPositions = finite, showsPositions(plan)
	return result, nil
}

// openCursor runs the plan of a permit at a position, or at the newest if that is 0.
func (s *Session) openCursor(ctx context.Context, permit permit, query exec.Query, position int64) (*queryRows, error) {
	q := &queryRows{permit: permit, warn: s.warn, continuous: query.Graph.IsContinuous()}
	reader := s.reader(permit.plan)
	reader.Position = position
	reader.Warn = func(warning *sqlerr.Error) { q.warnings = append(q.warnings, warning) }
	cursor, err := s.Database.Engine.Open(ctx, query, permit.plan.For, reader)
	// The position is now fixed, and may lie after DDL that the plan knows nothing of.
	refusal := q.permit.admit(ctx)
	if err != nil {
		return nil, cmp.Or(refusal, err)
	}
	if refusal != nil {
		cursor.Close()
		return nil, refusal
	}
	q.cursor = cursor
	return q, nil
}

// reader is the session as a cursor knows it.
func (s *Session) reader(plan *translate.Plan) exec.Reader {
	if s.staged() != nil && len(plan.Uses) > 0 {
		s.writes() // it is the way to the relations that the transaction has defined
	}
	role := s.settings.identity.Current
	return exec.Reader{
		PID: s.pid, Transaction: s.txn.writes, Notice: s.notice,
		System: s.Database.SystemReader(plan.Graph, s.catalog(), s.settings.zone),
		MayRead: func(relations []uint64) bool {
			return s.Database.Viewer(s.Database.Catalog(), role, nil).MayRead(relations)
		},
	}
}

// evaluation is what a statement's expressions run in.
func (s *Session) evaluation() eval.Env {
	return eval.Env{Zone: s.settings.zone, Style: s.settings.style, Now: s.txn.started, Seed: rand.Uint64(), Session: functions{s}, Supervisor: functions{s}}
}

// ends reports whether a query comes to an end by itself.
func ends(plan *translate.Plan) bool { return plan.For > 0 || plan.Graph.Ends() }
