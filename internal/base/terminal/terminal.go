// Package terminal escapes the characters in users' text that a terminal would obey rather than show.
package terminal

import (
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line escapes text so that it shows on one line.
func Line(text string) string { return escape(text, "") }

// Writer escapes all that is written to it, except newlines and tabs. JSON keeps its meaning.
// Each write must hold whole characters.
type Writer struct{ Out io.Writer }

func (w Writer) Write(text []byte) (int, error) {
	if _, err := io.WriteString(w.Out, escape(string(text), "\n\t")); err != nil {
		return 0, err
	}
	return len(text), nil
}

// isCommand is true of the control characters, and of the Unicode characters that override the direction of text.
func isCommand(r rune) bool {
	return unicode.IsControl(r) || r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
}

func escape(text, kept string) string {
	var escaped strings.Builder
	done := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if isCommand(r) && !strings.ContainsRune(kept, r) || r == utf8.RuneError && size == 1 {
			escaped.WriteString(text[done:i])
			escaped.WriteString(spell(text[i : i+size]))
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return text
	}
	return escaped.String() + text[done:]
}

func spell(character string) string {
	if character == "\x7f" { // a JSON string may hold it unescaped, and JSON has no \x
		return `\u007f`
	}
	return strings.Trim(strconv.Quote(character), `"`)
}
