package dump

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
)

const bufferSize = 64 << 10

// script writes text for psql. The first error in writing is kept until flush.
type script struct {
	out     *bufio.Writer
	current map[string]string // the settings that enter has made
}

func newScript(out io.Writer) script {
	return script{bufio.NewWriterSize(out, bufferSize), map[string]string{}}
}

func (s *script) flush() error { return s.out.Flush() }

// line writes text in which psql's own syntax is meant as such.
func (s *script) line(format string, args ...any) { _, _ = fmt.Fprintf(s.out, format+"\n", args...) }

// section writes a heading, which must have no user's text in it.
func (s *script) section(title string) { s.line("\n-- %s", title) }

func (s *script) statement(format string, args ...any) {
	s.line("%s;", forPsql(fmt.Sprintf(format, args...)))
}

func (s *script) statements(list []string) {
	for _, sql := range list {
		s.statement("%s", sql)
	}
}

// forPsql makes SQL mean to psql what it does to the server. psql would take the colon in a[1:n] for the start of a variable, and
// a final comment would hide the semicolon.
func forPsql(sql string) string {
	var text strings.Builder
	done, tokens := 0, sqlfront.Tokens(sql)
	if len(tokens) == 0 {
		return sql
	}
	for i, token := range tokens[:len(tokens)-1] {
		if sql[token.Start:token.End] == ":" && tokens[i+1].Start == token.End {
			text.WriteString(sql[done:token.End] + " ")
			done = token.End
		}
	}
	return text.String() + sql[done:tokens[len(tokens)-1].End]
}

// tell has psql print a message to whoever restores the dump.
func (s *script) tell(message string) {
	printable := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, message)
	s.line(`\warn '%s'`, strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(printable))
}

var intervalStyles = []string{datetime.PostgresIntervals: "postgres", datetime.VerboseIntervals: "postgres_verbose", datetime.ISOIntervals: "iso_8601"}

// enter makes the settings that a definition keeps from the session that creates it.
func (s *script) enter(zone string, style codec.Style) {
	bytea, digits := "hex", 1
	if style.EscapesBytea {
		bytea = "escape"
	}
	if style.RoundsFloats {
		digits = style.ExtraDigits
	}
	s.set("TimeZone", sqlfront.QuoteLiteral(zone))
	s.set("IntervalStyle", intervalStyles[style.Intervals])
	s.set("bytea_output", bytea)
	s.set("extra_float_digits", strconv.Itoa(digits))
}

func (s *script) set(name, value string) {
	if s.current[name] != value {
		s.current[name] = value
		s.statement("SET %s = %s", name, value)
	}
}
