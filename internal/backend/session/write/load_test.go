package write_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/backend/session/write"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/json"
	"aurora-sql/internal/value/datetime"
)

func TestALoadNamesTheLineThatRepeatsAKey(t *testing.T) {
	const data = "{\"k\": 1}\n{\"k\": 1}\n{\"k\": 2}\n"
	open := func(_ context.Context, columns []format.Column, _ *datetime.Zone) (*format.Reader, func()) {
		return json.NewReader(strings.NewReader(data), len(data), columns, format.Settings{}), func() {}
	}
	for _, key := range []string{"PRIMARY KEY", "UNIQUE"} {
		_, err := sessiontest.New(t, "CREATE TABLE t (k int "+key+")").Load(t.Context(), "t", open)
		if fault, ok := errors.AsType[*write.LineError](err); !ok || fault.Line != 2 || !sqlerr.Is(err, sqlerr.UniqueViolation) {
			t.Errorf("%s: %#v", key, err)
		}
	}
}
