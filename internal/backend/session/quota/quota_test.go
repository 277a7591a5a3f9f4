package quota

import (
	"errors"
	"testing"

	"aurora-sql/internal/base/memory"
)

func TestRetainedMemoryOutlivesItsStatement(t *testing.T) {
	budget := memory.NewBudget(100 << 20)
	account, overHalf := Open(budget, memory.Nobody), budget.Status().Limit*3/5
	fits := func() bool { return account.Take(int(overHalf), "a test") == nil }
	if !fits() || fits() {
		t.Fatal("the budget should hold one, and not two")
	}
	if account.ReleaseTo(0); !fits() {
		t.Fatal("transient memory was not released")
	}
	retained := account.RetainSince(0)
	if account.ReleaseTo(0); retained != overHalf || fits() {
		t.Fatal("retained memory was released")
	}
	if account.Free(retained); !fits() {
		t.Fatal("freed memory is still charged")
	}
}

func TestAMarkProtectsWhatWasTakenBeforeIt(t *testing.T) {
	account := Open(memory.NewBudget(0), memory.Nobody)
	first := account.Take(10, "a test")
	mark := account.Mark()
	if err := errors.Join(first, account.Take(5, "a test")); err != nil {
		t.Fatal(err)
	}
	retained := account.RetainSince(mark)
	if account.ReleaseTo(mark); retained != 5 || account.Mark() != 10 {
		t.Errorf("retained %d, and left %d", retained, account.Mark())
	}
}
