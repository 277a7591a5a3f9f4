package statement

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session/environment"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/backend/session/write"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// copies compiles COPY FROM STDIN and COPY TO STDOUT.
type copies struct {
	selects  *selects
	env      *environment.Env
	settings *settings.State
	client   frontend.Client
	writer   *write.Writer
}

func (c *copies) statement(syntax *sqlfront.Copy, params *translate.Params) (*portal.Command, error) {
	switch {
	case syntax.Stmt.Filename != "" || syntax.Stmt.IsProgram:
		return nil, sqlerr.Unsupported("COPY with a file or a program of the server's").
			WithHint(`Use STDIN or STDOUT, as psql's \copy does.`)
	case syntax.Stmt.WhereClause != nil:
		return nil, sqlerr.Unsupported("COPY FROM with WHERE")
	case syntax.Stmt.IsFrom:
		return c.from(syntax)
	}
	return c.to(syntax, params)
}

func (c *copies) from(syntax *sqlfront.Copy) (*portal.Command, error) {
	keepGenerated, err := keepsGenerated(syntax.Options)
	if err != nil {
		return nil, err
	}
	load, err := c.writer.NewCopy(syntax.Stmt.Relation, columnNames(syntax.Stmt.Attlist), keepGenerated)
	if err != nil {
		return nil, err
	}
	options, err := loadOptions(syntax.Options, load.Columns())
	if err != nil {
		return nil, err
	}
	return &portal.Command{Run: func(ctx context.Context) (string, error) {
		count, err := load.Run(ctx, options)
		return copyTag(count), err
	}}, nil
}

func (c *copies) to(syntax *sqlfront.Copy, params *translate.Params) (*portal.Command, error) {
	source, err := c.source(syntax, params)
	if err != nil {
		return nil, err
	}
	columns := frontend.Format(c.settings.Current()).Columns(source.Columns)
	options, err := rowformat.ParseOptions(formatOptions(syntax.Options), rowformat.To, columns)
	if err != nil {
		return nil, err
	}
	return &portal.Command{Run: func(ctx context.Context) (string, error) {
		count, err := c.send(ctx, source, options)
		return copyTag(count), err
	}}, nil
}

// source compiles the query of a COPY TO. For COPY name TO it makes one up, which reads a stream's history so that it ends.
func (c *copies) source(syntax *sqlfront.Copy, params *translate.Params) (*portal.Command, error) {
	if syntax.Query != nil {
		return c.selects.query(syntax.Query, params)
	}
	name := syntax.Stmt.Relation
	if name == nil {
		return nil, sqlerr.Unsupported("COPY of anything but a relation or a SELECT")
	}
	columns, env := columnNames(syntax.Stmt.Attlist), c.env.Translation(nil)
	schema, relation := translate.Qualify(name, env), (*catalog.Relation)(nil)
	if schema != "" {
		relation = env.Catalog.Lookup(schema, name.Relname)
	}
	if relation != nil && relation.HasGenerated() { // so that COPY FROM can read the data back
		given, err := translate.CopyColumns(relation, columns)
		if err != nil {
			return nil, err
		}
		columns = lists.Map(given, func(i int) string { return relation.Columns[i].Name })
	}
	from := sqlfront.QuoteName(name.Schemaname, name.Relname)
	if name.Catalogname != "" {
		from = sqlfront.QuoteIdentifier(name.Catalogname) + "." + from
	}
	if relation != nil && relation.IsStream() && (name.Catalogname == "" || name.Catalogname == access.Database.Name) {
		from = catalog.HistorySchema + "." + sqlfront.QuoteName(schema, name.Relname)
	}
	list := cmp.Or(strings.Join(lists.Map(columns, sqlfront.QuoteIdentifier), ", "), "*")
	generated, err := sqlfront.ParseQuery("SELECT " + list + " FROM " + from)
	if err != nil {
		return nil, err
	}
	cmd, err := c.selects.query(generated, params)
	if err != nil {
		return nil, sqlerr.From(err).WithoutPosition() // its position is in text that the client did not write
	}
	return cmd, nil
}

func (c *copies) send(ctx context.Context, source *portal.Command, options rowformat.Options) (int64, error) {
	rows, err := source.Open(ctx)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	out, err := c.client.CopyOut(source.Columns, frontend.Format(c.settings.Current()), options)
	if err != nil {
		return 0, err
	}
	count, err := frontend.Send(ctx, c.client, out, rows)
	if err != nil {
		return 0, err
	}
	return count, out.End()
}

func copyTag(count int64) string { return "COPY " + strconv.FormatInt(count, 10) }
