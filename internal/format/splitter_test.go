package format_test

import (
	"fmt"
	"strings"
	"testing"

	"aurora-sql/internal/format/json"
)

func TestASplitterGoesOnAfterALongMessageIfItsEndIsKnown(t *testing.T) {
	long := strings.Repeat("x", 300_000)
	for text, want := range map[string]string{
		"1\n\"" + long[:200] + "\"\n2\n":            "1:1 2:long 3:2 4:EOF",
		"[1, \"" + long[:200] + "\", 2]":            "1:1 1:long 1:2 1:EOF",
		"1\n\"" + long + "\"\r\n2":                  "1:1 2:long 3:2 3:EOF",
		"1\n\"" + long:                              "1:1 2:long 2:EOF",
		"1\n{\n \"a\": [\"" + long + "\",\n 3]}\n2": "1:1 2:a row is longer than 100 bytes",
	} {
		var got []string
		for splitter := json.NewSplitter(strings.NewReader(text), 100); ; {
			message, err := splitter.Next()
			if err != nil && !splitter.SkipTooLong() {
				got = append(got, fmt.Sprintf("%d:%v", splitter.Line(), err))
				break
			} else if err != nil {
				message = []byte("long")
			}
			got = append(got, fmt.Sprintf("%d:%s", splitter.Line(), message))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%.20q gave %q, want %q", text, got, want)
		}
	}
}
