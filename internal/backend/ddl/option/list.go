package option

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/explain"
)

// List writes a relation's event time, and those of its other options that differ from the defaults.
func List(relation *catalog.Relation) []string {
	var list []string
	if relation.Kind == catalog.Stream {
		list = append(list, "event_time = "+sqlfront.QuoteLiteral(relation.TimeName()))
	}
	return slices.Concat(list, changedOptions(relation, defaultOptions(relation)), ListHints(relation.Options.Hints))
}

// Changes lists what ALTER … SET needs to give a relation or a source the options of another.
func Changes(old, relation *catalog.Relation) []string {
	if !relation.IsConnector() {
		return changedOptions(relation, old.Options)
	}
	was, is := old.Connector.Generator, relation.Connector.Generator
	list := slices.DeleteFunc(ListGenerator(is), func(option string) bool { return slices.Contains(ListGenerator(was), option) })
	if was.Rows > 0 && is.Rows == 0 {
		list = append(list, "rows = off")
	}
	return list
}

// changedOptions writes the options of a relation that differ from those in from.
func changedOptions(relation *catalog.Relation, from catalog.Options) (list []string) {
	options := relation.Options
	list = changedTimeOptions(relation, from)
	if options.Retention != from.Retention {
		list = append(list, "retention = "+explain.Retention(options.Retention))
	}
	if options.ChangeRetention != from.ChangeRetention {
		list = append(list, "change_retention = "+explain.Retention(options.ChangeRetention))
	}
	if options.CheckOption != from.CheckOption {
		list = append(list, "check_option = "+sqlfront.QuoteLiteral(string(options.CheckOption)))
	}
	if options.Lookups != from.Lookups {
		list = append(list, showLookups(options.Lookups))
	}
	if options.SkipErrors != from.SkipErrors {
		list = append(list, "on_error = "+sqlfront.QuoteLiteral(options.OnError()))
	}
	was, is := from.Quality.Options(), options.Quality.Options()
	for _, option := range is {
		if !slices.Contains(was, option) {
			list = append(list, option[0]+" = "+sqlfront.QuoteLiteral(option[1]))
		}
	}
	for _, option := range was {
		if !slices.ContainsFunc(is, func(other [2]string) bool { return other[0] == option[0] }) {
			list = append(list, option[0]+" = off")
		}
	}
	switch options.MaxBytes {
	case from.MaxBytes:
	case 0:
		list = append(list, "max_bytes = off")
	default:
		list = append(list, "max_bytes = "+sqlfront.QuoteLiteral(bytesize.Format(options.MaxBytes)))
	}
	return append(list, changedUniqueness(relation, from.Unique)...)
}

// changedTimeOptions is changedOptions for the options that govern the watermark.
func changedTimeOptions(relation *catalog.Relation, from catalog.Options) (list []string) {
	options, time := relation.Options, relation.TimeKind()
	add := func(name string, kind types.Kind, length int64, isOff bool) {
		if isOff {
			list = append(list, name+" = off")
		} else {
			list = append(list, name+" = "+explain.Length(kind, length))
		}
	}
	if options.ChoseCommitTime && !from.ChoseCommitTime {
		list = append(list, "event_time = "+sqlfront.QuoteLiteral(catalog.CommitTimeName))
	}
	if options.Slack != from.Slack || options.HasSlack != from.HasSlack {
		add("slack", time, options.Slack, !options.HasSlack)
	}
	if options.IdleTimeout != from.IdleTimeout {
		add("idle_timeout", types.Timestamptz, options.IdleTimeout, options.IdleTimeout == 0)
	}
	switch options.MaxAhead {
	case from.MaxAhead:
	case catalog.ProportionalMaxAhead:
		list = append(list, "max_ahead = auto")
	default:
		add("max_ahead", time, options.MaxAhead, options.MaxAhead == catalog.NoMaxAhead)
	}
	return list
}

// ListGenerator writes a generator's options.
func ListGenerator(g catalog.Generator) []string {
	list := []string{"rate = " + strconv.FormatFloat(g.Rate, 'f', -1, 64), fmt.Sprintf("arrivals = '%s'", g.Arrivals)}
	if g.Arrivals.TakesVariance() {
		list = append(list, fmt.Sprint("variance = ", g.Variance))
	}
	if g.Rows > 0 {
		list = append(list, fmt.Sprint("rows = ", g.Rows))
	}
	return append(list, fmt.Sprint("sources = ", g.Sources), fmt.Sprint("seed = ", g.Seed))
}

// ListExternal writes the options of a connector to another system, in the order of their declarations, without passwords.
func ListExternal(connector *catalog.Relation, among *catalog.Snapshot) (list []string) {
	for _, declared := range kinds.EndOf(connector).Options {
		switch value, given := connector.Connector.Options[declared.Name]; {
		case value.Secret != 0:
			list = append(list, declared.Name+" = SECRET "+secretName(among.ByID(value.Secret)))
		case given:
			list = append(list, declared.Name+" = "+sqlfront.QuoteLiteral(declared.Show(value.Text)))
		}
	}
	return list
}

func secretName(secret *catalog.Relation) string {
	if secret.Schema == catalog.PublicSchema {
		return sqlfront.QuoteIdentifier(secret.Name)
	}
	return sqlfront.QuoteName(secret.Schema, secret.Name)
}

// WithPasswords names the options of a connector to another system of which ListExternal hides something.
func WithPasswords(connector *catalog.Relation) (names []string) {
	for _, declared := range kinds.EndOf(connector).Options {
		if value, given := connector.Connector.Options[declared.Name]; given && value.Secret == 0 && declared.Show(value.Text) != value.Text {
			names = append(names, declared.Name)
		}
	}
	return names
}

func showLookups(value catalog.Lookups) string {
	return "lookups = " + sqlfront.QuoteLiteral(cmp.Or(string(value), noLookups))
}

// The options that only dumps write. None is kept.
const (
	SentRows      = "sent_rows"      // of a derived stream: the stream that has the history with which it begins
	SkippedRows   = "skipped_rows"   // of a persistent query that says SINCE NOW: how many rows of a stream came before it
	KeepGenerated = "keep_generated" // of COPY FROM: the data has the values of the generated columns
	Unchecked     = "unchecked"      // of an index on a materialized view or a mirror: the present rows need not suit it
	Query         = "query"          // by which pg_class tells that a stream is derived
)
