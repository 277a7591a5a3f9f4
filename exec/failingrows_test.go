package exec

import (
	"testing"

	"aurora-sql/internal/base/sqlerr"
)

func TestRetractingAnUncountedRowLeavesTheCountedOnes(t *testing.T) {
	counted := rowFailure{code: sqlerr.DivisionByZero, message: "division by zero", values: "2,0"}
	uncounted := rowFailure{code: sqlerr.DivisionByZero, message: "division by zero", values: "1,0"}
	rows := failingRows{presumed: true}
	rows.add(counted, 1)
	rows.add(uncounted, -1)
	if got := rows.example(); got == nil || *got != counted {
		t.Fatalf("the failing row is %v, want %v", got, counted)
	}
	rows.add(counted, -1)
	if got := rows.example(); got != nil {
		t.Fatalf("%v fails after it was taken back", got)
	}
}
