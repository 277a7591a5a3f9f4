package csv_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"aurora-sql/internal/format"
	"aurora-sql/internal/format/csv"
	"aurora-sql/internal/format/formattest"
)

func dialect(t *testing.T, hasHeader bool, given map[string]string) csv.Dialect {
	d, err := csv.NewDialect(given, hasHeader)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestMessages(t *testing.T) {
	columns := formattest.Columns("a int4, b text")
	plain := csv.NewDecoder(columns, dialect(t, false, nil), format.Settings{})
	named := csv.NewDecoder(columns, dialect(t, true, nil), format.Settings{})
	odd := csv.NewDecoder(columns, dialect(t, false, map[string]string{"delimiter": ";", "quote": "'", "escape": `\`, "null": "NA"}), format.Settings{})
	for _, c := range []struct {
		decoder       *csv.Decoder
		message, want string
	}{
		{plain, "1,x", "1|x"},
		{plain, "\xef\xbb\xbf1,\r\n\r\n,\"\"\n2,a\"b,\"\"\n\"c\r3,\\.\n", "1|null; null|; 2|ab,\"\nc; 3|\\."},
		{plain, "", "22P04 message is empty"},
		{plain, "1,x\n2", `22P04 missing data for column "b"`},
		{plain, "1,x,", "22P04 extra data after last expected column"},
		{plain, "1,\"x", `22P04 field "b": unterminated CSV quoted field`},
		{plain, "x,1", `22P02 field "a": invalid input syntax for type integer: "x"`},
		{plain, "1,\xff", `22021 field "b": invalid byte sequence for encoding "UTF8": 0xff`},
		{named, "B,other, a\nx,y,1\n", "1|x"},
		{named, "b\nx\n\ny", "absent|x; absent|y"},
		{named, "a,b\n", ""},
		{named, "1,x", "42703 no field matches a column"},
		{named, "a,a\n1,2", `42701 the header names column "a" more than once`},
		{named, "a,other\n1", "22P04 row has 1 fields, but the header has 2"},
		{odd, `NA;'it\'s;'` + "\n1;'NA'\n2;", "null|it's;; 1|NA; 2|"},
	} {
		if got := formattest.Decode(t, c.decoder, columns, c.message); got != c.want {
			t.Errorf("%q gave %q, want %q", c.message, got, c.want)
		}
	}
	if got := formattest.Decode(t, csv.NewWholeDecoder(dialect(t, true, nil)), formattest.Columns("value jsonb"), "h\n1,,\"\"\"\"\n"); got != `["1", null, "\""]` {
		t.Error(got)
	}
}

func TestAFileIsReadAlikeWhereverItsBufferEnds(t *testing.T) {
	const file, buffer = "\r\n1,\"x\r\n\"\"y\"\r\n\r\nz,z\r\n2,\r\n3,\"open", 64 << 10
	columns := formattest.Columns("a int4, b text")
	for within := range len(file) + 1 {
		header := "a,b" + strings.Repeat(" ", buffer-within-3)
		reader := csv.NewReader(strings.NewReader(header+file), 1<<20, csv.NewDecoder(columns, dialect(t, true, nil), format.Settings{}))
		if got := formattest.ReadAll(t, reader, columns); got != "2: 1|x\r\n\"y; 5: 22P02; 6: 2|null; 7: 22P04" {
			t.Fatalf("cut at %d, it gave %q", within, got)
		}
	}
}

func TestRowsComeBackAsTheyWere(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, columns := range [][]format.Column{formattest.EveryType(), formattest.Columns("only text")} {
		for _, d := range []csv.Dialect{
			dialect(t, false, nil), dialect(t, true, nil), dialect(t, true, map[string]string{"delimiter": ";", "escape": `\`, "null": "NULL"}),
		} {
			rows, encoder := formattest.RandomRows(rng, columns, 200), csv.NewEncoder(columns, d, nil)
			decoder, file := csv.NewDecoder(columns, d, format.Settings{}), encoder.AppendHeader(nil)
			ofMessages, ofFile := format.NewRows(format.Types(columns)), format.NewRows(format.Types(columns))
			for row := range rows.Len {
				message, _ := encoder.Append(t.Context(), nil, rows, row)
				if err := decoder.Decode(t.Context(), message, ofMessages); err != nil {
					t.Fatalf("%q: %v", message, err)
				}
				file, _ = encoder.AppendLine(file, rows, row)
			}
			reader := csv.NewReader(bytes.NewReader(file), 1<<20, decoder)
			for record, err := reader.Next(); err == nil; record, err = reader.Next() {
				if err := reader.Decode(t.Context(), record, ofFile); err != nil {
					t.Fatalf("%q: %v", record, err)
				}
			}
			if want := formattest.Exactly(rows); formattest.Exactly(ofMessages) != want || formattest.Exactly(ofFile) != want {
				t.Fatalf("%d columns in %+v came back changed", len(columns), d)
			}
		}
	}
}
