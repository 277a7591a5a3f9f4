package session

import (
	"context"
	"strconv"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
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
		return s.advance(target, to)
	}), nil
}

// advance moves a watermark. A move that could make the rows of other writers late, or undo what they have
// done, is for the stream's owner.
func (s *Session) advance(target *catalog.Relation, to train.Value) error {
	stands, furthest, err := s.writes().Watermark(target)
	if err != nil {
		return err
	}
	text := func(watermark int64) string {
		return codec.Format(train.Value{Type: to.Type, Int: watermark}, s.settings.zone)
	}
	limit := "further than max_ahead"
	if now := datetime.FromTime(s.Clock.Now()); to.Type.IsTimestamp() {
		if furthest, limit = now, "past the clock"; to.Type.Kind == types.Timestamp {
			furthest += s.settings.zone.Offset(now)
		}
	}
	switch isOwner := s.policy().Owns(s.settings.identity.Current, target.Object()); {
	case to.Int < stands && isOwner:
		s.notice(sqlerr.New(sqlerr.SuccessfulCompletion, `the watermark of stream "%s" goes back from %s`, target.Name, text(stands)).
			WithDetail("Windows that have been sent stay closed."))
		return s.writes().TakeBack(target, to.Int)
	case to.Int < stands:
		s.notice(sqlerr.New(sqlerr.SuccessfulCompletion, `the watermark of stream "%s" stays at %s`, target.Name, text(stands)).
			WithDetail("Only the stream's owner can take it back."))
	case to.Int > max(furthest, stands) && !isOwner:
		return sqlerr.New(sqlerr.InsufficientPrivilege, `must be owner of stream %s to advance it %s`, target.Name, limit).
			WithDetail("Others can advance it as far as %s.", text(furthest))
	}
	return s.writes().Advance(target, to.Int)
}

// reportDisorder tells a writer of the rows that were out of step with their stream's time.
func (s *Session) reportDisorder(d exec.Disorder) {
	if d.Late > 0 {
		s.notice(sqlerr.New(sqlerr.SuccessfulCompletion, `%s arrived behind the watermark of stream "%s"`, countRows(d.Late), d.Stream.Name).
			WithDetail("Late rows are stored, but windows that have closed skip them.").
			WithHint("Give the stream a slack as long as its rows can be out of order."))
	}
	switch {
	case d.Ahead == 0:
	case d.Stream.TimeKind().IsInteger():
		s.warn(sqlerr.New(sqlerr.Warning, `%s of stream "%s" dated too far ahead of its watermark`, countRows(d.Ahead), d.Stream.Name).
			WithDetail("Such rows are stored, but do not move the watermark.").
			WithHint("Check the writer's unit of time. If the gap is real, cross it with ADVANCE STREAM, or give the stream a longer max_ahead."))
	default:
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
