package api

import (
	"aurora-sql/internal/drawing"
	"aurora-sql/internal/sqlerr"
)

func kinds(*request) (any, error) { return object{"kinds": drawing.Kinds()}, nil }

func (s *service) drawingEnv(r *request) drawing.Env {
	return drawing.Env{Database: s.db, Caller: r.caller}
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
	Draft uint64 `json:"draft"`
}

func (s *service) check(r *request) (any, error) {
	var given submission
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	return drawing.Check(s.drawingEnv(r), &given.Drawing), nil
}

func (s *service) plan(r *request) (any, error) {
	var given submission
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	statements, err := drawing.Plan(s.drawingEnv(r), &given.Drawing)
	return object{"statements": append([]drawing.Statement{}, statements...)}, err
}
