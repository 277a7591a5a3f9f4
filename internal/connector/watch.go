package connector

import (
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// Watch is for those who wait on a source's work. obstacle says why there is no point in that, or gives nil, and wake is
// called whenever its answer may have changed, until cancel is. Wake must not block.
//
// One failure is no obstacle until the next attempt has failed too. Nor is having to wait for something that is in use.
func (s *Set) Watch(id uint64, showsErrors bool, wake func()) (obstacle func() error, cancel func()) {
	cancel = s.changed.Subscribe(wake)
	excused := int64(1) // the count of failures up to which there is hope
	if c := s.find(id); c != nil {
		status := c.status()
		if excused = status.Failures; status.State != Failed {
			excused++
		}
	}
	return func() error {
		c := s.find(id)
		if c == nil {
			return nil
		}
		status, cause := c.status(), c.meter.Failure()
		switch name := status.Relation.Name; {
		case status.State == Paused:
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `source "%s" is paused`, name).
				WithHint("Run ALTER SOURCE %s RESUME.", sqlfront.QuoteName(status.Relation.Schema, name))
		case cause == nil || status.Failures <= excused || sqlerr.Is(cause, sqlerr.ObjectInUse):
			return nil
		case !showsErrors:
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `source "%s" is failing`, name).WithHint("Its owner finds the cause in aurora.connectors.")
		default:
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `source "%s" is failing: %w`, name, cause).WithHint("%s", sqlerr.From(cause).Hint)
		}
	}, cancel
}

func (s *Set) find(id uint64) *connector {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.connectors[id]
}
