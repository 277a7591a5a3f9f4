package rowformat

import (
	"bytes"
	"testing"

	"aurora-sql/internal/value/train"
)

func TestDecodingDoesNotAllocatePerRow(t *testing.T) {
	columns, rows := events(40 * train.TargetRows)
	for _, format := range []string{"format=csv", "format=text", "format=binary"} {
		d := NewDecoder(bytes.NewReader(copyOut(columns, format, rows)), columns, mustParse(format, From, columns), nil, "s")
		allocations := testing.AllocsPerRun(30, func() {
			if _, err := d.Next(); err != nil {
				t.Fatal(err)
			}
		})
		if d.Close(); allocations > 0 {
			t.Errorf("%s: %v allocations a train", format, allocations)
		}
	}
}

func TestEncodingDoesNotAllocate(t *testing.T) {
	columns, rows := events(train.TargetRows)
	for name, encoder := range map[string]*Encoder{
		"csv":     NewCopyEncoder(columns, mustParse("format=csv", To, columns), nil),
		"binary":  NewCopyEncoder(columns, mustParse("format=binary", To, columns), nil),
		"DataRow": NewDataRowEncoder(columns, nil),
	} {
		var messages []byte
		if allocations := testing.AllocsPerRun(5, func() { messages = encoder.AppendRows(messages[:0], rows, 0, rows.Len) }); allocations > 0 {
			t.Errorf("%s: %v allocations a train", name, allocations)
		}
	}
}
