package dump

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// createDerived creates a materialized view or a derived stream. A stream begins with the rows that it has sent, which its
// inputs might not give again.
func (d *dump) createDerived(ctx context.Context, r *catalog.Relation) error {
	d.warnOfRecomputing(r)
	options, scratch := d.skippedRows(r), ""
	if r.IsStream() && d.Contents != nil {
		scratch = sqlfront.QuoteName(r.Schema, freeName(option.SentRows, func(name string) bool { return d.Catalog.Lookup(r.Schema, name) != nil }))
		if err := d.loadSentRows(ctx, r, scratch); err != nil {
			return err
		}
		options = append(options, option.SentRows+" = "+sqlfront.QuoteLiteral(scratch))
	}
	if d.statement("%s", withoutPosition(deparse.DefinitionWith(r, d.readerFor(r.Query), options...))); scratch != "" {
		d.statement("DROP STREAM %s", scratch)
	}
	return nil
}

// freeName numbers a name if it is taken.
func freeName(wanted string, isTaken func(string) bool) string {
	name := wanted
	for n := 1; isTaken(name); n++ {
		suffix := "_" + strconv.Itoa(n)
		name = sqlfront.TruncateName(wanted, len(suffix)) + suffix
	}
	return name
}

// loadSentRows fills a scratch stream with a derived stream's history, in the form that staging.SentRows describes.
func (d *dump) loadSentRows(ctx context.Context, r *catalog.Relation, scratch string) error {
	for _, former := range r.Former {
		d.warn(`stream "%s" is dumped without the values of its former column "%s"`, r.Label(), former.Name)
	}
	columns := lists.Map(r.Columns, func(c catalog.Column) catalog.Column { return catalog.Column{Name: c.Name, Type: c.Type} })
	add := func(name string, kind types.Kind) {
		isTaken := func(name string) bool {
			return slices.ContainsFunc(columns, func(c catalog.Column) bool { return c.Name == name })
		}
		columns = append(columns, catalog.Column{Name: freeName(name, isTaken), Type: kind.Type()})
	}
	for i := range stored.TimeColumns(r) {
		if i == 0 {
			add("is_mark", types.Bool)
		}
		add("watermark", types.Int8)
	}
	definitions := lists.Map(columns, func(c catalog.Column) string { return deparse.ColumnDefinition(c, true) })
	d.statement("CREATE STREAM %s (%s) WITH (event_time = '%s')", scratch, strings.Join(definitions, ", "), catalog.CommitTimeName)
	rows, err := d.newCopier(scratch, columns[:len(r.Columns)], columns[len(r.Columns):]...)
	if err == nil {
		err = d.recount(ctx, r, allColumns(r), sentRowsLoader{rows, len(r.Columns)})
	}
	if err == nil {
		rows.end()
	}
	return err
}

// sentRowsLoader is the historian that writes the history of a derived stream.
type sentRowsLoader struct {
	*copier
	columns int
}

const nullField = `\N`

func (l sentRowsLoader) row(t *train.Train, times []*train.Vector, row int) error {
	others := onlyIf(len(times) > 0, "\tf")
	for _, column := range times {
		field := nullField
		if arrival := column.Arrival(row); arrival > column.Ints[row] {
			field = strconv.FormatInt(arrival, 10)
		}
		others += "\t" + field
	}
	return l.write(t, row, others)
}

func (l sentRowsLoader) mark(watermarks []int64) {
	if len(watermarks) > 0 {
		l.begin()
		fields := lists.Map(watermarks, func(watermark int64) string { return strconv.FormatInt(watermark, 10) })
		l.script.line("%st\t%s", strings.Repeat(nullField+"\t", l.columns), strings.Join(fields, "\t"))
	}
}

func (l sentRowsLoader) split() { l.end() }

// withoutPosition takes SINCE POSITION out of a query, since a position means nothing to another server.
func withoutPosition(sql string) string {
	tokens := sqlfront.Tokens(sql)
	if at := len(tokens) - 3; at >= 0 && tokens[at].Key == "since" && tokens[at+1].Key == "position" {
		return strings.TrimSpace(sql[:tokens[at].Start])
	}
	return sql
}
