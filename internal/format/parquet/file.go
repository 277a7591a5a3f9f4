package parquet

import (
	"encoding/binary"
	"encoding/json"
	"io"

	meta "github.com/parquet-go/parquet-go/format"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/types"
)

// footer has the parts of a file's metadata that are used. Leaving out the statistics saves most of its memory.
type footer struct {
	Schema    []meta.SchemaElement `thrift:"2,required"`
	RowGroups []rowGroup           `thrift:"4,required"`
	Notes     []meta.KeyValue      `thrift:"5,optional"`
}

type rowGroup struct {
	Chunks []struct {
		Place chunk `thrift:"3,required"`
	} `thrift:"1,required"`
	Rows int64 `thrift:"3,required"`
}

// chunk is where the pages of one column of a row group are.
type chunk struct {
	Codec      meta.CompressionCodec `thrift:"4,required"`
	Size       int64                 `thrift:"7,required"`
	Data       int64                 `thrift:"9,required"`
	Dictionary int64                 `thrift:"11,optional"`
}

func (c chunk) start() int64 {
	if c.Dictionary > 0 && c.Dictionary < c.Data {
		return c.Dictionary
	}
	return c.Data
}

// File is a file whose metadata has been read.
type File struct {
	data   io.ReaderAt
	size   int64
	footer footer
	root   *node
}

// Open reads a file's metadata. Here and in a Reader, format.IsUnavailable is true of a failure to read the bytes.
func Open(data io.ReaderAt, size int64) (_ *File, err error) {
	defer recoverDamage(&err)
	encoded, err := readFooter(data, size)
	if err != nil {
		return nil, err
	}
	f := &File{data: data, size: size}
	if _, err := decodeMetadata(encoded, &f.footer); err != nil {
		return nil, damaged("its metadata cannot be read: %v", err)
	}
	if f.root, err = parseSchema(f.footer.Schema); err != nil {
		return nil, err
	}
	for _, group := range f.footer.RowGroups {
		if group.Rows < 0 || group.Rows > 1<<40 || len(group.Chunks) != f.root.end {
			return nil, damaged("a row group does not fit the schema")
		}
	}
	return f, nil
}

func readFooter(data io.ReaderAt, size int64) ([]byte, error) {
	var trailer [8]byte // the footer's length, and the magic
	room := size - int64(len(Magic)+len(trailer))
	if room >= 0 {
		if err := readAt(data, trailer[:], size-int64(len(trailer))); err != nil {
			return nil, err
		}
	}
	length := int64(binary.LittleEndian.Uint32(trailer[:]))
	switch magic := string(trailer[4:]); {
	case magic == "PARE":
		return nil, sqlerr.Unsupported("an encrypted Parquet file")
	case magic != Magic:
		return nil, sqlerr.New(sqlerr.BadCopyFileFormat, "the file is not Parquet, or has been cut short")
	case length > room:
		return nil, damaged("its metadata is longer than the file")
	case length > maxFooter:
		return nil, tooLarge("more than 64 MB of metadata")
	}
	encoded := make([]byte, length)
	return encoded, readAt(data, encoded, size-int64(len(trailer))-length)
}

// Columns lists the file's fields, with the types that hold their values best.
func (f *File) Columns() []format.Column {
	var written map[string]types.Type
	for _, note := range f.footer.Notes {
		if note.Key == typesNote && json.Unmarshal([]byte(note.Value), &written) != nil {
			written = nil
		}
	}
	return lists.Map(f.root.children, func(field *node) format.Column {
		t := field.sqlType()
		if was, ok := written[field.name]; ok && t.Kind.Element() == types.Text {
			t = was.Type() // a modifier from a file might be out of range
		}
		return format.Column{Name: field.name, Type: t}
	})
}

// Rows counts the file's rows.
func (f *File) Rows() (n int64) {
	for _, group := range f.footer.RowGroups {
		n += group.Rows
	}
	return n
}
