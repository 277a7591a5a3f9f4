// Package edit changes SQL token by token. Whatever is not edited, comments and spacing included, stays as it was written.
package edit

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"aurora-sql/sqlfront"
)

// Text is a piece of SQL and a set of pending edits.
//
// Token indexes and locations always refer to the original text. Edits must not overlap, except that a second edit of
// the very same place replaces the first.
type Text struct {
	SQL    string
	Tokens []sqlfront.Token
	edits  map[byteRange]string
}

// byteRange is the bytes from start up to, but not including, end.
type byteRange struct{ start, end int }

// Range is the tokens from one index up to, but not including, another.
type Range struct{ From, To int }

// Empty reports whether the range has no token.
func (r Range) Empty() bool { return r.From >= r.To }

// New begins to edit some SQL.
func New(sql string) *Text {
	return &Text{sql, sqlfront.Tokens(sql), map[byteRange]string{}}
}

// String returns the text with the edits applied.
func (t *Text) String() string {
	byPlace := func(a, b byteRange) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) }
	var b strings.Builder
	done := 0
	for _, place := range slices.SortedFunc(maps.Keys(t.edits), byPlace) {
		join(&b, t.SQL[done:place.start])
		join(&b, t.edits[place])
		done = place.end
	}
	join(&b, t.SQL[done:])
	return b.String()
}

// join adds a piece, and a space if two words would run together, as they would once the * of SELECT*FROM had been written out.
func join(b *strings.Builder, piece string) {
	isInWord := func(c byte) bool {
		return c >= utf8.RuneSelf || c == '_' || c == '"' || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
	}
	if before := b.String(); before != "" && piece != "" && isInWord(before[len(before)-1]) && isInWord(piece[0]) {
		b.WriteByte(' ')
	}
	b.WriteString(piece)
}

// Replace puts text in place of the tokens from first to last. The spacing and comments between them stay.
func (t *Text) Replace(first, last int, text string) {
	for _, token := range t.Tokens[first : last+1] {
		t.edits[byteRange{token.Start, token.End}], text = text, ""
	}
}

// ReplaceUpTo puts text in place of everything from the start of one token to the start of another.
func (t *Text) ReplaceUpTo(first, next int, text string) {
	t.edits[byteRange{t.Tokens[first].Start, t.Tokens[next].Start}] = text
}

// InsertBefore puts text before a token.
func (t *Text) InsertBefore(i int, text string) { t.ReplaceUpTo(i, i, text) }

// Append is InsertAfter, but keeps what has already been put there.
func (t *Text) Append(i int, text string) {
	t.edits[byteRange{t.Tokens[i].End, t.Tokens[i].End}] += text
}

// Edited gives the text of some tokens with the edits among them applied.
func (t *Text) Edited(r Range) string {
	var b strings.Builder
	for i := r.From; i < r.To; i++ {
		token := t.Tokens[i]
		text, replaced := t.edits[byteRange{token.Start, token.End}]
		if !replaced {
			text = t.SQL[token.Start:token.End]
		}
		if i > r.From {
			b.WriteString(t.SQL[t.Tokens[i-1].End:token.Start])
		}
		if i == r.From || t.Tokens[i-1].End < token.Start {
			b.WriteString(t.edits[byteRange{token.Start, token.Start}])
		}
		b.WriteString(text + t.edits[byteRange{token.End, token.End}])
	}
	return b.String()
}

// InsertAfter puts text after a token.
func (t *Text) InsertAfter(i int, text string) {
	t.edits[byteRange{t.Tokens[i].End, t.Tokens[i].End}] = text
}

// Key is the Key of a token, or "" if there is no such token.
func (t *Text) Key(i int) string {
	if i < 0 || i >= len(t.Tokens) {
		return ""
	}
	return t.Tokens[i].Key
}

// Find returns the index of the first token with a key, or -1.
func (t *Text) Find(key string) int {
	return slices.IndexFunc(t.Tokens, func(token sqlfront.Token) bool { return token.Key == key })
}

// Source returns the original text of some tokens.
func (t *Text) Source(r Range) string {
	return t.SQL[t.Tokens[r.From].Start:t.Tokens[r.To-1].End]
}

// TokenAt finds the first token at or after a location.
func (t *Text) TokenAt(location int32) int {
	i, _ := slices.BinarySearchFunc(t.Tokens, int(location), func(token sqlfront.Token, at int) int { return cmp.Compare(token.Start, at) })
	return min(i, len(t.Tokens)-1)
}

// NameAt finds the first and the last token of a name, which may have a schema.
func (t *Text) NameAt(location int32) (first, last int) {
	first = t.TokenAt(location)
	for last = first; t.Key(last+1) == "."; {
		last += 2
	}
	return first, last
}

// Items splits the contents of the parentheses that open at a token at their commas.
func (t *Text) Items(open int) (items []Range) {
	from, end := open+1, t.Tokens[open].Next-1
	for i := from; i <= end; i = t.Tokens[i].Next {
		if i == end || t.Key(i) == "," {
			if i > from {
				items = append(items, Range{from, i})
			}
			from = i + 1
		}
	}
	return items
}
