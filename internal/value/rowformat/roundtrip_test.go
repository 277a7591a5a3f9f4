package rowformat

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// chunked gives out its data in pieces of the listed sizes, round and round.
type chunked struct {
	source io.Reader
	sizes  []int
	turn   int
}

func (c *chunked) Read(p []byte) (int, error) {
	c.turn++
	return c.source.Read(p[:min(len(p), c.sizes[c.turn%len(c.sizes)])])
}

func drawValue(t *rapid.T, kind types.Kind) train.Value {
	value := train.Value{Type: kind.Type()}
	switch {
	case rapid.IntRange(0, 7).Draw(t, "null") == 7:
		value.Null = true
	case kind == types.Text:
		value.Text = rapid.StringOf(rapid.RuneFrom([]rune("aaaN.é,;\"$\\\t\r\n"))).Draw(t, "text")
	case kind == types.Float8:
		value.Float = rapid.Float64().Draw(t, "float")
	case kind == types.Numeric:
		value.Decimal = decimal.New(rapid.Int64().Draw(t, "coefficient"), 3)
	case kind == types.Int2:
		value.Int = int64(rapid.Int16().Draw(t, "smallint"))
	case kind == types.Int8:
		value.Int = rapid.Int64().Draw(t, "bigint")
	default:
		value.Int = rapid.Int64Range(-1e17, 1e17).Draw(t, "time")
	}
	return value
}

func TestRowsRoundTripHoweverTheyAreChunked(t *testing.T) {
	kinds := []types.Kind{types.Text, types.Int8, types.Int2, types.Float8, types.Numeric, types.Timestamp, types.Timestamptz}
	formats := []string{"", "delimiter=- header", "format=csv", "format=csv quote=$ escape=\\ null=NULL", "format=binary"}
	rapid.Check(t, func(t *rapid.T) {
		var columns []Column
		for _, kind := range rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 5).Draw(t, "kinds") {
			columns = append(columns, Column{Name: "c", Type: kind.Type()})
		}
		rows := newTrain(columns)
		for rows.Len = 0; rows.Len < 30; rows.Len++ {
			for _, v := range rows.Columns {
				v.AppendValue(drawValue(t, v.Type.Kind))
			}
		}
		options := rapid.SampledFrom(formats).Draw(t, "options")
		data := copyOut(columns, options, rows)
		source := &chunked{source: bytes.NewReader(data), sizes: rapid.SliceOfN(rapid.IntRange(1, 2000), 1, 5).Draw(t, "sizes")}
		back, err := readAll(NewDecoder(source, columns, mustParse(options, From, columns), nil, "s"))
		if err != nil || !bytes.Equal(copyOut(columns, "format=binary", back), copyOut(columns, "format=binary", rows)) {
			t.Fatalf("%q came back as %q, %v", data, copyOut(columns, options, back), err)
		}
	})
}

func TestTightLoopsAgreeWithTheParsers(t *testing.T) {
	spellings := map[types.Kind]string{
		types.Int2:      `[0-9]{1,5}|[-+ 0-9:/]{1,4}`,
		types.Int8:      `[0-9]{1,20}|[0-9]{0,12}[-:/ ][0-9]{0,4}`,
		types.Timestamp: `2026-02-2[89][ T](23:59|24:00):(00|59|60|5 )(\.[0-9]{0,7}|[.+:][0-9x]{2})?`,
	}
	for kind, pattern := range spellings {
		columns := []Column{{Name: "c", Type: kind.Type()}}
		rapid.Check(t, func(t *rapid.T) {
			lines := rapid.SliceOfN(rapid.StringMatching(pattern), 20, 20).Draw(t, "lines")
			want := newTrain(columns)
			for _, line := range lines {
				if value, err := codec.Parse(kind.Type(), line, nil); err == nil {
					want.AppendValues(value)
				}
			}
			d := NewDecoder(strings.NewReader(strings.Join(lines, "\n")), columns, mustParse("", From, columns), nil, "s")
			d.OnBadRow = func(int64, []byte, error) {}
			if got, err := readAll(d); err != nil || !slices.Equal(got.Columns[0].Ints, want.Columns[0].Ints) {
				t.Fatalf("got %v, %v; want %v", got.Columns[0].Ints, err, want.Columns[0].Ints)
			}
		})
	}
}
