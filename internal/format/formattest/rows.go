package formattest

import (
	"strings"
	"testing"

	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
)

// Rows reads rows such as "1|null; 2|b", whose values are in PostgreSQL's text format.
func Rows(t testing.TB, columns []format.Column, text string) *format.Rows {
	t.Helper()
	rows := format.NewRows(format.Types(columns))
	for line := range strings.SplitSeq(text, "; ") {
		for i, value := range strings.Split(line, "|") {
			if value == "null" {
				rows.Columns[i].AppendNull()
			} else if err := codec.TextParser(columns[i].Type, nil)(rows.Columns[i], []byte(value)); err != nil {
				t.Fatal(err)
			}
		}
		rows.Len++
	}
	return rows
}
