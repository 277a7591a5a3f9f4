package portal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"testing"
	"time"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/quota"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

type fakeTransaction struct{ depth int }

func (f *fakeTransaction) Depth() int    { return f.depth }
func (*fakeTransaction) HasWrites() bool { return false }

func newTable(clk clock.Clock) (*Table, *fakeTransaction) {
	state, txn := settings.NewState(settings.Builtin(access.Initial, access.BootstrapSuperuser), func(string, string) {}), &fakeTransaction{}
	return NewTable(frontend.Discard{}, clk, quota.Open(memory.NewBudget(0), memory.Nobody), state, txn), txn
}

func portalOf(source result.Source) *Portal {
	return &Portal{Command: &Command{Verb: "SELECT", Open: func(context.Context) (result.Source, error) { return source, nil }}}
}

func threeRows() result.Source { return result.Materialized(&train.Train{Len: 3}) }

func TestExecuteSuspendsAtItsLimit(t *testing.T) {
	table, _ := newTable(clock.NewManual(time.Time{}))
	p := portalOf(threeRows())
	for _, want := range []string{"SELECT 2 true <nil>", "SELECT 1 false <nil>", "SELECT 0 false <nil>"} {
		tag, suspended, err := table.Execute(t.Context(), p, 2)
		if got := fmt.Sprintf("%s %v %v", tag, suspended, err); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPortalsEndWithTheirTransactionOrSavepoint(t *testing.T) {
	table, txn := newTable(clock.NewManual(time.Time{}))
	add := func(name string, hold bool, depth int) {
		p := portalOf(threeRows())
		if p.Hold, txn.depth = hold, depth; table.Add(name, p) != nil {
			t.Fatal("cannot add", name)
		}
	}
	expect := func(want ...string) {
		t.Helper()
		if got := slices.Sorted(maps.Keys(table.portals)); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	add("held", true, 0)
	add("released", false, 1)
	table.Released(0)
	add("undone", true, 1)
	table.RolledBackTo(0)
	expect("held", "released")
	table.Committed()
	add("later", true, 0)
	table.RolledBack()
	expect("held")
}

func TestAnAbandonedFetchBreaksItsPortal(t *testing.T) {
	table, _ := newTable(clock.NewManual(time.Time{}))
	p := portalOf(threeRows())
	if err := table.Open(t.Context(), p); err != nil {
		t.Fatal(err)
	}
	fetch := table.Fetch(p, 2, Timeout{})
	if _, err := fetch.Next(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	fetch.Close()
	if err := table.Open(t.Context(), p); !sqlerr.Is(err, sqlerr.ObjectNotInPrerequisiteState) {
		t.Errorf("the next fetch would skip a row: %v", err)
	}
}

// silent is a continuous query that has caught up, and has no rows.
type silent struct{ result.Source }

func (silent) Next(context.Context, int64) (result.Rows, error) { return result.Rows{}, nil }

func TestAFetchEndsAtItsTimeoutIfItHasEnoughRows(t *testing.T) {
	for minRows, ends := range map[int64]bool{0: true, 1: false} {
		clk := clock.NewManual(time.Time{})
		table, _ := newTable(clk)
		fetch := table.Fetch(&Portal{source: silent{threeRows()}}, 10, Timeout{Enabled: true, After: time.Second, MinRows: minRows})
		for i, wait := range []time.Duration{0, time.Second - 1, 1} {
			clk.Advance(wait)
			if _, err := fetch.Next(t.Context(), 10); errors.Is(err, io.EOF) != (ends && i == 2) {
				t.Errorf("waiting for %d rows, read %d gave %v", minRows, i, err)
			}
		}
	}
}
