package sqlfront

import (
	"regexp"
	"slices"
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

// Passwords are looked for in the text, not in its tokens. The text may have been cut short, a stray quote turns strings
// and words inside out, and a statement with a misspelt word still has its password.

// pattern compiles an expression for text in lower case, in which a space stands for white space and comments,
// and NAME for any name.
func pattern(alternatives ...string) *regexp.Regexp {
	expand := strings.NewReplacer(" ", `(?:\s|/\*.*?\*/|--[^\n]*\n)+`, "NAME", `(?:[\pL\pN_$.]|"[^"]*")+`)
	return regexp.MustCompile("(?s)" + expand.Replace(strings.Join(alternatives, "|")))
}

var (
	passwordSigns = pattern(
		`\b(create|alter) (role|user|group)\b`,
		`\b(create|alter|replace) (secret|source|sink)\b`,
		`\b(secret|(create|alter|replace) \w+) NAME as\s*(e|u&)?['$]`,
		`\bpassword\s*(e|u&)?['$]`,
		`\b(password|dsn|secret)"?\s*=`,
		`://[^\s/@']*:[^\s']*@`,
	)
	// harmless matches the statements about connectors that have no password, as far as need be to hide their sign.
	harmless = pattern(
		`\bsource (if not exists )?NAME into NAME from generator\b`,
		`\bsink (if not exists )?NAME from NAME into stream\b`,
		`\b(source|sink) (if exists )?NAME (pause|resume|owner|rename|add)\b`,
		`\bsource (if exists )?NAME set\s*\((\s*"?(rate|arrivals|variance|rows|sources|seed)"?\s*=[^,()]*,?)+\)`,
		`\bshow create\b`,
	)
)

// signWords has a piece of each of passwordSigns. They are far quicker to look for in a large INSERT.
var signWords = []string{"create", "alter", "replace", "secret", "password", "dsn", "://"}

func mayHoldPassword(text string) bool {
	text = strings.ToLower(text)
	if !slices.ContainsFunc(signWords, func(word string) bool { return strings.Contains(text, word) }) {
		return false
	}
	return passwordSigns.MatchString(text) && passwordSigns.MatchString(harmless.ReplaceAllLiteralString(text, "?"))
}

// HidePassword gives a text as a log or a system view may show it. It need not be valid SQL.
func HidePassword(text string) string {
	if mayHoldPassword(text) {
		return "<text that may hold a password>"
	}
	return text
}

// redactPassword keeps a syntax error from quoting a password. After a stray quote, any token may be part of one.
func redactPassword(err error, text string) error {
	fault := *sqlerr.From(err)
	message, _, quotes := strings.Cut(fault.Message, " at or near ")
	if !quotes || !mayHoldPassword(text) {
		return err
	}
	fault.Message = message
	return &fault
}
