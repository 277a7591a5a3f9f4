// Package restate writes a stored text as SQL that means the same today, to one reader. It edits what the user wrote, and
// only where something has changed.
//
// There are two styles. The plain one puts present names in place of old ones, as a person would. That can change the
// meaning: a new name may be ambiguous, or be captured by an alias, or no longer match in USING. So the caller checks the
// result, and falls back on the strict style, which leaves the references to columns alone and restores their old names
// by aliases in FROM.
package restate

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
	"aurora-sql/sqlfront/edit"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/typing"
)

// Reader is whoever is to read a text.
type Reader struct {
	resolve.Namespace
	Zone    *datetime.Zone
	AnyZone bool // the text may be run in another time zone than that
}

// Stored is a text, and the object to which it belongs.
type Stored struct {
	*catalog.Query
	Of *catalog.Relation
}

// isStatement reports whether the text is a whole CREATE, which has the name of its object.
func (s Stored) isStatement() bool { return s.Of.IsBlock() && s.Of.Query == s.Query }

// quotedPart returns a stretch of a text that has all its string literals, and so leaves out a final SINCE NOW.
func quotedPart(sql string) string {
	const quotes = "'$"
	first := strings.IndexAny(sql, quotes)
	if first < 0 {
		return ""
	}
	return sql[first : strings.LastIndexAny(sql, quotes)+1]
}

// IsCurrent reports whether a text is sure to need no edit. It is much quicker than translating the text.
func IsCurrent(text Stored, reader Reader) bool {
	if text.isStatement() {
		w := writer{Text: edit.New(text.SQL), stored: text, reader: reader}
		if w.header(); text.Of.Routine != nil || w.String() != text.SQL {
			return false
		}
	}
	if quoted := quotedPart(text.SQL); quoted != "" && (typing.MayBeRelative(quoted) || !reader.isIn(text.TimeZone)) {
		return false
	}
	for _, name := range text.Names {
		words := append(strings.FieldsFunc(name.Qualifier, func(r rune) bool { return r == '.' }), name.Name)
		object := reader.Catalog.ByID(name.ID)
		moved := object != nil && object.Schema != name.Schema && name.Schema != catalog.HistorySchema // its columns may be qualified by the old schema
		if moved || !reader.Means(words, resolve.Object{Class: name.Class, ID: name.ID, Schema: name.Schema}) {
			return false
		}
	}
	for id, renames := range text.Renames {
		if owner := reader.Catalog.ByID(id); owner != nil && len(owner.Enum.Renames) != renames {
			return false
		}
	}
	for id, seen := range text.Seen {
		if relation := reader.Catalog.ByID(id); relation == nil || compare(seen, relation).differs() {
			return false
		}
	}
	if row := text.Row; row != nil && (row.Name != text.Of.Name || row.Schema != text.Of.Schema || compare(row.Columns, text.Of).renamed) {
		return false
	}
	return !slices.ContainsFunc(sqlfront.Tokens(text.SQL), func(t sqlfront.Token) bool { return len(reader.Catalog.Routines(t.Name)) > 0 })
}

func (r Reader) isIn(zone string) bool { return !r.AnyZone && r.Zone.Name() == zone }

// Style is a way of writing a text.
type Style bool

// The styles.
const (
	Plain  Style = false
	Strict Style = true
)

// Write writes a text, given its mentions.
func Write(text Stored, mentions *resolve.Mentions, reader Reader, style Style) string {
	w := newWriter(text.SQL, text, mentions, reader, style)
	if w.write(); text.isStatement() {
		w.header()
	}
	if mentions.Body != nil {
		body := newWriter(text.Of.Routine.Body, text, mentions.Body, reader, style)
		body.write()
		w.quotedBody(body)
	}
	return w.String()
}

// writer edits one text.
type writer struct {
	*edit.Text
	stored    Stored
	mentions  *resolve.Mentions
	reader    Reader
	style     Style
	relations map[uint64]*relation
	words     map[string]bool // all the names in the text
}

func newWriter(sql string, text Stored, mentions *resolve.Mentions, reader Reader, style Style) *writer {
	w := &writer{edit.New(sql), text, mentions, reader, style, map[uint64]*relation{}, map[string]bool{}}
	for _, token := range w.Tokens {
		w.words[token.Name] = true
	}
	w.findRelations()
	return w
}

func (w *writer) write() {
	for _, o := range once(w.mentions.Objects, func(o resolve.Object) int32 { return o.Name.Location }) {
		w.object(o)
	}
	for _, column := range w.mentions.Columns {
		w.column(column)
	}
	for _, literal := range w.mentions.Times {
		w.time(literal)
	}
	for _, literal := range once(w.mentions.Labels, func(l resolve.Literal) int32 { return l.Location }) {
		w.respell(literal)
	}
	if w.style == Strict {
		w.pinCalls()
	}
	w.targets()
}

// once keeps the first mention at each location. It leaves out those that have none.
func once[T any](mentions []T, location func(T) int32) []T {
	seen := map[int32]bool{}
	return lists.Filter(mentions, func(m T) bool {
		at := location(m)
		isFirst := at >= 0 && !seen[at]
		seen[at] = true
		return isFirst
	})
}

// rename makes the tokens from first to last a name of some words, unless they are that already.
func (w *writer) rename(first, last int, words []string) {
	same := last-first == 2*(len(words)-1)
	for i := 0; same && i < len(words); i++ {
		same = w.Tokens[first+2*i].Name == words[i]
	}
	if !same {
		w.Replace(first, last, sqlfront.QuoteWords(words))
	}
}
