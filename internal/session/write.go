package session

import (
	"context"
	"strconv"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/internal/codec"
	"aurora-sql/internal/datetime"
	"aurora-sql/internal/rowformat"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/train"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func (s *Session) compileInsert(insert *sqlfront.Insert, params *translate.Params) (*command, error) {
	target, plan, err := translate.Insert(insert, s.environment(params))
	if err != nil {
		return nil, err
	}
	return &command{run: func(ctx context.Context) (string, error) {
		if err := s.checkWritable("INSERT"); err != nil {
			return "", err
		}
		source, err := s.openPlan(ctx, plan, insert.SQL())
		if err != nil {
			return "", err
		}
		defer source.close()
		count, err := s.drain(ctx, source, func(r rowRange) error { return s.write(target, r.train) })
		return insertTag(count), err
	}}, nil
}

func insertTag(count int64) string { return "INSERT 0 " + strconv.FormatInt(count, 10) }

// write adds rows to a stream, if they all meet its constraints.
func (s *Session) write(target *catalog.Relation, t *train.Train) error {
	for i, column := range target.Columns {
		if values := t.Columns[i]; column.NotNull && values.MayHaveNulls() {
			for row := range t.Len {
				if values.IsNull(row) {
					return s.errNull(target, i, t, row)
				}
			}
		}
	}
	if target.Time != catalog.ByCommitTime {
		if err := checkFinite(target, t.Columns[target.Time]); err != nil {
			return err
		}
	}
	return s.writes().Append(target, t)
}

func (s *Session) errNull(target *catalog.Relation, column int, t *train.Train, row int) error {
	name := target.Columns[column].Name
	err := sqlerr.New(sqlerr.NotNullViolation, `null value in column "%s" of relation "%s" violates not-null constraint`, name, target.Name).
		WithDetail("Failing row contains (%s).", rowformat.DescribeRow(t, row, s.settings.zone))
	if column == target.Time {
		err = err.WithHint("This column is the stream's event time, which every row needs.")
	}
	err.Table, err.Column = target.Name, name
	return err
}

// checkFinite refuses an infinite event time, which belongs to no window.
func checkFinite(target *catalog.Relation, times *train.Vector) error {
	if !times.Type.IsTimestamp() {
		return nil
	}
	for _, t := range times.Ints {
		if t == datetime.Infinity || t == datetime.NegInfinity {
			return sqlerr.New(sqlerr.DatetimeFieldOverflow, `the event time of stream "%s" cannot be infinite`, target.Name)
		}
	}
	return nil
}

func (s *Session) compileAdvance(advance *sqlfront.Advance, params *translate.Params) (*command, error) {
	env := s.environment(params)
	target, err := translate.Target(advance.Name, env)
	if err != nil {
		return nil, err
	}
	if target.Time == catalog.ByCommitTime {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `stream "%s" has no event time to advance`, target.Name).
			At(advance.Name.Location).WithHint("It is ordered by _time, whose watermark follows the clock.")
	}
	to, err := translate.Constant(advance.To, target.Columns[target.Time].Type, env)
	if err != nil {
		return nil, err
	}
	return action("ADVANCE", func(context.Context) error {
		if err := s.checkWritable("ADVANCE"); err != nil {
			return err
		}
		if to.Null {
			return sqlerr.New(sqlerr.NullValueNotAllowed, "a watermark cannot be NULL")
		}
		stood, err := s.writes().Advance(target, to.Int)
		if err == nil && stood > to.Int {
			s.notice(sqlerr.New(sqlerr.SuccessfulCompletion, `the watermark of stream "%s" stays at %s, since it never goes back`,
				target.Name, codec.Format(train.Value{Type: to.Type, Int: stood}, s.settings.zone)))
		}
		return err
	}), nil
}

// reportDisorder tells a writer of the rows that were out of step with their stream's time.
func (s *Session) reportDisorder(d exec.Disorder) {
	if d.Late > 0 {
		s.notice(sqlerr.New(sqlerr.SuccessfulCompletion, `%s arrived behind the watermark of stream "%s"`, countRows(d.Late), d.Stream.Name).
			WithDetail("Late rows are stored, but windows that have closed skip them.").
			WithHint("Give the stream a slack as long as its rows can be out of order."))
	}
	if d.Ahead > 0 {
		s.warn(sqlerr.New(sqlerr.Warning, `%s of stream "%s" dated too far ahead of the server's clock`, countRows(d.Ahead), d.Stream.Name).
			WithDetail("Such rows are stored, but do not move the watermark.").
			WithHint("Check the writer's clock and time zone, or give the stream a longer max_ahead."))
	}
}

func countRows(count int64) string {
	if count == 1 {
		return "1 row"
	}
	return strconv.FormatInt(count, 10) + " rows"
}
