package upgrade

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"aurora-sql/sqlfront"
)

// sqlText is a piece of SQL and a set of pending edits. Every step changes stored SQL through it, so whatever a step
// does not edit, comments and spacing included, stays as it was written.
//
// Token indexes and locations always refer to the original text. Edits must not overlap, except that a second edit of
// the very same place replaces the first.
type sqlText struct {
	sql    string
	tokens []sqlfront.Token
	edits  map[byteRange]string
}

// byteRange is the bytes from start up to, but not including, end.
type byteRange struct{ start, end int }

// tokenRange is the tokens from one index up to, but not including, another.
type tokenRange struct{ from, to int }

func (r tokenRange) empty() bool { return r.from >= r.to }

func newSQLText(sql string) *sqlText {
	return &sqlText{sql, sqlfront.Tokens(sql), map[byteRange]string{}}
}

// String returns the text with the edits applied.
func (t *sqlText) String() string {
	byPlace := func(a, b byteRange) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) }
	var b strings.Builder
	done := 0
	for _, place := range slices.SortedFunc(maps.Keys(t.edits), byPlace) {
		b.WriteString(t.sql[done:place.start] + t.edits[place])
		done = place.end
	}
	return b.String() + t.sql[done:]
}

// replace puts text in place of the tokens from first to last. The spacing and comments between them stay.
func (t *sqlText) replace(first, last int, text string) {
	for _, token := range t.tokens[first : last+1] {
		t.edits[byteRange{token.Start, token.End}], text = text, ""
	}
}

// replaceUpTo puts text in place of everything from the start of one token to the start of another.
func (t *sqlText) replaceUpTo(first, next int, text string) {
	t.edits[byteRange{t.tokens[first].Start, t.tokens[next].Start}] = text
}

func (t *sqlText) insertBefore(i int, text string) { t.replaceUpTo(i, i, text) }

func (t *sqlText) insertAfter(i int, text string) {
	t.edits[byteRange{t.tokens[i].End, t.tokens[i].End}] = text
}

// key is the Key of a token, or "" if there is no such token.
func (t *sqlText) key(i int) string {
	if i < 0 || i >= len(t.tokens) {
		return ""
	}
	return t.tokens[i].Key
}

// find returns the index of the first token with a key, or -1.
func (t *sqlText) find(key string) int {
	return slices.IndexFunc(t.tokens, func(token sqlfront.Token) bool { return token.Key == key })
}

// source returns the original text of some tokens.
func (t *sqlText) source(r tokenRange) string {
	return t.sql[t.tokens[r.from].Start:t.tokens[r.to-1].End]
}

// tokenAt finds the first token at or after a location.
func (t *sqlText) tokenAt(location int32) int {
	i, _ := slices.BinarySearchFunc(t.tokens, int(location), func(token sqlfront.Token, at int) int { return cmp.Compare(token.Start, at) })
	return min(i, len(t.tokens)-1)
}

// nameAt finds the first and the last token of a name, which may have a schema.
func (t *sqlText) nameAt(location int32) (first, last int) {
	first = t.tokenAt(location)
	for last = first; t.key(last+1) == "."; {
		last += 2
	}
	return first, last
}

// items splits the contents of the parentheses that open at a token at their commas.
func (t *sqlText) items(open int) (items []tokenRange) {
	from, end := open+1, t.tokens[open].Next-1
	for i := from; i <= end; i = t.tokens[i].Next {
		if i == end || t.key(i) == "," {
			if i > from {
				items = append(items, tokenRange{from, i})
			}
			from = i + 1
		}
	}
	return items
}
