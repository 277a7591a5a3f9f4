package failing

import (
	"strings"
	"testing"

	"aurora-sql/internal/base/sqlerr"
)

func TestAHistoryFindsTheSpanThatAReadOverlaps(t *testing.T) {
	var h History
	first, second := &Row{Values: "1"}, &Row{Values: "2"}
	h.Record(3, first, nil)
	h.Record(5, nil, nil)
	h.Record(8, second, nil)
	for read, want := range map[[2]int64]*Row{{1, 2}: nil, {2, 3}: first, {4, 9}: first, {5, 7}: nil, {99, 99}: second} {
		if span, _ := h.First(read[0], read[1]); span.Row != want {
			t.Errorf("a read of %v meets %v, want %v", read, span.Row, want)
		}
	}
	var next History
	if next.Inherit(&h, 9); h.Current() != second || next.Current() != nil {
		t.Errorf("the old query has %v failing, and its replacement %v", h.Current(), next.Current())
	}
}

func TestALongHistoryErrsTowardsFailing(t *testing.T) {
	var h History
	for i := range int64(MaxSpans + 1) {
		h.Record(10*i, &Row{Code: sqlerr.DivisionByZero, Values: "secret"}, nil)
		h.Record(10*i+1, nil, nil)
	}
	if span, found := h.First(5, 5); !found || *span.Row != (Row{Code: sqlerr.DivisionByZero}) {
		t.Errorf("between the two oldest spans there is %v", span.Row)
	}
}

func TestAMessageThatMayQuoteAValueIsWithheld(t *testing.T) {
	row := NewRow(sqlerr.New(sqlerr.DataException, "bad value: secret"), "secret")
	if err := row.ViewError("v", false); strings.Contains(err.Message+err.Detail, "secret") {
		t.Errorf("a role that may not read the row gets %q, %q", err.Message, err.Detail)
	}
	if err := row.ViewError("v", true); err.Detail != "Failing row contains (secret)." {
		t.Errorf("a role that may read the row gets %q", err.Detail)
	}
}
