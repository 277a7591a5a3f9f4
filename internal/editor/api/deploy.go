package api

import (
	"errors"
	"slices"

	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/session"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/drafts"
	"aurora-sql/internal/editor/drawing"
)

// maxPlanAttempts is how often a drawing is planned again because other DDL has committed meanwhile.
const maxPlanAttempts = 5

var errPlanChanged = sqlerr.New(sqlerr.SerializationFailure, "the plan has changed since it was shown").
	WithHint("Nothing was deployed. Plan again, and look at the new statements.")

type deployment struct {
	Statements []drawing.Statement `json:"statements"`
	Notices    []message           `json:"notices"`
}

func (s *service) plan(r *request) (any, error) {
	var given submission
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	return s.planAndRun(r, &given, (*session.Session).DryRun, func([]string) bool { return true })
}

func (s *service) deploy(r *request) (any, error) {
	var given struct {
		submission
		Statements []string `json:"statements"`
	}
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	done, err := s.planAndRun(r, &given.submission, (*session.Session).Apply, func(planned []string) bool { return slices.Equal(planned, given.Statements) })
	if err != nil || given.Draft == "" {
		return done, err
	}
	if err := s.drafts.workspace(r).NoteDeployment(given.Draft, &given.Drawing); err != nil {
		done.Notices = append(done.Notices, warning(sqlerr.New(sqlerr.Warning, "the drawing is deployed, but its draft has no record of that: %w", err)))
	}
	return done, nil
}

// planAndRun runs a drawing's statements, if they are approved, against the very catalog for which they were planned.
func (s *service) planAndRun(r *request, given *submission, run batchRunner, approve func([]string) bool) (*deployment, error) {
	if err := s.completeReadable(r, given); err != nil {
		return nil, err
	}
	earlier, err := s.earlier(r, given.Draft)
	if err != nil {
		return nil, err
	}
	for range maxPlanAttempts {
		basis, env, warnings := s.db.Catalog(), s.drawingEnv(r), []message{}
		env.Caller.Notify = func(notice *sqlerr.Error) { warnings = append(warnings, warning(notice)) }
		planned, err := drawing.Plan(env, &given.Drawing, earlier...)
		if err != nil {
			return nil, err
		}
		statements := make([]string, len(planned))
		for i, statement := range planned {
			statements[i] = statement.SQL
		}
		if !approve(statements) {
			return nil, errPlanChanged
		}
		notices, err := s.runBatch(r, run, statements, basis)
		if failed, ok := errors.AsType[*failure](err); ok && failed.Statement != nil {
			culprit := planned[*failed.Statement]
			failed.Fault.Sheet, failed.Fault.Box, failed.Statements = culprit.Sheet, culprit.Box, planned
		}
		if !errors.Is(err, database.ErrOvertaken) {
			return &deployment{append([]drawing.Statement{}, planned...), append(warnings, notices...)}, err
		}
	}
	return nil, database.ErrOvertaken
}

func (s *service) earlier(r *request, draft drafts.Number) ([]uint64, error) {
	if draft == "" {
		return nil, nil
	}
	return s.drafts.workspace(r).Defined(draft)
}

func warning(notice *sqlerr.Error) message {
	described := describe(notice, "")
	described.Severity = string(frontend.Warning)
	return described
}
