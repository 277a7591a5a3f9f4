package differential

import (
	"slices"
	"strings"
)

// A query is generated as one text that holds both renderings: ours, and the reference, which asks
// PostgreSQL the same in plain SQL. These marks enclose the parts in which they differ, and nest.
const (
	openMark   = '\x01'
	middleMark = '\x02'
	closeMark  = '\x03'
)

// The parameters of a reference.
const (
	asOfCommit  = "$1" // the last commit that counts
	beganCommit = "$2" // the last commit before the query began
	isLive      = "$3" // false over history, where no row is late and all windows close
)

func either(ours, reference string) string {
	return string(openMark) + ours + string(middleMark) + reference + string(closeMark)
}

func onlyOurs(text string) string { return either(text, "") }

func onlyReference(text string) string { return either("", text) }

func ours(text string) string { return strings.TrimSpace(render(text, openMark)) }

func reference(text string) string { return render(text, middleMark) }

// render keeps, of each pair of alternatives, the one that follows the given mark.
func render(text string, wanted byte) string {
	var out strings.Builder
	var marks []byte
	hidden := false
	for _, c := range []byte(text) {
		switch c {
		case openMark:
			marks = append(marks, c)
		case middleMark:
			marks[len(marks)-1] = c
		case closeMark:
			marks = marks[:len(marks)-1]
		default:
			if !hidden {
				out.WriteByte(c)
			}
			continue
		}
		hidden = slices.ContainsFunc(marks, func(mark byte) bool { return mark != wanted })
	}
	return out.String()
}

func present(items []string) []string {
	return filtered(items, func(item string) bool { return item != "" })
}

// list and allOf leave out empty items.
func list(items ...string) string { return strings.Join(present(items), ", ") }

func allOf(conditions ...string) string { return strings.Join(present(conditions), " AND ") }

// clause is a keyword and its body, or nothing if the body is empty.
func clause(keyword, body string) string {
	if body == "" {
		return ""
	}
	return " " + keyword + " " + body
}
