package avro

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/format/datum/datumtest"
	"aurora-sql/internal/format/formattest"
)

// readFile shows the rows of a file, or the error that ends it.
func readFile(t *testing.T, columns string, file io.Reader) string {
	target := datum.Target{Columns: formattest.Columns(columns)}
	rows := format.NewRows(format.Types(target.Columns))
	reader, err := NewFileReader(file, target)
	for err == nil {
		err = reader.Next(t.Context(), rows)
	}
	if !errors.Is(err, io.EOF) {
		return formattest.ShowError(err)
	}
	return formattest.Show(rows, 0)
}

func writeFile(t *testing.T, list, text, codec string) []byte {
	var file bytes.Buffer
	columns := formattest.Columns(list)
	rows := formattest.Rows(t, columns, text)
	writer, err := NewFileWriter(&file, columns, codec)
	if err == nil {
		err = errors.Join(writer.Write(rows, 0, rows.Len), writer.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestFilesOfEveryCodec(t *testing.T) {
	const columns = "n int8, my-text text"
	text := strings.Repeat("1|"+strings.Repeat("x", 1000)+"; ", 600) + "null|null"
	for _, codec := range Codecs {
		datumtest.Expect(t, readFile(t, columns, bytes.NewReader(writeFile(t, columns, text, codec))), text)
	}
	for _, codec := range []string{"bzip2", "xz"} {
		file, err := os.ReadFile("testdata/" + codec + ".avro")
		if err != nil {
			t.Fatal(err)
		}
		datumtest.Expect(t, readFile(t, "n int4", bytes.NewReader(file)), strings.Join(lists.Map(lists.Range(0, 100), strconv.Itoa), "; "))
	}
}

func TestAFileThatIsCutShortIsNeverTakenForWhole(t *testing.T) {
	file := writeFile(t, "n int4", "1; 2", "snappy")
	header := bytes.Index(file, file[len(file)-syncSize:]) + syncSize
	for end := range len(file) {
		if end != header {
			datumtest.Expect(t, readFile(t, "n int4", bytes.NewReader(file[:end])), "22P03 ...invalid Avro data")
		}
		datumtest.Expect(t, readFile(t, "n int4", io.MultiReader(bytes.NewReader(file[:end]), iotest.ErrReader(io.ErrUnexpectedEOF))), "XX000 ...unexpected EOF")
	}
}

func TestReadingGoesOnAfterABadRecord(t *testing.T) {
	target := datum.Target{Columns: formattest.Columns("n int4")}
	reader, err := NewFileReader(bytes.NewReader(writeFile(t, "n text", "x; 2", "null")), target)
	if err != nil {
		t.Fatal(err)
	}
	rows := format.NewRows(format.Types(target.Columns))
	if bad, ok := errors.AsType[*BadRecord](reader.Next(t.Context(), rows)); !ok || string(bad.JSON) != `{"n":"x"}` {
		t.Errorf("the first record gives %v", bad)
	}
	if err := reader.Next(t.Context(), rows); err != nil || formattest.Show(rows, 0) != "2" {
		t.Errorf("the second gives %s, %v", formattest.Show(rows, 0), err)
	}
}

func TestBlocksAreBounded(t *testing.T) {
	var bomb bytes.Buffer
	compressor, _ := flate.NewWriter(&bomb, flate.BestSpeed)
	if _, err := compressor.Write(make([]byte, maxBlockSize+1)); err != nil || compressor.Close() != nil {
		t.Fatal(err)
	}
	sync := strings.Repeat("s", syncSize)
	for _, c := range []struct{ codec, block, want string }{
		{"null", long(1<<60) + str(""), "22P03 ...claims"},
		{"null", long(1, 1<<40), "54000 ...larger than 64 MB"},
		{"null", long(1) + str("left over"), "22P03 ...longer than its records"},
		{"deflate", long(1) + str(bomb.String()), "54000 ...larger than 64 MB"},
		{"snappy", long(1) + str("\xff\xff\xff\xff\x07crc."), "54000 ...larger than 64 MB"},
		{"xz", long(1) + str("nonsense, at some length"), "22P03 ...cannot be decompressed"},
		{"lzo", "", `0A000 ...codec "lzo"`},
	} {
		file := Magic + long(2) + str("avro.codec") + str(c.codec) + str("avro.schema") + str(recordOf(`"null"`)) + long(0) + sync + c.block + sync
		datumtest.Expect(t, readFile(t, "v int4", strings.NewReader(file)), c.want)
	}
}
