package format

import (
	"unicode"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
)

// NoColumn is the column of a field that matches none.
const NoColumn = -1

// Names finds the columns of fields. It belongs to one goroutine.
type Names struct {
	exact, folded map[string]int
	scratch       []byte
}

// NewNames indexes some columns.
func NewNames(columns []Column) *Names {
	n := &Names{exact: map[string]int{}, folded: map[string]int{}}
	for i, column := range columns {
		n.exact[column.Name] = i
		folded := string(n.fold([]byte(column.Name)))
		if _, isAmbiguous := n.folded[folded]; isAmbiguous {
			i = NoColumn
		}
		n.folded[folded] = i
	}
	return n
}

// Find gives a field's column, or NoColumn. If two fields have one column, an exact match is to be preferred.
func (n *Names) Find(field []byte) (column int, isExact bool) {
	if column, found := n.exact[string(field)]; found {
		return column, true
	}
	if column, found := n.folded[string(n.fold(field))]; found {
		return column, false
	}
	return NoColumn, false
}

func (n *Names) fold(name []byte) []byte {
	n.scratch = n.scratch[:0]
	for len(name) > 0 {
		letter, size := utf8.DecodeRune(name)
		n.scratch, name = utf8.AppendRune(n.scratch, unicode.ToLower(letter)), name[size:]
	}
	return n.scratch
}

// ErrNoMatch is the error for a message that would give nothing but defaults, and so is probably meant for something else.
var ErrNoMatch = sqlerr.New(sqlerr.UndefinedColumn, "no field matches a column").
	WithHint("Fields go to the columns that have the same names.")

// UnknownField is the error for a field that matches no column, where such fields are not skipped.
func UnknownField(name string) *sqlerr.Error {
	err := sqlerr.New(sqlerr.UndefinedColumn, `field "%s" matches no column`, abridge(name))
	err.Column = abridge(name)
	return err
}

// InField names the field that an error is about.
func InField(cause error, name string) *sqlerr.Error {
	err := *Abridged(cause)
	err.Column = abridge(name)
	err.Message = `field "` + err.Column + `": ` + err.Message
	return &err
}

// Abridged cuts short an error that quotes a long value.
func Abridged(cause error) *sqlerr.Error {
	err := *sqlerr.From(cause)
	err.Message, err.Detail = abridge(err.Message), abridge(err.Detail)
	return &err
}

func abridge(text string) string {
	end := 300
	if len(text) <= end {
		return text
	}
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "..."
}
