package raw_test

import (
	"strings"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/formattest"
	"aurora-sql/internal/format/raw"
)

func TestLines(t *testing.T) {
	columns := formattest.Columns("line text")
	reader := &format.Reader{Splitter: raw.NewSplitter(strings.NewReader("\xef\xbb\xbfa\r\n\r\n\xff\n b"), 100), Decoder: raw.NewTextDecoder(columns[0], nil)}
	if got := formattest.ReadAll(t, reader, columns); got != "1: a; 3: 22021; 4:  b" {
		t.Error(got)
	}
}

func TestWhatALineCannotExpressIsRefused(t *testing.T) {
	columns := formattest.Columns("line text")
	rows, encoder := format.NewRows(format.Types(columns)), raw.NewTextEncoder(columns[0], nil)
	rows.Columns[0].AppendNull()
	rows.Columns[0].AppendText([]byte("a\nb"))
	for row, code := range []sqlerr.Code{sqlerr.NullValueNotAllowed, sqlerr.DataException} {
		if _, err := encoder.AppendLine(nil, rows, row); !sqlerr.Is(err, code) {
			t.Errorf("row %d gave %v", row, err)
		}
	}
}
