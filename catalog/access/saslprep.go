package access

import (
	"strings"
	"unicode/utf8"

	"github.com/xdg-go/stringprep"
	"golang.org/x/text/unicode/norm"
)

// PreparePassword gives the text that SCRAM hashes for a password. It follows PostgreSQL's SASLprep,
// because libpq does the same to what the user types. That differs from RFC 4013 in two ways: the checks
// apply before normalization, and a password that fails them is used as it is.
func PreparePassword(password string) string {
	if !utf8.ValidString(password) {
		return password
	}
	mapped := strings.Map(mapForSASL, password)
	checks := stringprep.Profile{Prohibits: stringprep.SASLprep.Prohibits, CheckBiDi: true}
	if _, err := checks.Prepare(mapped); err != nil || mapped == "" {
		return password
	}
	// Package norm breaks up a long run of accents with a joiner, which PostgreSQL does not.
	return strings.ReplaceAll(norm.NFKC.String(mapped), norm.GraphemeJoiner, "")
}

// mapForSASL makes every space a plain one, and drops the characters that are invisible.
func mapForSASL(r rune) rune {
	const mongolianSoftHyphen = '\u1806' // RFC 3454 has it in table B.1, and the library does not
	_, invisible := stringprep.TableB1.Map(r)
	switch {
	case stringprep.TableC1_2.Contains(r): // first, since the zero-width space is in both tables
		return ' '
	case invisible, r == mongolianSoftHyphen:
		return -1
	}
	return r
}
