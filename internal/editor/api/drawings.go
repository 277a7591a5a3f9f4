package api

import (
	"maps"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/drafts"
	"aurora-sql/internal/editor/drawing"
)

func kinds(*request) (any, error) { return object{"kinds": drawing.Kinds()}, nil }

func (s *service) drawingEnv(r *request) drawing.Env {
	return drawing.Env{Database: s.db, Caller: r.caller, Memo: &s.memo, Allow: r.allow}
}

func (s *service) open(r *request) (any, error) {
	var given struct {
		SQL      string   `json:"sql"`
		Name     string   `json:"name"`
		Names    []string `json:"names"`
		Upstream bool     `json:"upstream"`
	}
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	if given.Name != "" {
		given.Names = append(given.Names, given.Name)
	}
	switch {
	case given.SQL == "" && len(given.Names) > 0:
		return drawing.OpenRelations(s.drawingEnv(r), given.Names, given.Upstream)
	case given.SQL == "" || len(given.Names) > 0 || given.Upstream:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `give either "sql" or the names of relations`)
	}
	opened, err := drawing.Open(s.drawingEnv(r), given.SQL)
	if err != nil {
		return nil, inText(err, given.SQL)
	}
	return opened, nil
}

// submission is a drawing as a client sends it.
type submission struct {
	drawing.Drawing
	Draft drafts.Number `json:"draft"`
}

// complete fills in a submission from its draft. It returns, by sheet, why the role may not read some of them.
func (s *service) complete(r *request, given *submission) (hidden map[string]error, err error) {
	if given.Draft == "" {
		return nil, nil
	}
	return s.drafts.workspace(r).Complete(given.Draft, &given.Drawing)
}

func (s *service) check(r *request) (any, error) {
	var given submission
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	hidden, err := s.complete(r, &given)
	if err != nil {
		return nil, err
	}
	report := drawing.Check(s.drawingEnv(r), &given.Drawing)
	maps.DeleteFunc(report.Boxes, func(sheet string, _ map[string]*drawing.BoxReport) bool { return hidden[sheet] != nil })
	report.Errors = slices.DeleteFunc(report.Errors, func(p drawing.Problem) bool { return hidden[p.Sheet] != nil })
	return report, nil
}

// completeReadable is complete for the routes whose answers show every box. It fails if the role may not read a sheet.
func (s *service) completeReadable(r *request, given *submission) error {
	hidden, err := s.complete(r, given)
	if len(hidden) > 0 {
		return hidden[slices.Min(slices.Collect(maps.Keys(hidden)))]
	}
	return err
}

func (s *service) selectAt(r *request) (any, error) {
	var given struct {
		submission
		At drawing.Port `json:"at"`
	}
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	if err := s.completeReadable(r, &given.submission); err != nil {
		return nil, err
	}
	sql, err := drawing.Select(s.drawingEnv(r), &given.Drawing, given.At)
	return object{"sql": sql}, err
}
