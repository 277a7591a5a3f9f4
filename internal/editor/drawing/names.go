package drawing

import (
	"slices"
	"strconv"
	"strings"

	"aurora-sql/internal/base/lists"
	"aurora-sql/sqlfront"
)

var quote = sqlfront.QuoteIdentifier

// nameSet is the names that are taken.
type nameSet map[string]bool

// fresh claims and returns an unused name: wanted, with a number after it if need be.
func (s nameSet) fresh(wanted string) string {
	name := sqlfront.TruncateName(wanted, 0)
	for n := 2; s[name]; n = max(n+1, len(s)/8) { // a long run of one name is skipped, not counted through
		name = suffixed(wanted, strconv.Itoa(n))
	}
	s[name] = true
	return name
}

func suffixed(name, suffix string) string {
	return sqlfront.TruncateName(sqlfront.TruncateName(name, min(len(suffix), 31)+1)+"_"+suffix, 0)
}

// mentions holds the identifiers that occur in some SQL fragments, by how they occur.
type mentions struct {
	anywhere   nameSet
	bare       nameSet
	qualifiers nameSet
	qualified  map[[2]string]bool
}

func mentionsIn(texts ...string) mentions {
	m := mentions{nameSet{}, nameSet{}, nameSet{}, map[[2]string]bool{}}
	for _, text := range texts {
		tokens := sqlfront.Tokens(text)
		for i, t := range tokens {
			m.anywhere[t.Name] = true
			switch {
			case t.Key == "." && i > 0 && i+1 < len(tokens):
				m.qualifiers[tokens[i-1].Name], m.qualified[[2]string{tokens[i-1].Name, tokens[i+1].Name}] = true, true
			case i == 0 || tokens[i-1].Key != ".":
				m.bare[t.Name] = true
			}
		}
	}
	delete(m.anywhere, "")
	delete(m.bare, "")
	return m
}

// hasQuery reports whether the texts may hold a query.
func (m mentions) hasQuery() bool { return m.bare["select"] || m.bare["table"] }

// sameText compares two fragments, but for blanks, comments and the spelling of names.
func sameText(a, b string) bool {
	return slices.EqualFunc(sqlfront.Tokens(a), sqlfront.Tokens(b), func(x, y sqlfront.Token) bool {
		return x.Name == y.Name && (x.Name != "" || a[x.Start:x.End] == b[y.Start:y.End])
	})
}

// loneName gives the name that is all of a text, or "".
func loneName(text string) string {
	if tokens := sqlfront.Tokens(text); len(tokens) == 1 && !sqlfront.IsReserved(tokens[0].Key) {
		return tokens[0].Name
	}
	return ""
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// mapped is lists.Map for the lists of a drawing, in whose JSON nil and empty differ.
func mapped[From, To any](list []From, f func(From) To) []To {
	if list == nil {
		return nil
	}
	return lists.Map(list, f)
}

// at gives an item of a list, or the zero value if it is too short.
func at[T any](list []T, i int) (item T) {
	if i >= 0 && i < len(list) {
		return list[i]
	}
	return item
}

// unbracketed takes off the parentheses that are around all of an expression, unless it is a subquery.
func unbracketed(text string) string {
	for {
		tokens := sqlfront.Tokens(text)
		if len(tokens) < 3 || tokens[0].Key != "(" || tokens[0].Next != len(tokens) || slices.Contains([]string{"select", "with", "values", "table", "("}, tokens[1].Key) && isQuery(text) {
			return text
		}
		text = text[tokens[1].Start:tokens[len(tokens)-2].End]
	}
}

func isQuery(text string) bool {
	_, err := sqlfront.ParseQuery(text)
	return err == nil
}
