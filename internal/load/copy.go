package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/datetime"
	"aurora-sql/internal/tabular"
	"aurora-sql/sqlfront"
)

// field is a column of the COPY.
type field struct {
	source  int // its place in the input
	name    string
	isText  bool
	convert converter
}

// sender writes records as the text of a COPY.
type sender struct {
	*job
	fields []field
	out    io.Writer
	buffer []byte // whole rows
	err    error  // of out
	rows   int64
	// places has an entry wherever a row's number stops following from the one before.
	places []placed

	pacedBy   int // a field, for a replay
	firstTime int64
	began     time.Time
}

type placed struct {
	row   int64
	place tabular.Place
}

func (j *job) copy(ctx context.Context) (int64, error) {
	s := &sender{job: j, pacedBy: -1}
	if err := s.plan(ctx); err != nil || j.input.complete && j.survey.records == 0 {
		return 0, err
	}
	if j.DryRun {
		s.out = io.Discard
		return 0, j.input.read(true, nil, func(text io.Reader) error { return s.send(ctx, j.layout.Read(text)) })
	}
	names := make([]string, len(s.fields))
	for i, f := range s.fields {
		names[i] = sqlfront.QuoteIdentifier(f.name)
	}
	sql, streaming := fmt.Sprintf("COPY %s (%s) FROM STDIN", j.relation, strings.Join(names, ", ")), !j.input.complete || j.Replay > 0
	if streaming {
		sql += " WITH (streaming)"
	}

	sending, stop := context.WithCancel(ctx)
	data, sink := io.Pipe()
	s.out = sink
	sent := make(chan error, 1)
	go func() {
		err := j.input.read(false, s.flush, func(text io.Reader) error { return s.send(sending, j.layout.Read(text)) })
		if s.flush(); streaming && ctx.Err() != nil {
			sink.Close() // an interrupt is how such a load ends
		}
		sink.CloseWithError(err)
		sent <- err
	}()
	tag, refusal := j.conn.CopyFrom(context.WithoutCancel(ctx), data, sql)
	data.Close()
	if stop(); refusal == nil {
		return tag.RowsAffected(), nil
	}
	if j.input.rest != nil {
		j.input.rest.stop()
	}
	if fault := <-sent; hasCode(refusal, "57014") && fault != nil {
		return committed(refusal), fault
	}
	return committed(refusal), s.locate(refusal)
}

func (s *sender) plan(ctx context.Context) error {
	for i, c := range s.survey.columns {
		if name, loaded := s.targets[c]; loaded {
			kind := s.kindOf(name)
			convert, err := s.converterFor(c, kind)
			if err != nil {
				return err
			}
			s.fields = append(s.fields, field{i, name, kind.IsString(), convert})
		}
	}
	if s.Replay == 0 {
		return nil
	}
	result := s.conn.ExecParams(ctx, "SELECT time_column FROM aurora.streams WHERE quote_ident(name) = $1", [][]byte{[]byte(s.relation)}, nil, nil, nil).Read()
	for i, f := range s.fields {
		if len(result.Rows) == 1 && string(result.Rows[0][0]) == f.name && s.kindOf(f.name).IsTimestamp() {
			s.pacedBy = i
			return nil
		}
	}
	return errors.Join(result.Err, tabular.Faultf("--replay needs a stream whose event time is a timestamp of the input"))
}

var escapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

func (s *sender) send(ctx context.Context, in tabular.Reader) error {
	values := make([]string, len(s.fields))
	for s.err == nil && ctx.Err() == nil {
		record, err := in.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := s.convert(record, in.Names(), values); err != nil {
			return err
		}
		if s.pacedBy >= 0 && !s.pace(ctx, values[s.pacedBy]) {
			break
		}
		s.count(record.Place)
		for _, value := range values {
			s.buffer = append(append(s.buffer, value...), '\t')
		}
		if s.buffer[len(s.buffer)-1] = '\n'; len(s.buffer) >= 64<<10 {
			s.flush()
		}
	}
	return errors.Join(s.err, context.Cause(ctx))
}

func (s *sender) convert(record tabular.Record, names, values []string) error {
	for i := len(s.survey.columns); i < len(record.Cells); i++ {
		if record.Cells[i].Kind != tabular.Missing && !s.ignores(names[i]) {
			return tabular.Faultf("%s has the key %q, which the first records had not: load again from there, or pass --ignore", record.Place, names[i])
		}
	}
	for i, f := range s.fields {
		if values[i] = `\N`; f.source >= len(record.Cells) || s.isNull(record.Cells[f.source]) {
			continue
		}
		value, err := f.convert(record.Cells[f.source])
		if err != nil {
			return tabular.Faultf("%s, column %q: %.200q %w", record.Place, names[f.source], record.Cells[f.source].Text, err)
		}
		if value != "" || f.isText {
			values[i] = escapes.Replace(value)
		}
	}
	return nil
}

func (s *sender) flush() {
	if len(s.buffer) > 0 && s.err == nil {
		_, s.err = s.out.Write(s.buffer)
	}
	s.buffer = s.buffer[:0]
}

// pace waits until a row of a replay is due, and reports whether to go on.
func (s *sender) pace(ctx context.Context, value string) bool {
	instant, err := datetime.ParseTimestamptz([]byte(value), utc)
	if err != nil {
		return true // it is NULL, which the server will refuse
	}
	if s.began.IsZero() {
		s.began, s.firstTime = s.Clock.Now(), instant
	}
	if wait := datetime.ToDuration(int64(float64(instant-s.firstTime)/s.Replay)) - s.Clock.Now().Sub(s.began); wait > 0 {
		s.flush()
		due := make(chan struct{})
		defer s.Clock.AfterFunc(wait, func() { close(due) })()
		select {
		case <-due:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

func (s *sender) count(place tabular.Place) {
	s.rows++
	if n := len(s.places); n == 0 || int64(place.Number-s.places[n-1].place.Number) != s.rows-s.places[n-1].row {
		s.places = append(s.places, placed{s.rows, place})
	}
}

var (
	copyLine      = regexp.MustCompile(`, line (\d+)(, column [^:]*)?`)
	committedRows = regexp.MustCompile(`had committed (\d+)`)
)

// locate turns the server's line of the COPY into a place in the input.
func (s *sender) locate(refusal error) error {
	failure, ok := errors.AsType[*pgconn.PgError](refusal)
	if !ok || !copyLine.MatchString(failure.Where) || len(s.places) == 0 {
		return refusal
	}
	match := copyLine.FindStringSubmatch(failure.Where)
	row, _ := strconv.ParseInt(match[1], 10, 64)
	run := s.places[max(0, sort.Search(len(s.places), func(i int) bool { return s.places[i].row > row })-1)]
	run.place.Number += int(row - run.row)
	return tabular.Faultf("%s%s: %s", run.place, match[2], failure.Message)
}

// committed is how many rows a streaming COPY had stored when it failed.
func committed(refusal error) (rows int64) {
	if failure, ok := errors.AsType[*pgconn.PgError](refusal); ok {
		if match := committedRows.FindStringSubmatch(failure.Detail); match != nil {
			rows, _ = strconv.ParseInt(match[1], 10, 64)
		}
	}
	return rows
}
