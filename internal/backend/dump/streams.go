package dump

import (
	"context"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
)

// An input stream is loaded under a slack with which its rows never take the watermark further than it had gone, since
// a window that closed early would lose rows. ADVANCE then takes it the rest of the way wherever that makes a row late.

// greatestSlack is the longest duration that SQL takes. A row that needs more is so far ahead that max_ahead will ignore it again.
const greatestSlack = 1 << 60

// forLoading gives an input stream without the options that would act on its history as that is loaded: unique_key would drop
// rows that had come far apart, and idle_timeout would move the watermark before the queries exist.
func forLoading(stream *catalog.Relation) *catalog.Relation {
	loading := stream.Copy()
	loading.Options.IdleTimeout, loading.Options.Unique = 0, catalog.Uniqueness{}
	return loading
}

func (d *dump) changeOptions(from, to *catalog.Relation) {
	if changes := option.Changes(from, to); len(changes) > 0 {
		if to.Options.ClockZone != "" {
			d.enter(to.Options.ClockZone, codec.Style{})
		}
		d.statement("ALTER %s %s SET (%s)", to.Keyword(), qualified(to), strings.Join(changes, ", "))
	}
}

// finishStreams sets the options that forLoading has left out.
func (d *dump) finishStreams() {
	for _, r := range d.objects {
		if r.Kind == catalog.Stream {
			d.changeOptions(forLoading(r), r)
		}
	}
}

func (d *dump) createStream(ctx context.Context, r *catalog.Relation) error {
	stream := forLoading(r)
	if d.createTable(stream); d.Contents == nil {
		return nil
	}
	found := &disorder{greatest: train.NoWatermark}
	if r.Time != catalog.ByCommitTime {
		if err := d.recount(ctx, r, nil, found); err != nil {
			return err
		}
	}
	rows, err := d.newCopier(qualified(r), r.Columns)
	if err != nil {
		return err
	}
	loading := found.suit(stream)
	d.changeOptions(stream, loading)
	load := &streamLoader{copier: rows, stream: loading, inTransaction: found.hasLateRows, watermark: train.NoWatermark}
	if load.inTransaction {
		d.statement("BEGIN")
	}
	if err := d.recount(ctx, r, allColumns(r), load); err != nil {
		return err
	}
	if rows.end(); load.inTransaction {
		d.statement("COMMIT")
	}
	d.changeOptions(loading, stream)
	return nil
}

// disorder is a historian that measures how far the rows of an input stream have run ahead of its watermark.
type disorder struct {
	greatest    int64 // of the times since the last mark
	lead        int64
	hasLateRows bool
}

func (o *disorder) row(_ *train.Train, times []*train.Vector, row int) error {
	time := times[0].Ints[row]
	o.hasLateRows = o.hasLateRows || times[0].Arrival(row) > time
	o.allow(times[0].Allowed(row))
	o.greatest = max(o.greatest, time)
	return nil
}

func (o *disorder) mark(watermarks []int64) {
	if watermarks[0] != train.NoWatermark {
		o.allow(watermarks[0])
		o.greatest = train.NoWatermark
	}
}

func (*disorder) split() {}

// allow notes that the rows so far must not take the watermark past a value.
func (o *disorder) allow(watermark int64) {
	if o.greatest > watermark {
		o.lead = max(o.lead, saturating.Sub(o.greatest, watermark))
	}
}

// suit gives a stream the options under which to load it.
func (o *disorder) suit(stream *catalog.Relation) *catalog.Relation {
	loading, isTooTight := stream.Copy(), o.lead > stream.Options.Slack
	if isTooTight { // with one to spare no late row relies on an earlier one, which the clock may hold back
		loading.Options.Slack, loading.Options.HasSlack = min(saturating.Add(o.lead, 1), greatestSlack), true
	}
	if (isTooTight || o.hasLateRows) && loading.Options.Slack < greatestSlack {
		loading.Options.MaxAhead = catalog.NoMaxAhead
	}
	return loading
}

// streamLoader is the historian that writes the history of an input stream.
type streamLoader struct {
	*copier
	stream        *catalog.Relation // with the options under which it is loaded
	inTransaction bool              // so that not every late row costs a commit
	watermark     int64             // the restored stream's is at least this
}

func (l *streamLoader) row(t *train.Train, times []*train.Vector, row int) error {
	if len(times) > 0 {
		time, options := times[0].Ints[row], l.stream.Options
		if arrival := times[0].Arrival(row); arrival > max(time, l.watermark) {
			l.advance(arrival)
		}
		if options.MaxAhead == catalog.NoMaxAhead {
			l.watermark = max(l.watermark, saturating.Sub(time, options.Slack))
		}
	}
	return l.write(t, row, "")
}

func (l *streamLoader) mark(watermarks []int64) {
	if len(watermarks) > 0 && watermarks[0] != train.NoWatermark && watermarks[0] != l.watermark {
		l.advance(watermarks[0])
	}
}

func (l *streamLoader) advance(to int64) {
	time := train.Value{Type: l.stream.Columns[l.stream.Time].Type, Int: to}
	if _, err := codec.Parse(time.Type, codec.Format(time, nil), nil); err != nil { // the slack has taken it below any value that a row can have
		return
	}
	l.end()
	l.script.statement("ADVANCE STREAM %s TO %s", qualified(l.stream), literal(time.Type, to))
	l.watermark = to
}

func (l *streamLoader) split() {
	if l.end(); l.inTransaction {
		l.script.statements([]string{"COMMIT", "BEGIN"})
	}
}
