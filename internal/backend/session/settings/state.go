package settings

import (
	"strings"

	"aurora-sql/catalog/access"
)

// State is the parameters of one session.
type State struct {
	current  *Values
	session  *Values // current without the effects of SET LOCAL, which a commit ends
	defaults *Values // what RESET goes back to

	report   func(name, value string)
	reported map[string]string
}

// NewState starts a session's parameters. It calls report for each parameter that clients track, such as
// TimeZone: once before it returns, and again whenever the value changes.
func NewState(initial *Values, report func(name, value string)) *State {
	s := &State{current: initial, session: initial, defaults: initial, report: report, reported: map[string]string{}}
	s.reportChanges()
	return s
}

// Current returns the values in force.
func (s *State) Current() *Values { return s.current }

// Set changes a parameter for the session or, if local, until the transaction ends.
func (s *State) Set(name, value string, local bool, policy *access.Policy) error {
	current, err := s.current.assign(name, value, policy)
	if err != nil {
		return err
	}
	session := s.session
	if !local {
		if session, err = session.assign(name, value, policy); err != nil {
			return err
		}
	}
	s.install(current, session)
	return nil
}

// Default returns the value that RESET gives a parameter.
func (s *State) Default(name string, policy *access.Policy) string {
	if strings.EqualFold(name, sessionAuthorization) {
		return policy.Name(s.current.Identity.Login) // the role may have been renamed since it logged in
	}
	return s.defaults.Get(name)
}

// ResetAll resets every parameter except those that say which role the session acts as.
func (s *State) ResetAll(policy *access.Policy) {
	reset := func(old *Values) *Values { return s.defaults.as(old.Identity, old.Get(roleSetting), policy) }
	s.install(reset(s.current), reset(s.session))
}

// Discard resets every parameter, the role included.
func (s *State) Discard() { s.install(s.defaults, s.defaults) }

// Savepoint is the parameters at one moment of a transaction.
type Savepoint struct{ current, session *Values }

// Savepoint returns a point to roll back to.
func (s *State) Savepoint() Savepoint { return Savepoint{s.current, s.session} }

// RollbackTo undoes the changes since a savepoint.
func (s *State) RollbackTo(point Savepoint) { s.install(point.current, point.session) }

// Commit ends the effects of SET LOCAL.
func (s *State) Commit() { s.install(s.session, s.session) }

func (s *State) install(current, session *Values) {
	changed := s.current != current
	if s.current, s.session = current, session; changed {
		s.reportChanges()
	}
}

func (s *State) reportChanges() {
	for i := range parameters {
		p := &parameters[i]
		if !p.reported {
			continue
		}
		value := s.current.Get(p.name)
		if last, ok := s.reported[p.name]; !ok || last != value {
			s.reported[p.name] = value
			s.report(p.name, value)
		}
	}
}
