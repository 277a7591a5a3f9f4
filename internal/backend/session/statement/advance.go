package statement

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// advance compiles ADVANCE STREAM.
func (c *Compiler) advance(advance *sqlfront.Advance, params *translate.Params) (*portal.Command, error) {
	env := c.session.Env.Translation(params)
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
	return portal.Action("ADVANCE", func(context.Context) error {
		if err := c.session.Transactions.Current().CheckWritable("ADVANCE"); err != nil {
			return err
		}
		if err := c.session.Privileges.Check(target, access.Insert); err != nil {
			return err
		}
		if to.Null {
			return sqlerr.New(sqlerr.NullValueNotAllowed, "a watermark cannot be NULL")
		}
		return c.moveWatermark(target, to)
	}), nil
}

// moveWatermark needs the stream's owner for a move that could make the rows of other writers late, or
// that takes the watermark back.
func (c *Compiler) moveWatermark(target *catalog.Relation, to train.Value) error {
	s, writes := &c.session, c.session.Transactions.Writes()
	current, furthest, err := writes.Watermark(target)
	if err != nil {
		return err
	}
	text := func(watermark int64) string {
		return codec.Format(train.Value{Type: to.Type, Int: watermark}, s.Env.Zone())
	}
	limit := "further than max_ahead"
	if now := s.Env.Now(); to.Type.IsTimestamp() {
		if furthest, limit = now, "past the clock"; to.Type.Kind == types.Timestamp {
			furthest += s.Env.Zone().Offset(now)
		}
	}
	switch isOwner := s.Transactions.Policy().Owns(s.Env.Role(), target.Object()); {
	case to.Int < current && isOwner:
		s.Notices.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `the watermark of stream "%s" goes back from %s`, target.Name, text(current)).
			WithDetail("Windows that have been sent stay closed."))
		return writes.RewindWatermark(target, to.Int)
	case to.Int < current:
		s.Notices.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `the watermark of stream "%s" stays at %s`, target.Name, text(current)).
			WithDetail("Only the stream's owner can take it back."))
	case to.Int > max(furthest, current) && !isOwner:
		return sqlerr.New(sqlerr.InsufficientPrivilege, `must be owner of stream %s to advance it %s`, target.Name, limit).
			WithDetail("Others can advance it as far as %s.", text(furthest))
	}
	return writes.Advance(target, to.Int)
}
