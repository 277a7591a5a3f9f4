package settings

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
)

func newState(t *testing.T, startup map[string]string) (s *State, reported map[string]string) {
	t.Helper()
	initial, err := ForRole(access.Initial, access.BootstrapSuperuser, startup, nil)
	if err != nil {
		t.Fatal(err)
	}
	reported = map[string]string{}
	return NewState(initial, func(name, value string) { reported[name] = value }), reported
}

func set(t *testing.T, s *State, name, value string, local bool) {
	t.Helper()
	if err := s.Set(name, value, local, access.Initial); err != nil {
		t.Fatal(err)
	}
}

func TestValuesAreShownInTheirCanonicalForm(t *testing.T) {
	s, _ := newState(t, nil)
	for _, c := range []struct{ name, value, want string }{
		{"statement_timeout", "120000", "2min"},
		{"WORK_MEM", "2048", "2MB"},
		{"datestyle", "iso", "ISO, MDY"},
		{"synchronous_commit", "false", "off"},
		{"my.own", "Anything", "Anything"},
	} {
		if set(t, s, c.name, c.value, false); s.Current().Get(c.name) != c.want {
			t.Errorf("%s = %s is shown as %s", c.name, c.value, s.Current().Get(c.name))
		}
	}
	if v := s.Current(); v.StatementTimeout != 2*time.Minute || v.SynchronousCommit {
		t.Errorf("parsed as %+v", v)
	}
}

func TestARefusedValueChangesNothing(t *testing.T) {
	s, _ := newState(t, nil)
	before := *s.Current()
	for _, c := range []struct {
		name, value string
		want        sqlerr.Code
	}{
		{"nonsense", "1", sqlerr.UndefinedObject},
		{"aurora.nonsense", "1", sqlerr.UndefinedObject},
		{"server_version", "9", sqlerr.CannotChangeParameter},
		{"client_min_messages", "loud", sqlerr.InvalidParameterValue},
		{"default_transaction_isolation", "serializable", sqlerr.FeatureNotSupported},
		{"role", "nobody", sqlerr.InvalidParameterValue},
	} {
		if err := s.Set(c.name, c.value, false, access.Initial); !sqlerr.Is(err, c.want) || !reflect.DeepEqual(*s.Current(), before) {
			t.Errorf("%s = %s: %v", c.name, c.value, err)
		}
	}
}

func TestCommitEndsSetLocalAndRollbackEndsAll(t *testing.T) {
	s, reported := newState(t, nil)
	begin := s.Savepoint()
	set(t, s, "TimeZone", "Asia/Tokyo", false)
	set(t, s, "TimeZone", "Europe/Paris", true)
	got := []string{reported["TimeZone"]}
	s.Commit()
	got = append(got, reported["TimeZone"])
	s.RollbackTo(begin)
	if got = append(got, reported["TimeZone"]); !slices.Equal(got, []string{"Europe/Paris", "Asia/Tokyo", "UTC"}) {
		t.Errorf("the client was told %v", got)
	}
}

func TestResetGoesBackToTheStartupParameters(t *testing.T) {
	s, _ := newState(t, map[string]string{"options": `-c application_name=a\ b --lock-timeout=1s`, "lock_timeout": "2s"})
	set(t, s, ApplicationName, "other", false)
	s.ResetAll(access.Initial)
	if v := s.Current(); v.Get(ApplicationName) != "a b" || v.LockTimeout != 2*time.Second {
		t.Errorf("got %q and %v", v.Get(ApplicationName), v.LockTimeout)
	}
}
