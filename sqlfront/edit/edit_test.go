package edit

import "testing"

func TestEditsLeaveTheRestOfTheTextAsItWas(t *testing.T) {
	text := New("SELECT  f(a,b) /* kept */ FROM t")
	second := text.Items(text.Find("("))[1].From
	text.InsertAfter(second, ")")
	text.Replace(second, second, "c")
	text.InsertBefore(second, "(")
	text.InsertAfter(text.Find(")"), " AS f")
	text.InsertAfter(text.Find(")"), " AS f") // the same place, so it is written once
	if got, want := text.String(), "SELECT  f(a,(c)) AS f /* kept */ FROM t"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
