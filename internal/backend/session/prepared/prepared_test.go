package prepared

import (
	"errors"
	"testing"

	"aurora-sql/internal/backend/session/quota"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
)

func TestNames(t *testing.T) {
	table := NewTable(quota.Open(memory.NewBudget(0), memory.Nobody))
	add := func(name string) error {
		return table.Add(name, func() (*Statement, error) { return &Statement{}, nil })
	}
	if err := errors.Join(add(""), add("a")); err != nil {
		t.Fatal(err)
	}
	if err := add("a"); !sqlerr.Is(err, sqlerr.DuplicatePreparedStatement) {
		t.Errorf("a name was used twice: %v", err)
	}
	if list := table.List(); len(list) != 1 || list[0].Name != "a" {
		t.Errorf("listed %v", list)
	}
	table.CloseNamed()
	_, unnamed := table.Find("")
	if _, named := table.Find("a"); unnamed != nil || !sqlerr.Is(named, sqlerr.InvalidStatementName) {
		t.Errorf("got %v and %v", unnamed, named)
	}
}

func TestAStatementHoldsItsMemoryUntilItIsClosed(t *testing.T) {
	budget := memory.NewBudget(100 << 20)
	account, overHalf := quota.Open(budget, memory.Nobody), int(budget.Status().Limit*3/5)
	table := NewTable(account)
	prepare := func() (*Statement, error) { return &Statement{}, account.Take(overHalf, "a syntax tree") }
	first := table.Add("a", prepare)
	account.ReleaseTo(0)
	second := table.Add("b", prepare)
	table.Close("a")
	if third := table.Add("b", prepare); first != nil || second == nil || third != nil {
		t.Errorf("got %v, %v, %v", first, second, third)
	}
}
