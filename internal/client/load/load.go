// Package load puts a file or a pipe into a stream or a table, as the command of that name does.
//
// It reads its input twice. A survey finds how each column's numbers and dates are written, and what
// types a new stream needs. Then the values are rewritten in PostgreSQL's plain forms and sent by COPY or INSERT.
// A pipe that does not end at once is surveyed by its start, and its rows are committed as they come.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/client/tabular"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
)

// Options are the command's flags. An empty one is guessed.
type Options struct {
	tabular.Options
	Relation                                      string
	Create, DryRun, Upsert                        bool
	Key                                           []string // of the table that Create makes instead of a stream
	Replay                                        float64  // times as fast as the recording, or 0
	Encoding, Decimal, DateOrder, Epoch, TimeZone string
	EventTime, Slack, RepeatedHour                string
	Types, Rename                                 map[string]string // by column
	Null, Ignore                                  []string

	// Rejects, if it is set, takes each bad record, and the load goes on. The header is nil for an input without one.
	Rejects func(header, record []byte) error

	Clock    clock.Clock
	Out, Err io.Writer // for the DDL; for notes
}

func (o *Options) isNull(cell tabular.Cell) bool {
	return cell.Kind == tabular.Missing || slices.Contains(o.Null, cell.Text)
}

// job is one load under way.
type job struct {
	*Options
	conn      *pgconn.PgConn
	relation  string // as SQL
	existing  []pgconn.FieldDescription
	input     *input
	layout    *tabular.Layout
	noted     int // how many of the layout's notes have been printed
	survey    *survey
	splitTime *splitTime         // nil for none
	targets   map[*column]string // the relation's column for each of the input's that is loaded
}

// Run loads a source, and says how many rows it has committed.
func Run(ctx context.Context, conn *pgconn.PgConn, source Source, options *Options) (rows int64, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	encoding, err := tabular.EncodingNamed(options.Encoding)
	if err != nil {
		return 0, err
	}
	j := &job{Options: options, conn: conn, relation: relationName(options.Relation), input: &input{source: source, encoding: encoding}, targets: map[*column]string{}}
	defer j.input.close()
	missing := j.describe(ctx)
	if missing != nil && (!options.Create || !hasCode(missing, sqlerr.UndefinedTable)) {
		return 0, missing
	}
	if err := j.analyze(ctx); err != nil {
		return 0, err
	}
	if missing == nil {
		if err := j.match(); err != nil {
			return 0, err
		}
		return j.copy(ctx)
	}
	ddl, err := j.infer()
	if err != nil {
		return 0, err
	}
	if fmt.Fprintf(j.Out, "%s;\n", ddl); j.DryRun {
		return 0, nil
	}
	if err := conn.Exec(ctx, ddl).Close(); err != nil {
		return 0, err
	}
	if err = j.describe(ctx); err == nil {
		rows, err = j.copy(ctx)
	}
	if err != nil && rows == 0 {
		err = errors.Join(err, conn.Exec(context.WithoutCancel(ctx), "DROP "+j.kindToCreate()+" "+j.relation).Close())
	}
	return rows, err
}

func hasCode(err error, code sqlerr.Code) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == string(code)
}

// namePart is a name between dots.
var namePart = regexp.MustCompile(`"(?:[^"]|"")*"|[^."]+`)

// relationName reads a name, with or without its schema, as SQL would, but needs no quotes around a space or a hyphen.
func relationName(name string) string {
	return strings.Join(lists.Map(namePart.FindAllString(name, -1), func(part string) string {
		if inner, quoted := strings.CutPrefix(part, `"`); quoted {
			return sqlfront.QuoteIdentifier(strings.ReplaceAll(strings.TrimSuffix(inner, `"`), `""`, `"`))
		}
		return sqlfront.QuoteIdentifier(strings.ToLower(part))
	}), ".")
}

func (j *job) note(format string, args ...any) { fmt.Fprintf(j.Err, format+"\n", args...) }

// describe finds the relation's columns, but for those that are generated.
func (j *job) describe(ctx context.Context) error {
	statement, err := j.conn.Prepare(ctx, "", "SELECT * FROM "+j.relation+" LIMIT 0", nil)
	if hasCode(err, sqlerr.UndefinedTable) && !j.Create {
		return fmt.Errorf("%w; pass --create to make it", err)
	} else if err != nil {
		return err
	}
	if j.existing = statement.Fields; len(j.existing) == 0 {
		return nil
	}
	generated, err := j.columnNames(ctx, "SELECT attname FROM pg_attribute WHERE attrelid = $1 AND attgenerated = 's'")
	j.existing = slices.DeleteFunc(j.existing, func(f pgconn.FieldDescription) bool { return slices.Contains(generated, f.Name) })
	if err == nil && len(j.existing) == 0 {
		return tabular.Faultf("all the columns of %s are generated", j.relation)
	}
	return err
}

// columnFor returns the index of the relation's column with a name, ignoring case and punctuation, or -1.
func (j *job) columnFor(name string) int {
	name = cmp.Or(j.renamed(name), name)
	if exact := slices.IndexFunc(j.existing, func(f pgconn.FieldDescription) bool { return f.Name == name }); exact >= 0 {
		return exact
	}
	key := nameKey(name)
	return slices.IndexFunc(j.existing, func(f pgconn.FieldDescription) bool { return key != "" && nameKey(f.Name) == key })
}

func (j *job) renamed(name string) string {
	for from, to := range j.Rename {
		if nameKey(from) == nameKey(name) {
			return to
		}
	}
	return ""
}

func (j *job) leavesOut(c *column) bool {
	return c.name == "" && c.values == 0 || j.ignores(c.name)
}

func (j *job) ignores(name string) bool {
	return slices.ContainsFunc(j.Ignore, func(ignored string) bool { return nameKey(ignored) == nameKey(name) })
}

func (j *job) analyze(ctx context.Context) error {
	zone, err := datetime.LoadZone(cmp.Or(j.TimeZone, j.conn.ParameterStatus("TimeZone")))
	if err != nil {
		return tabular.Faultf("--time-zone: %w", err)
	}
	if err := j.input.takeSample(ctx, j.Clock); err != nil {
		return err
	}
	if j.layout, err = j.findLayout(); err != nil {
		return err
	}
	defer j.noteLayout()
	if err := j.takeSurvey(zone); err != nil {
		return err
	}
	if totals := j.survey.totals; totals.Number > 0 {
		j.note("Line %d has totals, and is left out. Pass --keep-totals if it is data.", totals.Number)
		j.layout.SkipLines = append(slices.Clip(j.layout.SkipLines), totals.Number)
	}
	if j.splitTime, err = j.findSplitTime(ctx); j.splitTime == nil {
		return err
	}
	return j.takeSurvey(zone)
}

func (j *job) findLayout() (*tabular.Layout, error) {
	if tabular.IsParquet(j.input.sample) {
		return j.openParquet()
	}
	hints := tabular.Hints{IsData: isData, IsColumn: func(name string) bool { return j.columnFor(name) >= 0 }}
	j.ContinueOnError = j.Rejects != nil
	return tabular.Detect(j.input.sample, j.input.ended, j.input.encoding, j.Options.Options, hints)
}

func (j *job) takeSurvey(zone *datetime.Zone) error {
	j.survey = &survey{options: j.Options, zone: zone, delimiter: j.layout.Delimiter, stated: j.layout.Types, horizon: float64(datetime.FromTime(j.Clock.Now().Add(maxAhead)))}
	return j.input.read(true, nil, func(text io.Reader) error { return j.survey.read(j.records(text)) })
}

// records reads the input from its start.
func (j *job) records(text io.Reader) tabular.Reader {
	if j.splitTime == nil {
		return j.layout.Read(text)
	}
	return &splitTimeReader{Reader: j.layout.Read(text), splitTime: j.splitTime, options: j.Options}
}

// eventTime returns the name of the relation's event time column, or "" if it has none.
func (j *job) eventTime(ctx context.Context) (string, error) {
	names, err := j.columnNames(ctx, `SELECT time_column FROM aurora.streams s, pg_class c, pg_namespace n
		WHERE c.oid = $1 AND n.oid = c.relnamespace AND (s.schema, s.name) = (n.nspname::text, c.relname::text)`)
	return cmp.Or(names...), err
}

// noteLayout tells what has been left out since it was last called.
func (j *job) noteLayout() {
	for ; j.noted < len(j.layout.Notes); j.noted++ {
		j.note("%s", j.layout.Notes[j.noted])
	}
}
