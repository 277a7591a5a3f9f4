package load

import (
	"context"
	"errors"
	"io"
	"time"

	"aurora-sql/internal/client/tabular"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

var errNoColumns = tabular.Faultf("the input has no column to load")

// field is a column that is loaded.
type field struct {
	source  int // its place in the input
	name    string
	sqlType types.Type
	convert converter
}

// value is a field of one row, in the text format of its type.
type value struct {
	text   string
	isNull bool
}

// output takes rows to the server.
type output interface {
	write(values []value, place tabular.Place)
	flush()
	// failure is not nil once there is no use in writing more.
	failure() error
	// end completes the output, or fails it if there is a fault, and says how many rows it has committed.
	end(fault error) (int64, error)
}

// sender converts records and writes them to an output.
type sender struct {
	*job
	fields    []field
	surveyed  int // how many columns the survey found
	out       output
	stop      func() // ends the reading
	committed int64
	rejected  int
	required  []string // the columns that refuse NULL, if bad rows are set aside
	key       []string // for an upsert

	pacedBy   int // the field whose times pace a replay, or -1
	firstTime int64
	began     time.Time
}

func (j *job) copy(ctx context.Context) (int64, error) {
	defer j.noteLayout()
	s := &sender{job: j, surveyed: len(j.survey.columns), pacedBy: -1}
	if err := s.plan(ctx); err != nil || j.input.complete && j.survey.records+j.survey.bad == 0 {
		return 0, err
	}
	if len(s.fields) == 0 {
		return 0, errNoColumns
	}
	sending, cancel := context.WithCancel(ctx)
	defer cancel()
	s.stop = func() {
		if cancel(); j.input.rest != nil {
			j.input.rest.stop()
		}
	}
	s.out = s.startOutput(ctx)
	fault := j.input.read(false, s.idle, func(text io.Reader) error { return s.send(sending, j.records(text)) })
	if j.isStreaming() && ctx.Err() != nil {
		fault = nil // an interrupt is how such a load ends
	}
	rows, err := s.out.end(fault)
	if s.rejected > 0 {
		j.note("Rows set aside: %d", s.rejected)
	}
	return s.committed + rows, err
}

func (s *sender) startOutput(ctx context.Context) output {
	if s.Upsert {
		return s.startUpsert(ctx, s.fields, s.key, s.stop)
	}
	return s.startCopy(ctx, s.fields, s.stop)
}

func (s *sender) idle() {
	s.out.flush()
	s.noteLayout()
}

func (s *sender) plan(ctx context.Context) error {
	for c, name := range s.targets {
		c.declared = new(s.kindOf(name))
	}
	for i, c := range s.survey.columns {
		if _, loaded := s.targets[c]; loaded {
			if err := s.addField(i); err != nil {
				return err
			}
		}
	}
	if s.Rejects != nil {
		if err := s.findRequired(ctx); err != nil {
			return err
		}
	}
	if s.Upsert {
		if err := s.findKey(ctx); err != nil {
			return err
		}
	}
	if s.Replay == 0 {
		return nil
	}
	eventTime, err := s.eventTime(ctx)
	for i, f := range s.fields {
		if f.name == eventTime && f.sqlType.IsTimestamp() {
			s.pacedBy = i
			return nil
		}
	}
	return errors.Join(err, tabular.Faultf("--replay needs a stream whose event time is a timestamp of the input"))
}

func (s *sender) addField(source int) error {
	c := s.survey.columns[source]
	kind := s.kindOf(s.targets[c])
	if c.debit != nil && isNumber(kind) && c.numbers.fitsAll() {
		s.note("In column %s, numbers written like %q (%s) are read as negative.", s.targets[c], c.debit.text, c.debit.place)
	}
	convert, err := s.converterFor(c, kind)
	s.fields = append(s.fields, field{source, s.targets[c], s.declaredType(s.targets[c]), convert})
	return err
}

func (s *sender) send(ctx context.Context, in tabular.Reader) error {
	var values []value
	for s.out.failure() == nil && ctx.Err() == nil {
		record, err := in.Next()
		if errors.Is(err, io.EOF) {
			return s.checkRepeatedHours()
		}
		if err == nil && !s.input.complete {
			err = s.extendSurvey(ctx, record, in.Names())
		}
		if err == nil {
			values, err = s.convert(record, values[:0])
		}
		if s.canReject(err) {
			if err = s.reject(in.Raw(), err); err == nil {
				continue
			}
		}
		if err != nil {
			return err
		}
		if s.pacedBy >= 0 && !s.DryRun && !s.pace(ctx, values[s.pacedBy].text) {
			break
		}
		s.out.write(values, record.Place)
	}
	return errors.Join(s.out.failure(), context.Cause(ctx))
}

// checkRepeatedHours fails a load that has guessed at a time. The rows of an open pipe are committed by
// then, in their order.
func (s *sender) checkRepeatedHours() error {
	for _, c := range s.survey.columns {
		if c.sent != nil && !s.isStreaming() {
			if err := c.sent.finish(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sender) convert(record tabular.Record, values []value) ([]value, error) {
	for _, f := range s.fields {
		var cell tabular.Cell
		if f.source < len(record.Cells) {
			cell = record.Cells[f.source]
		}
		v, err := s.convertCell(f, cell, record.Place)
		if err != nil {
			return nil, tabular.BadRecord{Fault: tabular.Faultf("%s, column %q: %.200q %w", record.Place, s.survey.columns[f.source].name, cell.Text, err)}
		}
		values = append(values, v)
	}
	return values, nil
}

func (s *sender) convertCell(f field, cell tabular.Cell, place tabular.Place) (v value, err error) {
	if v.isNull = s.isNull(cell); !v.isNull {
		v.text, err = f.convert(cell, place)
		v.isNull = v.text == "" && !f.sqlType.IsString()
	}
	if err == nil && s.Rejects != nil {
		err = s.validate(f, v.text, v.isNull)
	}
	return v, err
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
		s.out.flush()
		due := make(chan struct{})
		defer s.Clock.AfterFunc(wait, func() { close(due) })()
		select {
		case <-due:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
