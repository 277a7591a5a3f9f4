package failing

import (
	"testing"

	"aurora-sql/internal/base/sqlerr"
)

func TestRetractingAnUncountedRowLeavesTheCountedOnes(t *testing.T) {
	counted := Row{Code: sqlerr.DivisionByZero, Message: "division by zero", Values: "2,0"}
	uncounted := Row{Code: sqlerr.DivisionByZero, Message: "division by zero", Values: "1,0"}
	rows := Set{presumed: true}
	rows.Add(counted, 1)
	rows.Add(uncounted, -1)
	if got := rows.Example(); got == nil || *got != counted {
		t.Fatalf("the failing row is %v, want %v", got, counted)
	}
	rows.Add(counted, -1)
	if got := rows.Example(); got != nil {
		t.Fatalf("%v fails after it was retracted", got)
	}
}
