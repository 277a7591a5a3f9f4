package terminal

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"Erdős 界 \ufffd \\": "Erdős 界 \ufffd \\",
		"\x1b]0;title\a":    `\x1b]0;title\a`,
		"a\r\n\tb":          `a\r\n\tb`,
		"\u009b2J \x9b2J":   `\u009b2J \x9b2J`,
		"a\u202eb\x7f":      `a\u202eb\u007f`,
	} {
		if got := Line(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestWriterKeepsTheMeaningOfJSON(t *testing.T) {
	const text = "\x1b\x7f\u009b\u202e"
	var out strings.Builder
	if err := json.NewEncoder(Writer{&out}).Encode(text); err != nil {
		t.Fatal(err)
	}
	if want := `"\u001b\u007f\u009b\u202e"` + "\n"; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}
