package tabular

import (
	"bytes"
	"io"
	"strings"

	"golang.org/x/text/transform"
)

// lenient makes JSON of what people and Python write for it, where that can mean only one thing: it drops
// comments and commas that nothing follows, and respells the numbers that JSON lacks.
type lenient struct {
	transform.NopResetter
	note func(string)

	until string // what ends the string or the comment that it is in
	last  byte   // outside those, and other than a space
	comma bool   // one is held back
	depth int
}

func (l *Layout) asJSON(text io.Reader) io.Reader {
	return transform.NewReader(text, &lenient{note: l.note})
}

// liberty is something that starts outside a string, and is not JSON.
type liberty struct{ start, until, meaning, note string }

var liberties = []liberty{
	{start: "//", until: "\n"},
	{start: "/*", until: "*/"},
	{start: "```", until: "\n"},
	{start: "NaN", meaning: "null", note: "NaN, which JSON lacks, is read as null."},
	{start: "Infinity", meaning: `"Infinity"`},
	{start: "-Infinity", meaning: `"-Infinity"`},
}

// mostInAStep is the most bytes that a step writes.
const mostInAStep = len(`,"-Infinity"`)

func (l *lenient) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	out := dst[:0]
	for read < len(src) {
		if len(dst)-len(out) < mostInAStep {
			return len(out), read, transform.ErrShortDst
		}
		var n int
		if out, n = l.step(out, src[read:], atEOF); n == 0 {
			return len(out), read, transform.ErrShortSrc
		}
		read += n
	}
	if atEOF && l.until == "*/" {
		err = Faultf("a comment in the JSON is never closed")
	}
	return len(out), read, err
}

// step says how many bytes it has read, which is none if it has to see more.
func (l *lenient) step(out, src []byte, atEOF bool) ([]byte, int) {
	mayBecome := func(text string) bool { return !atEOF && len(src) < len(text) && strings.HasPrefix(text, string(src)) }
	switch c := src[0]; {
	case l.until == `"` && c == '\\':
		if mayBecome(`\"`) {
			return out, 0
		}
		n := min(2, len(src))
		return append(out, src[:n]...), n
	case l.until == `"`:
		if c == '"' {
			l.until = ""
		}
		return append(out, c), 1
	case l.until != "":
		if mayBecome(l.until) {
			return out, 0
		}
		if n := len(l.until); bytes.HasPrefix(src, []byte(l.until)) {
			l.until = ""
			return append(out, ' '), n
		}
		return out, 1
	case c == ' ' || c == '\n' || c == '\r' || c == '\t':
		return append(out, c), 1
	}
	for _, taken := range liberties {
		switch {
		case src[0] != taken.start[0]:
		case mayBecome(taken.start):
			return out, 0
		case bytes.HasPrefix(src, []byte(taken.start)):
			return l.take(out, taken), len(taken.start)
		}
	}
	return l.put(out, src[0]), 1
}

func (l *lenient) take(out []byte, taken liberty) []byte {
	for i := range len(taken.meaning) {
		out = l.put(out, taken.meaning[i])
	}
	if l.until = taken.until; taken.note != "" {
		l.note(taken.note)
	}
	return out
}

func (l *lenient) put(out []byte, c byte) []byte {
	if l.comma && l.depth > 0 && c != ']' && c != '}' {
		out = append(out, ',')
	}
	l.comma, l.last = c == ',' && strings.IndexByte("[{,:", l.last) < 0, c
	switch c {
	case '"':
		l.until = `"`
	case '[', '{':
		l.depth++
	case ']', '}':
		l.depth--
	}
	if l.comma {
		return out
	}
	return append(out, c)
}
