package ddl

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/sqlfront"
)

// A derived stream that is restored from a dump begins with the rows that the original had sent. Its query then starts as one
// that replaces another does: it rebuilds its state from its inputs, and sends only what follows.

func isOfSentRows(o sqlfront.Option) bool {
	return o.Name == option.SentRows || o.Name == option.SentUntil
}

// takeSentRows reads those two options of a new stream, if it has them.
func takeSentRows(c *staging.Change, relation *catalog.Relation, options []sqlfront.Option) error {
	if c.SetSentRows(relation, nil); len(options) == 0 {
		return nil
	}
	if len(options) != 2 || options[0].Name != option.SentRows || options[1].Name != option.SentUntil {
		return sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" must be followed by "%s"`, option.SentRows, option.SentUntil).At(options[0].Location)
	}
	source, err := findSentRows(c, relation, options[0])
	if err != nil {
		return sqlerr.From(err).At(options[0].Location)
	}
	sent, words := &staging.SentRows{Stream: source.ID, Watermarks: map[int]int64{}}, strings.Fields(options[1].Text)
	errWatermarks := sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" must have an integer for each time column`, option.SentUntil).At(options[1].Location)
	for i, column := range relation.Columns {
		if !column.IsTime {
			continue
		} else if len(words) == 0 {
			return errWatermarks
		}
		if sent.Watermarks[i], err = strconv.ParseInt(words[0], 10, 64); err != nil {
			return errWatermarks
		}
		words = words[1:]
	}
	if len(words) > 0 {
		return errWatermarks
	}
	c.CheckAtCommit(func() error {
		if now := c.Catalog().ByID(relation.ID); now != nil && (c.Catalog().ByID(source.ID) != source || !fitsSentRows(source, now)) {
			return sqlerr.New(sqlerr.ObjectInUse, `cannot change stream "%s" or "%s" in the transaction that copies one to the other`, source.Name, now.Name)
		}
		return nil
	})
	c.SetSentRows(relation, sent)
	relation.Query.Generation = 1
	return nil
}

func findSentRows(c *staging.Change, relation *catalog.Relation, given sqlfront.Option) (*catalog.Relation, error) {
	words, ok := sqlfront.SplitNames(given.Text, ".")
	if !ok || len(words) == 0 || len(words) > 2 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" must be the name of a stream`, given.Name)
	}
	source, err := c.Find(sqlfront.Stream, &pg.RangeVar{Schemaname: strings.Join(words[:len(words)-1], ""), Relname: words[len(words)-1], Location: -1})
	if err != nil {
		return nil, err
	}
	if err := c.Catalog().Check(c.Caller().Current, source, access.Select); err != nil {
		return nil, err
	}
	if c.IsNew(source) || !fitsSentRows(source, relation) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `stream "%s" cannot give "%s" its history`, source.Name, relation.Name).
			WithDetail("It must have been committed, with the same columns, no event time and no retention, and never have been altered.")
	}
	return source, nil
}

// fitsSentRows reports whether the rows of an input stream, as the log has them, can be those of a derived one.
func fitsSentRows(source, relation *catalog.Relation) bool {
	isStoredWhole := source.Layout == nil && len(source.Shapes) == 0 && source.Options.Retention == retention.Off && source.Options.MaxBytes == 0
	return source.Kind == catalog.Stream && source.Time == catalog.ByCommitTime && isStoredWhole && relation.Layout == nil &&
		slices.EqualFunc(source.Columns, relation.Columns, func(a, b catalog.Column) bool { return a.Backfill == nil && a.Type.Matches(b.Type) })
}
