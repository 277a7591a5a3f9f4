package option_test

import (
	"slices"
	"strings"
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/sqlerr"
)

func TestChangesTurnOneSetOfOptionsIntoAnother(t *testing.T) {
	s := sessiontest.New(t,
		"CREATE STREAM a (ts timestamptz) WITH (slack = '5 s', max_bytes = '1GB')",
		"CREATE STREAM b (ts timestamptz) WITH (retention = '1 day', max_ahead = off)")
	stream := func(name string) *catalog.Relation {
		return s.Server.Database.Catalog().Lookup(catalog.PublicSchema, name)
	}
	s.Run("ALTER STREAM a SET (" + strings.Join(option.Changes(stream("a"), stream("b")), ", ") + ")")
	if got, want := option.List(stream("a")), option.List(stream("b")); len(want) != 3 || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOptionsWithoutEffectAreRefused(t *testing.T) {
	s := sessiontest.New(t)
	for sql, want := range map[string]string{
		"CREATE TABLE t (n int) WITH (retention = '1 day')":                     "unrecognized",
		"CREATE STREAM s (n int) WITH (slack = '1 s')":                          "does not apply",
		"CREATE STREAM s (n int) WITH (event_time = 'n', idle_timeout = '1 s')": "does not apply",
		"CREATE STREAM s (n int) WITH (retention = off, retention = off)":       "more than once",
	} {
		if err := s.ExpectError(sql, sqlerr.InvalidParameterValue); !strings.Contains(err.Message, want) {
			t.Errorf("%s: %s", sql, err.Message)
		}
	}
}
