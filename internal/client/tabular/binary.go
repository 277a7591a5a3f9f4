package tabular

import (
	"bytes"
	"regexp"
	"slices"
)

const (
	export = "export it as CSV, JSON or Parquet"
	unpack = "unpack it first, or through a pipe"
)

// binaryFormats are those that people mistake for something that can be loaded.
var binaryFormats = []struct {
	offset              int
	magic, name, remedy string
}{
	{0, "PK\x03\x04", "a spreadsheet (xlsx or ods) or a zip archive", "save it as CSV, or unpack it"},
	{0, "\xd0\xcf\x11\xe0", "an Excel spreadsheet (xls)", export},
	{0, "Obj\x01", "an Avro file", export},
	{0, "ORC", "an ORC file", export},
	{0, "ARROW1", "an Arrow (Feather) file", export},
	{0, "\x89HDF", "an HDF5 file", export},
	{0, "\x93NUMPY", "a NumPy array", export},
	{0, "SQLite format 3\x00", "an SQLite database", export},
	{8, "DUCK", "a DuckDB database", export},
	{0, "PGDMP", "a pg_dump archive", export},
	{0, "PGCOPY\n", "in the binary format of COPY", `load it with psql's \copy … (FORMAT binary)`},
	{0, "%PDF-", "a PDF document", export},
	{0, "BZh", "compressed by bzip2", unpack},
	{0, "\xfd7zXZ\x00", "compressed by xz", unpack},
	{0, "\x04\x22\x4d\x18", "compressed by lz4", unpack},
	{0, "7z\xbc\xaf\x27\x1c", "a 7-Zip archive", unpack},
	{257, "ustar", "a tar archive", unpack},
	{0, "\xff\xfe\x00\x00", "in UTF-32", "save it as UTF-8"},
}

var word = regexp.MustCompile(`^\w+$`)

// refuseBinary fails, naming the format, if the first bytes of an input are those of a binary format.
func refuseBinary(start []byte) error {
	for _, format := range binaryFormats {
		if hasMagic(start, format.offset, format.magic) {
			return Faultf("the input is %s: %s", format.name, format.remedy)
		}
	}
	return nil
}

func hasMagic(start []byte, offset int, magic string) bool {
	if len(start) <= offset || !bytes.HasPrefix(start[offset:], []byte(magic)) {
		return false
	}
	mayBeName := word.MatchString(magic) // a header may well start with ORC
	return !mayBeName || slices.ContainsFunc(start, func(b byte) bool { return b < '\t' })
}
