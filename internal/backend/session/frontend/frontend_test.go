package frontend

import (
	"slices"
	"strings"
	"testing"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

type recorder struct {
	Discard
	severities []Severity
	writes     []int64
}

func (r *recorder) Notify(severity Severity, _ *sqlerr.Error) {
	r.severities = append(r.severities, severity)
}

func (r *recorder) WriteRows(rows result.Rows) error {
	r.writes = append(r.writes, rows.Len())
	return nil
}

func TestNoticesFollowClientMinMessages(t *testing.T) {
	for level, want := range map[string][]Severity{"notice": {Notice, Warning}, "warning": {Warning}, "error": nil} {
		client, state := &recorder{}, settings.NewState(settings.Builtin(access.Initial, access.BootstrapSuperuser), func(string, string) {})
		if err := state.Set("client_min_messages", level, false, access.Initial); err != nil {
			t.Fatal(err)
		}
		notices := NewNotices(client, state)
		notices.Send(sqlerr.New(sqlerr.SuccessfulCompletion, "a notice"))
		notices.Send(sqlerr.New(sqlerr.Warning, "a warning"))
		if !slices.Equal(client.severities, want) {
			t.Errorf("%s: got %v", level, client.severities)
		}
	}
}

func TestLongRowsAreWrittenOneByOne(t *testing.T) {
	twoRows := func(length int) *train.Train {
		rows := train.New([]types.Type{types.Text.Type()})
		for range 2 {
			rows.AppendValues(train.Text(strings.Repeat("x", length)))
		}
		return rows
	}
	client := &recorder{}
	count, err := Send(t.Context(), client, client, result.Materialized(twoRows(1), twoRows(maxWriteBytes)))
	if count != 4 || err != nil || !slices.Equal(client.writes, []int64{2, 1, 1}) {
		t.Errorf("got %d, %v in writes of %v", count, err, client.writes)
	}
}
