package rowformat

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

var keyAndValue = []Column{{Name: "k", Type: types.Int4.Type(), NotNull: true}, {Name: "v", Type: types.Text.Type()}}

// optionList reads words such as header, format=csv and force_null=(a,b).
func optionList(words string) (list []Option) {
	for word := range strings.FieldsSeq(words) {
		var option Option
		option.Name, option.Value, option.HasValue = strings.Cut(word, "=")
		if option.Value == "*" {
			option = Option{Name: option.Name, Star: true}
		} else if strings.HasPrefix(option.Value, "(") {
			option = Option{Name: option.Name, Columns: strings.Split(strings.Trim(option.Value, "()"), ",")}
		}
		list = append(list, option)
	}
	return list
}

func mustParse(words string, direction Direction, columns []Column) Options {
	options, err := ParseOptions(optionList(words), direction, columns)
	if err != nil {
		panic(err)
	}
	return options
}

func newTestDecoder(source io.Reader, words string) *Decoder {
	return NewDecoder(source, keyAndValue, mustParse(words, From, keyAndValue), nil, "s")
}

func newTrain(columns []Column) *train.Train {
	t := train.New(nil)
	for _, column := range columns {
		t.Columns = append(t.Columns, train.NewVector(column.Type))
	}
	return t
}

func readAll(d *Decoder) (*train.Train, error) {
	defer d.Close()
	all := newTrain(d.columns)
	for {
		t, err := d.Next()
		if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return all, err
		}
		all.AppendRange(t, 0, t.Len)
	}
}

// outcome shows the error if there is one, or else the rows.
func outcome(rows *train.Train, err error) string {
	if err != nil {
		known := sqlerr.From(err)
		return strings.TrimSuffix(fmt.Sprintf("%s: %s @ %s", known.Code, known.Message, known.Where), " @ ")
	}
	return string(copyOut(keyAndValue, "delimiter=|", rows))
}

// recorded has what PostgreSQL made of each input.
var recorded = []struct{ options, data, want string }{
	{"", "1\ta\n2\t\\N\n3\t\\\\N", "1|a\n2|\\N\n3|\\\\N\n"},
	{"", "1\t\\b\\101\\x41\\xg\\q\\\t\\\n\n", "1|\\bAAxgq\\t\\n\n"},
	{"", "1\ta\r\n2\tb\r\n\\.\r\n", "1|a\n2|b\n"},
	{"", "1\ta\r2\tb\r", "1|a\n2|b\n"},
	{"", "1\ta\n2\tb\r\n", "22P04: literal carriage return found in data @ COPY s, line 2"},
	{"", "1\ta\r\n2\tb\n", "22P04: literal newline found in data @ COPY s, line 2"},
	{"", "1\ta\\.\nrest", "1|a\n"},
	{"", "1\ta\n\\.x\n", "22P04: end-of-copy marker corrupt @ COPY s, line 2"},
	{"", "1\ta\n\\.\r", "22P04: end-of-copy marker does not match previous newline style @ COPY s, line 2"},
	{"", "1\ta\n2\n", `22P04: missing data for column "v" @ COPY s, line 2: "2"`},
	{"", "1\ta\n2\tb\tc\n", "22P04: extra data after last expected column @ COPY s, line 2: \"2\tb\tc\""},
	{"", "1\ta\nx\tb\n", `22P02: invalid input syntax for type integer: "x" @ COPY s, line 2, column k: "x"`},
	{"", "1\ta\n\\N\tb\n", "23502: null value in column \"k\" of relation \"s\" violates not-null constraint @ COPY s, line 2: \"\\N\tb\""},
	{"", "1\ta\n2\t\xe2(x\n", `22021: invalid byte sequence for encoding "UTF8": 0xe2 0x28 0x78 @ COPY s, line 2`},
	{"", "1\t\\000\n", "22021: invalid byte sequence for encoding \"UTF8\": 0x00 @ COPY s, line 1: \"1\t\\000\""},
	{"", "1\ta\n9999999999\tb\n", `22003: value "9999999999" is out of range for type integer @ COPY s, line 2, column k: "9999999999"`},
	{"format=csv", "1,\n2,\"\"\n\"3\",\"a,b\"\n4,\"a\"\"b\"\n5,x\"y,\"z\n", "1|\\N\n2|\n3|a,b\n4|a\"b\n5|xy,z\n"},
	{"format=csv", "1,a\n2,\"b\nc\"\nx,d\n", `22P02: invalid input syntax for type integer: "x" @ COPY s, line 4, column k: "x"`},
	{"format=csv", "1,a\n2,\"b\n", "22P04: unterminated CSV quoted field @ COPY s, line 3: \"2,\"b\n\""},
	{"format=csv", "1,a\n2,b\rc\n", "22P04: unquoted carriage return found in data @ COPY s, line 2"},
	{"format=csv", "1,\\.\n\\.\n2,b\n", "1|\\\\.\n"},
	{"format=csv", "1,a\n\\.,b\n", `22P02: invalid input syntax for type integer: "\." @ COPY s, line 2, column k: "\."`},
	{"format=csv", "1,a\n\n", `22P04: missing data for column "v" @ COPY s, line 2: ""`},
	{`format=csv quote=$ escape=\ delimiter=; null=nil`, "1;$a\\$\\\\\\b$\n2;nil\n3;$nil$\n", "1|a$\\\\\\\\b\n2|\\N\n3|nil\n"},
	{"format=csv force_null=(v)", "1,a\n2,\"\"\n", "1|a\n2|\\N\n"},
	{"format=csv force_not_null=(v)", "1,\n2,\n", "1|\n2|\n"},
	{"format=csv header", "any\n1,a\n", "1|a\n"},
	{"format=csv header", "", ""},
	{"format=csv header=match", "k,\"v\"\n1,a\n", "1|a\n"},
	{"format=csv header=match", "k,w\n", `22P04: column name mismatch in header line field 2: got "w", expected "v" @ COPY s, line 1: "k,w"`},
	{"format=csv header=match", "k,\n", `22P04: column name mismatch in header line field 2: got null value (""), expected "v" @ COPY s, line 1: "k,"`},
	{"format=csv header=match", "", `22P04: wrong number of fields in header line: got 1, expected 2 @ COPY s, line 1: ""`},
	{"format=binary", "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x04\x00\x00\x00\x07\x00\x00\x00\x01x\xff\xff", "7|x\n"},
	{"format=binary", "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x02..\x00\x02\x00\x00\x00\x04\x00\x00\x00\x07\x00\x00\x00\x01x", "7|x\n"},
	{"format=binary", "1,a\n", "22P04: COPY file signature not recognized"},
	{"format=binary", "PGCOPY\n\xff\r\n\x00", "22P04: invalid COPY file header (missing flags)"},
	{"format=binary", "PGCOPY\n\xff\r\n\x00\x00\x01\x00\x00\x00\x00\x00\x00", "22P04: invalid COPY file header (WITH OIDS)"},
	{"format=binary", "PGCOPY\n\xff\r\n\x00\x01\x00\x00\x00\x00\x00\x00\x00", "22P04: unrecognized critical flags in COPY file header"},
	{"format=binary", "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x02.", "22P04: invalid COPY file header (wrong length)"},
	{"format=binary", "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x04\x00\x00\x00\x07\x00\x00\x00\x01", "22P04: unexpected EOF in COPY data @ COPY s, line 1, column v"},
	{"format=binary", "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01", "22P04: row field count is 1, expected 2 @ COPY s, line 1"},
	{"format=binary", "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x04\x00\x00\x00\x07\x00\x00\x00\x01x\xff\xffx", "22P04: received copy data after EOF marker @ COPY s, line 2"},
	{"format=binary", "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x05.....\xff\xff\xff\xff", "22P03: incorrect binary data format @ COPY s, line 1, column k"},
	{"format=binary", "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\xff\xff\xff\xfe", "22P04: invalid field size @ COPY s, line 1, column k"},
}

func TestDecodingMatchesPostgreSQL(t *testing.T) {
	for _, c := range recorded {
		for _, chunking := range []func(io.Reader) io.Reader{iotest.DataErrReader, iotest.OneByteReader} {
			if got := outcome(readAll(newTestDecoder(chunking(strings.NewReader(c.data)), c.options))); got != c.want {
				t.Errorf("%s %q:\n got %q\nwant %q", c.options, c.data, got, c.want)
			}
		}
	}
}

func TestOptionsAreCheckedAsInPostgreSQL(t *testing.T) {
	for _, c := range []struct{ options, want string }{
		{"format=json", `22023: COPY format "json" not recognized`},
		{"format", "42601: format requires a parameter"},
		{"colour=red", `42601: option "colour" not recognized`},
		{"header header", "42601: conflicting or redundant options"},
		{"header=maybe", `42601: header requires a Boolean value or "match"`},
		{"format=binary delimiter=,", "42601: cannot specify DELIMITER in BINARY mode"},
		{"format=binary header", "0A000: cannot specify HEADER in BINARY mode"},
		{"delimiter=ab", "0A000: COPY delimiter must be a single one-byte character"},
		{"delimiter=n", `22023: COPY delimiter cannot be "n"`},
		{"quote=$", "0A000: COPY quote available only in CSV mode"},
		{"format=csv quote=,", "22023: COPY delimiter and quote must be different"},
		{"format=csv escape=", "0A000: COPY escape must be a single one-byte character"},
		{"format=csv null=a,b", "0A000: COPY delimiter must not appear in the NULL specification"},
		{"force_null=(v)", "0A000: COPY force null available only in CSV mode"},
		{"format=csv force_quote=*", "0A000: COPY force quote only available using COPY TO"},
		{"format=csv force_null=*", `22023: argument to option "force_null" must be a list of column names`},
		{"format=csv force_null=(v,v)", `42701: column "v" specified more than once`},
		{"encoding=UTF-8 freeze=off", ""},
		// PostgreSQL accepts these.
		{"freeze", "0A000: COPY FREEZE is not supported"},
		{"encoding=sjis", `0A000: encoding "sjis" is not supported`},
	} {
		_, err := ParseOptions(optionList(c.options), From, keyAndValue)
		if got := outcome(newTrain(keyAndValue), err); got != c.want {
			t.Errorf("%s: got %q, want %q", c.options, got, c.want)
		}
	}
}

// FuzzDecoder holds runs of plain lines to the slow path, which sees the same bytes one at a time.
func FuzzDecoder(f *testing.F) {
	for i, c := range recorded {
		f.Add(uint(i), []byte(c.data))
	}
	f.Fuzz(func(t *testing.T, choice uint, data []byte) {
		options := recorded[choice%uint(len(recorded))].options
		decode := func(source io.Reader, runLimit int) string {
			var skipped strings.Builder
			d := newTestDecoder(source, options)
			d.runLimit = runLimit
			d.OnBadRow = func(line int64, raw []byte, err error) { fmt.Fprintln(&skipped, line, string(raw), err) }
			return outcome(readAll(d)) + skipped.String()
		}
		got, want := decode(bytes.NewReader(data), runFields), decode(iotest.OneByteReader(bytes.NewReader(data)), 0)
		if got != want {
			t.Errorf("%s %q:\n got %q\nwant %q", options, data, got, want)
		}
	})
}

func TestBadRowsAreSkippedWhole(t *testing.T) {
	d := newTestDecoder(strings.NewReader("1,a\n2,b\nx,c\n3,\n,d\n4\n5,e,f\n6,\xff\n7,g"), "format=csv")
	var skipped []string
	d.OnBadRow = func(line int64, raw []byte, err error) {
		skipped = append(skipped, fmt.Sprintf("%d %s %s", line, raw, sqlerr.From(err).Code))
	}
	if got, want := outcome(readAll(d)), "1|a\n2|b\n3|\\N\n7|g\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	want := []string{"3 x,c 22P02", "5 ,d 23502", "6 4 22P04", "7 5,e,f 22P04", "8 6,\ufffd 22021"}
	if !slices.Equal(skipped, want) {
		t.Errorf("skipped %q, want %q", skipped, want)
	}
}

func TestAnEmptyTrainComesBeforeEachWait(t *testing.T) {
	d := newTestDecoder(io.MultiReader(strings.NewReader("1,a\n2,b\n3,"), strings.NewReader("c\n")), "format=csv")
	defer d.Close()
	d.Ready = func() bool { return false }
	var lengths []int
	for rows, err := d.Next(); err == nil; rows, err = d.Next() {
		lengths = append(lengths, rows.Len)
	}
	if want := []int{0, 2, 0, 1, 0}; !slices.Equal(lengths, want) {
		t.Errorf("got trains of %v rows, want %v", lengths, want)
	}
}

func TestTrainsAreCutAndAFaultComesAfterTheRowsBeforeIt(t *testing.T) {
	d := newTestDecoder(strings.NewReader(strings.Repeat("1,a\n", train.TargetRows+5)+"x,b\n"), "format=csv")
	defer d.Close()
	for _, want := range []int{train.TargetRows, 5} {
		if rows, err := d.Next(); err != nil || rows.Len != want {
			t.Fatalf("got %v, %v; want %d rows", rows, err, want)
		}
	}
	want := fmt.Sprintf(`COPY s, line %d, column k: "x"`, train.TargetRows+6)
	if _, err := d.Next(); err == nil || sqlerr.From(err).Where != want {
		t.Errorf("got %#v, want an error at %s", err, want)
	}
}

func TestAFailureAfterTheEndMarkerStillCounts(t *testing.T) {
	failure := errors.New("called off")
	_, err := readAll(newTestDecoder(io.MultiReader(strings.NewReader("1\ta\n\\.\n"), iotest.ErrReader(failure)), ""))
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want %v", err, failure)
	}
}

func TestTheEndMarkerIsNotTwoFieldsWhateverTheDelimiter(t *testing.T) {
	columns := []Column{{Name: "a", Type: types.Text.Type()}, {Name: "b", Type: types.Text.Type()}}
	for _, delimiter := range []string{".", `\`} {
		line := "a" + delimiter + "b\n"
		options := mustParse("format=csv delimiter="+delimiter, From, columns)
		rows, err := readAll(NewDecoder(strings.NewReader(line+line+"\\.\n"+line), columns, options, nil, "s"))
		if err != nil || rows.Len != 2 {
			t.Errorf("delimiter %s: got %d rows and %v, want the 2 before the marker", delimiter, rows.Len, err)
		}
	}
}

func TestLinesMayBeLongButAreBounded(t *testing.T) {
	long := strings.Repeat("x", 3*bufferSize)
	if got := outcome(readAll(newTestDecoder(strings.NewReader("1,a\n2,"+long+"\n3,b"), "format=csv"))); got != "1|a\n2|"+long+"\n3|b\n" {
		t.Errorf("a long line came out as %.40q", got)
	}
	_, err := readAll(newTestDecoder(bytes.NewReader(bytes.Repeat([]byte("x"), maxLineSize+1)), ""))
	if !sqlerr.Is(err, sqlerr.ProgramLimitExceeded) {
		t.Errorf("an endless line gave %v", err)
	}
}
