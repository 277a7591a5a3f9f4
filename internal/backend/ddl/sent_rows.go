package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// A derived stream that is restored from a dump begins with the rows that the original had sent. Its query then starts as one
// that replaces another does: it rebuilds its state from its inputs, and sends only what follows.

func isSentRows(o sqlfront.Option) bool { return o.Name == option.SentRows }

// takeSentRows reads the option of a new stream, if it has that.
func takeSentRows(c *staging.Change, relation *catalog.Relation, options []sqlfront.Option) (*staging.SentRows, error) {
	if len(options) == 0 {
		return nil, nil
	}
	if len(options) > 1 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `parameter "%s" specified more than once`, option.SentRows).At(options[1].Location)
	}
	source, err := findSentRows(c, relation, options[0])
	if err != nil {
		return nil, sqlerr.From(err).At(options[0].Location)
	}
	sent := &staging.SentRows{Stream: source.ID}
	sent.Check = func() error {
		if now := c.Catalog().ByID(relation.ID); now != nil && (c.Catalog().ByID(source.ID) != source || !fitsSentRows(source, now)) {
			return sqlerr.New(sqlerr.ObjectInUse, `cannot change stream "%s" or "%s" in the transaction that copies one to the other`, source.Name, now.Name)
		}
		return nil
	}
	relation.Query.Generation = 1
	return sent, nil
}

// findStreamInOption finds the stream that the text of an option names.
func findStreamInOption(c *staging.Change, option, name string) (*catalog.Relation, error) {
	words, ok := sqlfront.SplitNames(name, ".")
	if !ok || len(words) == 0 || len(words) > 2 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" must have the name of a stream`, option)
	}
	return c.Find(sqlfront.Stream, &pg.RangeVar{Schemaname: strings.Join(words[:len(words)-1], ""), Relname: words[len(words)-1], Location: -1})
}

func findSentRows(c *staging.Change, relation *catalog.Relation, given sqlfront.Option) (*catalog.Relation, error) {
	source, err := findStreamInOption(c, given.Name, given.Text)
	if err != nil {
		return nil, err
	}
	if err := c.Catalog().Check(c.Caller().Current, source, access.Select); err != nil {
		return nil, err
	}
	if c.IsNew(source) || !fitsSentRows(source, relation) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `stream "%s" cannot give "%s" its history`, source.Name, relation.Name).
			WithDetail("It must have been committed, with the columns that a dump gives it, no event time and no retention, and never have been altered.")
	}
	return source, nil
}

// fitsSentRows reports whether the rows of an input stream, as the log has them, can be those of a derived one.
func fitsSentRows(source, relation *catalog.Relation) bool {
	isStoredWhole := source.Layout == nil && len(source.Shapes) == 0 && source.Options.Retention == retention.Off && source.Options.MaxBytes == 0
	return source.Kind == catalog.Stream && source.Time == catalog.ByCommitTime && isStoredWhole && relation.Layout == nil &&
		slices.EqualFunc(source.Columns, staging.SentRowsTypes(relation), func(c catalog.Column, t types.Type) bool { return c.Backfill == nil && c.Type.Matches(t) })
}
