// Package formattest lets the tests of formats write columns and rows as short strings, and make up values.
package formattest

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
)

// Columns reads a list such as "id int4, tags text[]".
func Columns(list string) (columns []format.Column) {
	for column := range strings.SplitSeq(list, ", ") {
		name, typeName, _ := strings.Cut(column, " ")
		element, isArray := strings.CutSuffix(typeName, "[]")
		kind, found := types.ByName(element)
		if !found {
			panic("no type " + typeName)
		}
		if isArray {
			kind = kind.Array()
		}
		columns = append(columns, format.Column{Name: name, Type: kind.Type()})
	}
	return columns
}

// Show writes the rows from first on, as in "1|null; -2|absent". A minus sign and a space come before a row that is removed.
func Show(rows *format.Rows, first int) string {
	var lines []string
	for row := first; row < rows.Len; row++ {
		values := make([]string, len(rows.Columns))
		for i, v := range rows.Columns {
			if values[i] = codec.Format(v.Value(row), nil); rows.Absent[i].Has(row) {
				values[i] = "absent"
			}
		}
		line := strings.Join(values, "|")
		if rows.Op(row).Removes() {
			line = "- " + line
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

// ShowError writes the SQLSTATE and the message.
func ShowError(err error) string { return string(sqlerr.From(err).Code) + " " + err.Error() }

// Outcome shows what a call appends to rows that already have one, or else its error. It checks that the call leaves whole
// rows, and none if it fails.
func Outcome(t testing.TB, columns []format.Column, decode func(into *format.Rows) error) string {
	t.Helper()
	rows := format.NewRows(format.Types(columns))
	for _, v := range rows.Columns {
		v.AppendNull()
	}
	rows.Len++
	err := decode(rows)
	for i, v := range rows.Columns {
		if v.Len() != rows.Len || !v.IsNull(0) || v.IsNull(rows.Len) || rows.Absent[i].Has(rows.Len) || err != nil && rows.Len != 1 {
			t.Fatalf("column %d has %d values for %d rows, after the error %v", i, v.Len(), rows.Len, err)
		}
	}
	if err != nil {
		return ShowError(err)
	}
	return Show(rows, 1)
}

// Decode is the Outcome of one message.
func Decode(t testing.TB, decoder format.Decoder, columns []format.Column, message string) string {
	t.Helper()
	return Outcome(t, columns, func(into *format.Rows) error { return decoder.Decode(t.Context(), []byte(message), into) })
}

// Exactly is Show for comparing rows: it tells NULL from any text.
func Exactly(rows *format.Rows) string {
	var text strings.Builder
	for row := range rows.Len {
		for _, v := range rows.Columns {
			fmt.Fprintf(&text, "%t %q, ", v.IsNull(row), codec.Format(v.Value(row), nil))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// ReadAll shows each message of a reader as its line and its Outcome, and then the error, if any, that ends them.
func ReadAll(t testing.TB, reader *format.Reader, columns []format.Column) string {
	t.Helper()
	var outcomes []string
	for {
		message, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(outcomes, "; ")
		}
		if err != nil {
			return strings.Join(append(outcomes, fmt.Sprintf("%d: stop %s", reader.Line(), sqlerr.From(err).Code)), "; ")
		}
		outcome := Outcome(t, columns, func(into *format.Rows) error {
			err = reader.Decode(t.Context(), message, into)
			return err
		})
		if err != nil {
			outcome = string(sqlerr.From(err).Code)
		}
		outcomes = append(outcomes, fmt.Sprintf("%d: %s", reader.Line(), outcome))
	}
}
