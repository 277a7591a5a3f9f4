package dump

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// forLoading gives an input stream without the options that would act on its history as that is loaded: unique_key would drop
// rows that had come far apart, and idle_timeout would move the watermark before the queries exist.
func forLoading(stream *catalog.Relation) *catalog.Relation {
	loading := stream.Copy()
	loading.Options.IdleTimeout, loading.Options.Unique = 0, catalog.Uniqueness{}
	return loading
}

func alterOptions(from, to *catalog.Relation) string {
	changes := option.Changes(from, to)
	return onlyIf(len(changes) > 0, "ALTER "+to.Keyword()+" "+qualified(to)+" SET ("+strings.Join(changes, ", ")+")")
}

func (d *dump) changeOptions(from, to *catalog.Relation) {
	if sql := alterOptions(from, to); sql != "" {
		if to.Options.ClockZone != "" {
			d.enter(to.Options.ClockZone, codec.Style{})
		}
		d.statement("%s", sql)
	}
}

func (d *dump) createStream(ctx context.Context, r *catalog.Relation) error {
	stream := forLoading(r)
	d.createTable(stream)
	watermark := train.NoWatermark
	if d.Contents != nil && r.Time != catalog.ByCommitTime {
		watermark = d.Contents.Watermark(r, r.Time)
	}
	if watermark == train.NoWatermark {
		return d.copyRows(ctx, r, qualified(r), r.Writable(), nil)
	}
	// The clock or a source may have held the watermark behind the newest rows. Loading those must not take it further, since
	// a derived stream would then never send the windows in between. So the slack grows as they need.
	loading := stream
	err := d.copyRows(ctx, r, qualified(r), r.Writable(), func(t *train.Train, row int) string {
		lead := saturating.Sub(t.Columns[len(t.Columns)-1].Ints[row], watermark)
		if lead <= loading.Options.Slack || lead > math.MaxInt64/4 {
			return ""
		}
		was := loading
		loading = was.Copy()
		loading.Options.Slack, loading.Options.HasSlack = 2*lead, true
		return alterOptions(was, loading)
	})
	d.statement("ADVANCE STREAM %s TO %s", qualified(r), literal(r.Columns[r.Time].Type, watermark))
	d.changeOptions(loading, stream)
	return err
}

// finishStreams sets the options that forLoading has left out.
func (d *dump) finishStreams() {
	for _, r := range d.objects {
		if r.Kind == catalog.Stream {
			d.changeOptions(forLoading(r), r)
		}
	}
}

// scratchName gives a name that is free in a schema.
func (d *dump) scratchName(schema string) string {
	name := "sent_rows"
	for n := 1; d.Catalog.Lookup(schema, name) != nil; n++ {
		name = "sent_rows_" + strconv.Itoa(n)
	}
	return sqlfront.QuoteName(schema, name)
}

// createDerivedStream has a stream begin with the rows that it has sent, which its inputs might not give again.
func (d *dump) createDerivedStream(ctx context.Context, r *catalog.Relation) error {
	if d.Contents == nil {
		d.statement("%s", withoutPosition(deparse.DefinitionOf(r, d.readerFor(r.Query))))
		return nil
	}
	d.warnOfRecomputing(r)
	for _, former := range r.Former {
		d.warn(`stream "%s" is dumped without the values of its former column "%s"`, r.Label(), former.Name)
	}
	var columns, watermarks []string
	for i, column := range r.Columns {
		columns = append(columns, deparse.ColumnDefinition(catalog.Column{Name: column.Name, Type: column.Type, Collation: column.Collation}, true))
		if column.IsTime {
			watermarks = append(watermarks, strconv.FormatInt(d.Contents.Watermark(r, i), 10))
		}
	}
	sentRows := d.scratchName(r.Schema)
	d.statement("CREATE STREAM %s (%s) WITH (event_time = '%s')", sentRows, strings.Join(columns, ", "), catalog.CommitTimeName)
	err := d.copyRows(ctx, r, sentRows, lists.UpTo[int](len(r.Columns)), nil)
	d.statement("%s", withoutPosition(deparse.DefinitionWith(r, d.readerFor(r.Query),
		option.SentRows+" = "+sqlfront.QuoteLiteral(sentRows), option.SentUntil+" = "+sqlfront.QuoteLiteral(strings.Join(watermarks, " ")))))
	d.statement("DROP STREAM %s", sentRows)
	return err
}

// warnOfRecomputing names a persistent query whose state the restored inputs may not give again.
func (d *dump) warnOfRecomputing(r *catalog.Relation) {
	if d.Contents == nil || !r.IsPersistent() {
		return
	}
	plan, _, err := stored.Plan(r, d.Catalog)
	if err != nil {
		d.warn(`%s "%s" cannot be restored: %v`, r.Kind, r.Label(), err)
		return
	}
	streams := lists.Filter(lists.Map(plan.Graph.Scanned(), d.Catalog.ByID), (*catalog.Relation).IsStream)
	hasWindows := slices.ContainsFunc(plan.Columns, func(c translate.Column) bool { return c.Bound != nil })
	cause := cmp.Or(
		onlyIf(hasWindows && slices.ContainsFunc(streams, func(s *catalog.Relation) bool { return s.Time == catalog.ByCommitTime }),
			"its windows go by _time, which will be that of the restore"),
		onlyIf((r.HasContents() || hasWindows) && (plan.Since.Kind == graph.SinceNow || plan.Since.Kind == graph.SinceAgo), "its SINCE counts from the restore"),
		onlyIf(r.HasContents() && slices.ContainsFunc(streams, d.Contents.HasLostRows), "rows that it has read have expired"),
		onlyIf(r.HasContents() && len(plan.Graph.LookedUp()) > 0, "its lookups will find the tables as they are now"))
	if cause != "" {
		d.warn(`the results of %s "%s" may differ after a restore, because %s`, r.Kind, r.Label(), cause)
	}
}
