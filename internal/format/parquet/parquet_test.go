package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got:\n%.2000s\nwant:\n%.2000s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func lines(rows *train.Train) (list []string) {
	for row := range rows.Len {
		var values []string
		for _, column := range rows.Columns {
			values = append(values, codec.Format(column.Value(row), nil))
		}
		list = append(list, strings.Join(values, "|"))
	}
	return list
}

// read gives a line for each row from one on, good or bad. Without columns it uses the file's own.
func read(data []byte, options Options, from int64) (list []string, err error) {
	file, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	options.MaxValue = 1000
	r, err := file.Read(options, from)
	for err == nil {
		var rows *format.Rows
		if rows, err = r.Next(); err == nil {
			list = append(list, lines(rows.Train)...)
		} else if bad, ok := errors.AsType[*BadRow](err); ok {
			list, err = append(list, fmt.Sprintf("%s %s", sqlerr.From(bad).Code, bad.JSON)), nil
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return list, err
}

func mustRead(t testing.TB, data []byte, columns ...format.Column) []string {
	t.Helper()
	list, err := read(data, Options{Columns: columns}, 0)
	check(t, err)
	return list
}

func column(name string, kind types.Kind) format.Column {
	return format.Column{Name: name, Type: kind.Type()}
}

// written gives a file of one column, v, with some values and then NULL.
func written(t testing.TB, of types.Type, texts ...string) ([]byte, *train.Train, error) {
	t.Helper()
	rows := train.New([]types.Type{of})
	for _, text := range texts {
		value, err := codec.Parse(of, text, nil)
		check(t, err)
		rows.AppendValues(value)
	}
	rows.AppendValues(train.Null(of))
	var out bytes.Buffer
	w := NewWriter(&out, []format.Column{{Name: "v", Type: of}}, nil, "snappy")
	err := errors.Join(w.Write(rows), w.Close())
	return out.Bytes(), rows, err
}

var samples = map[types.Type][]string{
	types.Bool.Type():        {"t", "f"},
	types.Int2.Type():        {"-32768", "32767"},
	types.Int4.Type():        {"-2147483648", "7"},
	types.Int8.Type():        {"-9223372036854775808", "9223372036854775807"},
	types.Float4.Type():      {"0.1", "NaN", "-Infinity", "-0"},
	types.Float8.Type():      {"0.1", "NaN", "Infinity", "5e-324"},
	types.Numeric.Type():     {"1.10", "NaN", "-Infinity", "1e60", "0.000000000000000000000000000000000000000000001"},
	types.NumericOf(9, 2):    {"-9999999.99", "0"},
	types.NumericOf(18, 18):  {"-0.999999999999999999"},
	types.NumericOf(38, 10):  {"-9999999999999999999999999999.9999999999", "-1", "922337203.6854775808", "0"},
	types.Text.Type():        {"", "né", `"\`},
	types.Date.Type():        {"4713-01-01 BC", "2026-03-01", "5874897-12-31", "infinity", "-infinity"},
	types.Time.Type():        {"00:00", "24:00", "12:34:56.789012"},
	types.Timestamp.Type():   {"4713-01-01 BC", "1969-12-31 23:59:59.999999", "infinity", "-infinity"},
	types.Timestamptz.Type(): {"2026-03-01 10:00+01", "290000-01-01", "infinity"},
	types.Interval.Type():    {"-1 year 2 days -00:00:00.000001"},
	types.Bytea.Type():       {`\x`, `\x00ff`},
	types.UUID.Type():        {"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
	types.JSONB.Type():       {`{"a": [1.10, null]}`, "null"},
}

func TestEveryTypeComesBackAsItWasWritten(t *testing.T) {
	for of, texts := range samples {
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
		elements := "NULL"
		for _, text := range texts {
			elements += `,"` + quoted.Replace(text) + `"`
		}
		for of, texts := range map[types.Type][]string{of: texts, of.Array(): {"{" + elements + "}", "{}", "{NULL}"}} {
			data, rows, err := written(t, of, texts...)
			check(t, err)
			expect(t, mustRead(t, data), lines(rows)...)
			file, err := Open(bytes.NewReader(data), int64(len(data)))
			if check(t, err); file.Columns()[0].Type != of {
				t.Errorf("%s came back as %s", of, file.Columns()[0].Type)
			}
		}
	}
}

func TestAValueThatParquetLacksIsNotWritten(t *testing.T) {
	for of, text := range map[types.Type]string{types.NumericOf(5, 2): "NaN", types.Timestamp.Type(): "294276-01-01"} {
		if _, _, err := written(t, of, text); err == nil || !strings.Contains(err.Error(), `field "v": Parquet`) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestOtherTypesConvertByTheirInput(t *testing.T) {
	for _, c := range []struct {
		from       types.Kind
		to         types.Type
		text, want string
	}{
		{types.Int8, types.Int2.Type(), "7", "7"},
		{types.Int8, types.Int2.Type(), "70000", `22003 {"v":70000}`},
		{types.Float8, types.Int4.Type(), "3", "3"},
		{types.Float8, types.Int4.Type(), "3.5", `22P02 {"v":3.5}`},
		{types.Float8, types.NumericOf(3, 1), "1.25", "1.3"},
		{types.Text, types.Timestamptz.Type(), "2026-03-01T10:00:00+01:00", "2026-03-01 09:00:00+00"},
		{types.Text, types.VarcharOf(2), "abc", `22001 {"v":"abc"}`},
		{types.Text, types.JSONB.Type(), `{"a":1}`, `{"a": 1}`},
		{types.Date, types.JSONB.Type(), "2026-03-01", `"2026-03-01"`},
		{types.Date, types.Timestamp.Type(), "2026-03-01", "2026-03-01 00:00:00"},
		{types.Bool, types.Text.Type(), "t", "true"},
		{types.Bytea, types.Text.Type(), "abc", "abc"},
		{types.Bytea, types.Text.Type(), `\xff`, `22021 {"v":"\\xff"}`},
		{types.Int8.Array(), types.Text.Array().Type(), "{1,NULL}", "{1,NULL}"},
		{types.Int8.Array(), types.Int2.Array().Type(), "{1,70000,2}", `22003 {"v":70000}`},
		{types.Int8.Array(), types.JSONB.Type(), "{1,NULL}", "[1, null]"},
	} {
		data, _, err := written(t, c.from.Type(), c.text)
		check(t, err)
		expect(t, mustRead(t, data, format.Column{Name: "v", Type: c.to}), c.want, "null")
	}
}

// foreign gives a file of one required column, v, as the library writes it.
func foreign(t testing.TB, node library.Node, values []library.Value, options ...library.WriterOption) []byte {
	t.Helper()
	var out bytes.Buffer
	w := library.NewWriter(&out, append(options, library.NewSchema("", library.Group{"v": node}))...)
	for _, value := range values {
		_, err := w.WriteRows([]library.Row{{value.Level(0, 0, 0)}})
		check(t, err)
	}
	check(t, w.Close())
	return out.Bytes()
}

func TestLogicalTypes(t *testing.T) {
	for _, c := range []struct {
		node  library.Node
		value any
		want  string
	}{
		{library.Uint(8), int32(255), "255"},
		{library.Uint(32), int32(-1), "4294967295"},
		{library.Uint(64), int64(-1), "18446744073709551615"},
		{library.Int(16), int32(1 << 20), `22003 {"v":"\\x00001000"}`},
		{library.Decimal(2, 30, library.ByteArrayType), []byte{0xff, 0x7f}, "-1.29"},
		{library.Decimal(0, 2, library.Int32Type), int32(100), `22003 {"v":100}`},
		{library.Time(library.Millisecond), int32(1500), "00:00:01.5"},
		{library.Time(library.Nanosecond), int64(1501), "00:00:00.000002"},
		{library.Timestamp(library.Millisecond), int64(-1), "1969-12-31 23:59:59.999+00"},
		{library.Timestamp(library.Millisecond), int64(math.MaxInt64 / 2), `22008 {"v":"\\xffffffffffffff3f"}`},
		{library.TimestampAdjusted(library.Nanosecond, false), int64(-1999), "1969-12-31 23:59:59.999998"},
		{library.Leaf(library.Int96Type), deprecated.Int96{2000, 0, 2440588}, "1970-01-01 00:00:00.000002+00"},
		{library.IntervalNode(), [12]byte{0: 13, 4: 2, 8: 5}, "1 year 1 mon 2 days 00:00:00.005"},
		{library.Enum(), "red", "red"},
		{library.String(), "a\x00", `22021 {"v":"\\x6100"}`},
		{library.JSON(), "{", `22P02 {"v":"\\x7b"}`},
	} {
		expect(t, mustRead(t, foreign(t, c.node, []library.Value{library.ValueOf(c.value)})), c.want)
	}
	for bits, want := range map[uint16]float64{0x3c00: 1, 0xc100: -2.5, 1: 0x1p-24, 0x7bff: 65504, 0xfc00: math.Inf(-1)} {
		if got := half([]byte{byte(bits), byte(bits >> 8)}); got != want {
			t.Errorf("the half %#x gave %v, want %v", bits, got, want)
		}
	}
}

// encodedFiles has a file of 300 rows for each encoding, with each version of page and several codecs.
func encodedFiles(t testing.TB, visit func(data []byte, want []string)) {
	codecs := []compress.Codec{&library.Uncompressed, &library.Snappy, &library.Gzip, &library.Brotli, &library.Zstd, &library.Lz4Raw}
	n := 0
	for _, c := range []struct {
		node      library.Node
		value     func(int) any
		encodings []encoding.Encoding
	}{
		{library.Leaf(library.BooleanType), func(i int) any { return i%3 == 0 && i < 200 }, []encoding.Encoding{&library.Plain, &library.RLE}},
		{library.Int(32), func(i int) any { return int32(i * i % 77) }, []encoding.Encoding{&library.DeltaBinaryPacked, &library.RLEDictionary}},
		{library.Int(64), func(i int) any { return int64(-i) << 40 }, []encoding.Encoding{&library.Plain, &library.DeltaBinaryPacked}},
		{library.Leaf(library.DoubleType), func(i int) any { return float64(i) / 4 }, []encoding.Encoding{&library.ByteStreamSplit}},
		{library.String(), func(i int) any { return fmt.Sprint("key", i/3) },
			[]encoding.Encoding{&library.Plain, &library.RLEDictionary, &library.DeltaLengthByteArray, &library.DeltaByteArray}},
	} {
		var values []library.Value
		var want []string
		for i := range 300 {
			values, want = append(values, library.ValueOf(c.value(i))), append(want, fmt.Sprint(c.value(i)))
		}
		for _, e := range c.encodings {
			for version := 1; version <= 2; version++ {
				n++
				visit(foreign(t, library.Encoded(c.node, e), values, library.DataPageVersion(version), library.Compression(codecs[n/2%len(codecs)]),
					library.PageBufferSize(600), library.MaxRowsPerRowGroup(200)), want)
			}
		}
	}
}

func TestEncodingsAndCodecsFromAnyRow(t *testing.T) {
	encodedFiles(t, func(data []byte, want []string) {
		for _, from := range []int64{0, 1, 199, 200, 250, 300} {
			got, err := read(data, Options{Columns: []format.Column{column("V", types.Text)}}, from)
			check(t, err)
			expect(t, got, want[from:]...)
		}
	})
}

type part struct {
	Name  string
	Sizes []int64 `parquet:",list"`
}

type order struct {
	ID    int64
	Parts []part `parquet:",list"`
	Main  *part
	Marks map[int32]string
	Grid  [][]int32 `parquet:",list"`
	Bare  []string
}

func nestedFile(t testing.TB, options ...library.WriterOption) []byte {
	var out bytes.Buffer
	check(t, library.Write(&out, []order{
		{ID: 1, Parts: []part{{"a", []int64{1, 2}}, {"b", nil}}, Main: &part{"m", []int64{3}}, Marks: map[int32]string{5: "x"}, Grid: [][]int32{{1}, {}, {2, 3}}, Bare: []string{"p", "q"}},
		{ID: 2, Parts: []part{{"\xff", []int64{4, 5}}, {"c", []int64{6}}}},
		{ID: 3, Parts: []part{{"d", make([]int64, 1000)}}},
		{ID: 4},
	}, options...))
	return out.Bytes()
}

func TestNestedFields(t *testing.T) {
	data := nestedFile(t)
	expect(t, mustRead(t, data, column("id", types.Int4), column("parts", types.JSONB.Array()), column("other", types.Text), column("main", types.JSON), column("bare", types.Text.Array())),
		`1|{"{\"Name\": \"a\", \"Sizes\": [1, 2]}","{\"Name\": \"b\", \"Sizes\": []}"}|null|{"Name":"m","Sizes":[3]}|{p,q}`,
		`22021 {"id":2,"parts":"\\xff","main":null,"bare":[]}`,
		`54000 {"id":3,"parts":null,"main":null,"bare":[]}`,
		`4|{}|null|null|{}`)
	got, err := read(data, Options{Columns: []format.Column{column("value", types.JSONB)}, Whole: true}, 0)
	check(t, err)
	expect(t, []string{got[0], got[3]},
		`{"ID": 1, "Bare": ["p", "q"], "Grid": [[1], [], [2, 3]], "Main": {"Name": "m", "Sizes": [3]}, "Marks": {"5": "x"}, "Parts": [{"Name": "a", "Sizes": [1, 2]}, {"Name": "b", "Sizes": []}]}`,
		`{"ID": 4, "Bare": [], "Grid": [], "Main": null, "Marks": {}, "Parts": []}`)
	if _, err := read(data, Options{Columns: []format.Column{column("other", types.Text)}}, 0); !sqlerr.Is(err, sqlerr.UndefinedColumn) {
		t.Errorf("a file with none of the columns gave %v", err)
	}
}

func TestLargeValuesEndATrainEarly(t *testing.T) {
	large := library.ValueOf(strings.Repeat("x", train.TargetBytes/4))
	data := foreign(t, library.Encoded(library.String(), &library.RLEDictionary), slices.Repeat([]library.Value{large}, 50))
	file, err := Open(bytes.NewReader(data), int64(len(data)))
	check(t, err)
	r, err := file.Read(Options{Columns: file.Columns(), MaxValue: math.MaxInt}, 0)
	check(t, err)
	rows, err := r.Next()
	if check(t, err); rows.Len != 4 {
		t.Errorf("the first train has %d rows", rows.Len)
	}
}
