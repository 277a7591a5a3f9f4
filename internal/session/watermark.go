package session

import (
	"context"
	"strconv"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/internal/access"
	"aurora-sql/internal/codec"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/train"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func (s *Session) compileAdvance(advance *sqlfront.Advance, params *translate.Params) (*command, error) {
	env := s.environment(params)
	target, err := translate.Target(advance.Name, env)
	if err != nil {
		return nil, err
	}
	if !target.IsStream() {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a stream`, target.Name).At(advance.Name.Location)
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
		if err := s.checkWrite(target, access.Insert); err != nil {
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
