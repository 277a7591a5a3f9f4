package driver

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
)

// Conceal hides the values of secrets and of Password options in an error. A driver cannot know that a topic, say, came from
// a secret, nor keep the other system from echoing a password.
func (o Options) Conceal(err error) error {
	if err == nil {
		return nil
	}
	values := slices.Clone(o.Secrets)
	for _, option := range o.Declared {
		if option.Type == Password {
			values = append(values, o.Given[option.Name])
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // one may be part of another
	concealed, changed := *sqlerr.From(err), false
	concealed.Message = err.Error()
	for _, text := range []*string{&concealed.Message, &concealed.Detail, &concealed.Hint, &concealed.Where} {
		for _, value := range values {
			hidden := hide(*text, value)
			*text, changed = hidden, changed || hidden != *text
		}
	}
	if !changed {
		return err
	}
	return &concealed
}

// hide replaces a value in a text. A short one is left within a longer word, where it occurs by chance, and where the gap would
// give it away.
func hide(text, value string) string {
	const short = 8
	if value == "" {
		return text
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, value)
		if out.WriteString(before); !found {
			return out.String()
		}
		last, _ := utf8.DecodeLastRuneInString(out.String())
		next, _ := utf8.DecodeRuneInString(after)
		if text = after; len(value) < short && (unicode.In(last, unicode.L, unicode.N) || unicode.In(next, unicode.L, unicode.N)) {
			out.WriteString(value)
		} else {
			out.WriteString(Hidden)
		}
	}
}
