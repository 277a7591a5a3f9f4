package api

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/session"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// batchRunner is Session.Apply or Session.DryRun.
type batchRunner func(*session.Session, context.Context, []string, *catalog.Snapshot) error

// runBatch runs statements of DDL as one, in a session of their own, and gives their notices. As in a drawing, a name without a
// schema is in public.
func (s *service) runBatch(r *request, run batchRunner, statements []string, basis *catalog.Snapshot) ([]message, error) {
	client := &noticeCollector{notices: []message{}}
	err := s.inSession(r.Context(), r, client, map[string]string{"search_path": catalog.PublicSchema}, func(ctx context.Context, opened *session.Session, _ int32) error {
		return s.guard(ctx, func() error { return run(opened, ctx, statements, basis) })
	})
	if fault, ok := errors.AsType[*staging.StatementError](err); ok {
		failed := inText(fault, statements[fault.Index])
		failed.Statement = &fault.Index
		return nil, failed
	}
	return client.notices, err
}

// define runs the statements that a route stands for.
func (s *service) define(r *request, statements ...string) (any, error) {
	notices, err := s.runBatch(r, (*session.Session).Apply, statements, nil)
	return object{"sql": sqlfront.HidePassword(strings.Join(statements, ";\n")), "notices": notices}, err
}

func publicName(r *request) string { return "public." + sqlfront.QuoteIdentifier(r.PathValue("name")) }

func (s *service) alterConnector(r *request) (any, error) {
	var given struct {
		Paused  *bool             `json:"paused"`
		Options map[string]string `json:"options"`
	}
	if err := r.decode(smallBody, &given); err != nil {
		return nil, err
	}
	alter := "ALTER SOURCE " + publicName(r)
	if found := s.db.Catalog().Labelled(r.PathValue("name")); found != nil && found.IsConnector() {
		alter = "ALTER " + found.Keyword() + " " + sqlfront.QuoteName(found.Schema, found.Name)
	}
	var statements, options []string
	for _, name := range slices.Sorted(maps.Keys(given.Options)) {
		options = append(options, sqlfront.QuoteIdentifier(name)+" = "+sqlfront.QuoteLiteral(given.Options[name]))
	}
	if len(options) > 0 {
		statements = append(statements, fmt.Sprintf("%s SET (%s)", alter, strings.Join(options, ", ")))
	}
	if given.Paused != nil {
		statements = append(statements, alter+map[bool]string{true: " PAUSE", false: " RESUME"}[*given.Paused])
	}
	if len(statements) == 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `give "paused" or "options"`)
	}
	return s.define(r, statements...)
}

func (s *service) putRowType(r *request) (any, error) {
	var given struct {
		Columns []struct {
			Name string `json:"name"`
			Type string `json:"type"`
		} `json:"columns"`
	}
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	columns := make([]string, len(given.Columns))
	for i, column := range given.Columns {
		typeName, err := sqlfront.ParseFragment(sqlfront.TypeForm, column.Type)
		if err != nil {
			return nil, sqlerr.From(err).WithDetail(`It is in the type of column "%s".`, column.Name)
		}
		columns[i] = sqlfront.QuoteIdentifier(column.Name) + " " + typeName.SQL()
	}
	create := fmt.Sprintf("CREATE TYPE %s AS (%s)", publicName(r), strings.Join(columns, ", "))
	if old := s.db.Catalog().Lookup(catalog.PublicSchema, r.PathValue("name")); old != nil && old.IsComposite() {
		return s.define(r, "DROP TYPE "+publicName(r), create)
	}
	return s.define(r, create)
}

func (s *service) dropRowType(r *request) (any, error) {
	return s.define(r, "DROP TYPE "+publicName(r))
}
