package rowformat

import (
	"encoding/binary"
	"testing"

	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// copyOut gives the data of a COPY TO, without the framing.
func copyOut(columns []Column, options string, rows *train.Train) (data []byte) {
	e := NewCopyEncoder(columns, mustParse(options, To, columns), nil)
	for messages := e.AppendTrailer(e.AppendRows(e.AppendHeader(nil), rows, 0, rows.Len)); len(messages) > 0; {
		end := 1 + binary.BigEndian.Uint32(messages[1:])
		data, messages = append(data, messages[5:end]...), messages[end:]
	}
	return data
}

func awkwardRows() *train.Train {
	rows := newTrain(keyAndValue)
	rows.AppendValues(train.Int(types.Int4, 1), train.Null(types.Text.Type()))
	rows.AppendValues(train.Int(types.Int4, 2), train.Text(""))
	rows.AppendValues(train.Int(types.Int4, 3), train.Text("a,\"b\"\t\\\n"))
	rows.AppendValues(train.Int(types.Int4, -4), train.Text("nil"))
	return rows
}

func TestCopyOutputMatchesPostgreSQL(t *testing.T) {
	for _, c := range []struct{ options, want string }{
		{"", "1\t\\N\n2\t\n3\ta,\"b\"\\t\\\\\\n\n-4\tnil\n"},
		{"header delimiter=,", "k,v\n1,\\N\n2,\n3,a\\,\"b\"\\t\\\\\\n\n-4,nil\n"},
		{"format=csv", "1,\n2,\"\"\n3,\"a,\"\"b\"\"\t\\\n\"\n-4,nil\n"},
		{"format=csv header force_quote=*", "k,v\n\"1\",\n\"2\",\"\"\n\"3\",\"a,\"\"b\"\"\t\\\n\"\n\"-4\",\"nil\"\n"},
		{`format=csv null=nil escape=\`, "1,nil\n2,\n3,\"a,\\\"b\\\"\t\\\\\n\"\n-4,\"nil\"\n"},
		{"format=csv delimiter=-", "1-\n2-\"\"\n3-\"a,\"\"b\"\"\t\\\n\"\n\"-4\"-nil\n"},
	} {
		if got := string(copyOut(keyAndValue, c.options, awkwardRows())); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.options, got, c.want)
		}
	}
}

func TestFraming(t *testing.T) {
	mixed := []Column{{Type: types.Int4.Type(), Binary: true}, {Type: types.Text.Type()}}
	binaryCopy := NewCopyEncoder(keyAndValue, mustParse("format=binary", To, keyAndValue), nil)
	const firstRow = "\x00\x02" + "\x00\x00\x00\x04\x00\x00\x00\x01" + "\xff\xff\xff\xff"
	for _, c := range []struct {
		name       string
		encoder    *Encoder
		start, end int
		want       string
	}{
		{"text DataRow", NewDataRowEncoder(keyAndValue, nil), 3, 4, "D\x00\x00\x00\x13\x00\x02\x00\x00\x00\x02-4\x00\x00\x00\x03nil"},
		{"mixed DataRow", NewDataRowEncoder(mixed, nil), 0, 1, "D\x00\x00\x00\x12" + firstRow},
		{"binary COPY", binaryCopy, 0, 1,
			"d\x00\x00\x00\x25" + binarySignature + "\x00\x00\x00\x00\x00\x00\x00\x00" + firstRow + "d\x00\x00\x00\x06\xff\xff"},
	} {
		e := c.encoder
		if got := string(e.AppendTrailer(e.AppendRows(e.AppendHeader(nil), awkwardRows(), c.start, c.end))); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestAppendCSV(t *testing.T) {
	if got, want := string(AppendCSV([]byte("row "), awkwardRows(), 1, nil)), `row 2,""`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
