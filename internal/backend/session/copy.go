package session

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func (s *Session) compileCopy(statement *sqlfront.Copy, params *translate.Params) (*command, error) {
	switch {
	case statement.Stmt.Filename != "" || statement.Stmt.IsProgram:
		return nil, sqlerr.Unsupported("COPY with a file or a program of the server's").
			WithHint(`Use STDIN or STDOUT, as psql's \copy does.`)
	case statement.Stmt.WhereClause != nil:
		return nil, sqlerr.Unsupported("COPY FROM with WHERE")
	case statement.Stmt.IsFrom:
		return s.compileCopyFrom(statement)
	}

	query := statement.Query
	if query == nil {
		var err error
		if query, err = s.selectFrom(statement.Stmt); err != nil {
			return nil, err
		}
	}
	source, err := s.compileQuery(query, params)
	if err != nil && statement.Query == nil {
		return nil, sqlerr.From(err).Elsewhere()
	} else if err != nil {
		return nil, err
	}
	options, err := rowformat.ParseOptions(formatOptions(statement.Options), rowformat.To, s.wireColumns(source.columns))
	if err != nil {
		return nil, err
	}
	return &command{run: func(ctx context.Context) (string, error) { return s.copyTo(ctx, source, options) }}, nil
}

// selectFrom is the query that COPY name TO stands for. Like a dump of a table, it ends.
func (s *Session) selectFrom(statement *pg.CopyStmt) (*sqlfront.Query, error) {
	if statement.Relation == nil {
		return nil, sqlerr.Unsupported("COPY of anything but a relation or a SELECT")
	}
	list := "*"
	for i, name := range columnNames(statement.Attlist) {
		if i == 0 {
			list = sqlfront.QuoteIdentifier(name)
		} else {
			list += ", " + sqlfront.QuoteIdentifier(name)
		}
	}
	schema := cmp.Or(translate.Qualify(statement.Relation, s.environment(nil)), catalog.PublicSchema)
	if relation := s.definitions().Lookup(statement.Relation.Relname); schema == "public" && relation != nil && relation.IsStream() {
		schema = "history"
	}
	return sqlfront.ParseQuery("SELECT " + list + " FROM " + sqlfront.QuoteIdentifier(schema) + "." + sqlfront.QuoteIdentifier(statement.Relation.Relname))
}

func (s *Session) copyTo(ctx context.Context, source *command, options rowformat.Options) (string, error) {
	result, err := source.open(ctx)
	if err != nil {
		return "", err
	}
	defer result.close()
	columns := s.wireColumns(source.columns)
	encoder := rowformat.NewCopyEncoder(columns, options, s.settings.zone)
	s.client.BeginCopyOut(len(columns), options.Format == rowformat.Binary)
	if err := s.client.Send(encoder.AppendHeader(nil)); err != nil {
		return "", err
	}
	count, err := s.pump(ctx, result, encoder)
	if err != nil {
		return "", err
	}
	if err := s.client.Send(encoder.AppendTrailer(nil)); err != nil {
		return "", err
	}
	s.client.EndCopyOut()
	return copyTag(count), nil
}

func copyTag(count int64) string { return "COPY " + strconv.FormatInt(count, 10) }

// formatOptions converts the options of a COPY, but for those named.
func formatOptions(options []sqlfront.Option, except ...string) []rowformat.Option {
	var converted []rowformat.Option
	for _, option := range options {
		if slices.Contains(except, option.Name) {
			continue
		}
		list, star := option.Value.GetList(), option.Value.GetAStar() != nil
		converted = append(converted, rowformat.Option{
			Name: option.Name, Value: option.Text, HasValue: option.Value != nil && list == nil && !star,
			Columns: columnNames(list.GetItems()), Star: star, Location: option.Location,
		})
	}
	return converted
}

func columnNames(nodes []*pg.Node) []string {
	var names []string
	for _, node := range nodes {
		names = append(names, node.GetString_().GetSval())
	}
	return names
}
