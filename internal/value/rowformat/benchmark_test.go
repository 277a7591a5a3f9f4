package rowformat

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// events are rows of about 190 bytes, like those of a click stream.
func events(count int) ([]Column, *train.Train) {
	var columns []Column
	for _, kind := range []types.Kind{types.Int8, types.Int8, types.Int8, types.Text, types.Text, types.Timestamp, types.Text} {
		columns = append(columns, Column{Name: "c", Type: kind.Type()})
	}
	random, rows := rand.New(rand.NewPCG(1, 2)), newTrain(columns)
	number := func(below int64) train.Value { return train.Int(types.Int8, random.Int64N(below)) }
	text := func(length int) train.Value { return train.Text(strings.Repeat("x", length+random.IntN(length/2))) }
	for i := range int64(count) {
		at := train.Int(types.Timestamp, 9000*datetime.Day+i/10*datetime.Millisecond)
		rows.AppendValues(number(1e6), number(1e5), number(1e8), text(8), text(56), at, text(52))
	}
	return columns, rows
}

func BenchmarkDecode(b *testing.B) {
	columns, rows := events(50_000)
	for _, c := range []struct{ name, format, quoting string }{
		{"csv", "format=csv", ""}, {"quoted", "format=csv", " force_quote=*"}, {"text", "", ""}, {"binary", "format=binary", ""},
	} {
		b.Run(c.name, func(b *testing.B) {
			data, options := copyOut(columns, c.format+c.quoting, rows), mustParse(c.format, From, columns)
			b.ReportAllocs()
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				d := NewDecoder(bytes.NewReader(data), columns, options, nil, "s")
				var err error
				for err == nil {
					_, err = d.Next()
				}
				if d.Close(); !errors.Is(err, io.EOF) {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	columns, rows := events(train.TargetRows)
	for _, c := range []struct {
		name    string
		encoder *Encoder
	}{
		{"binary", NewCopyEncoder(columns, mustParse("format=binary", To, columns), nil)},
		{"csv", NewCopyEncoder(columns, mustParse("format=csv", To, columns), nil)},
		{"datarow", NewDataRowEncoder(columns, nil)},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			var messages []byte
			for b.Loop() {
				messages = c.encoder.AppendRows(messages[:0], rows, 0, rows.Len)
			}
			b.SetBytes(int64(len(messages)))
		})
	}
}
