package avro

import (
	"io"

	"github.com/hamba/avro/v2"
	"github.com/hamba/avro/v2/ocf"

	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
)

// Codecs lists the ways in which the blocks of a file can be compressed when it is written.
var Codecs = []string{"null", "deflate", "snappy", "zstandard"}

// writtenBlockSize is where a block ends, before it is compressed.
const writtenBlockSize = 256 << 10

// FileWriter writes an object container file, with a schema that it derives from the columns.
type FileWriter struct {
	file   *ocf.Encoder
	schema *Schema
	row    *datum.Row
	tree   datum.Tree
	record []byte
}

// NewFileWriter writes the header of a file. The codec is one of Codecs.
func NewFileWriter(out io.Writer, columns []format.Column, codec string) (*FileWriter, error) {
	shape := datum.ShapeOf("Row", columns)
	if err := shape.UseIdentifiers(); err != nil {
		return nil, err
	}
	text := Derive(shape)
	schema, err := Parse(text)
	if err != nil {
		return nil, err
	}
	// The library is given encoded records, so it needs the schema only as text for the header.
	file, err := ocf.NewEncoderWithSchema(avro.NewNullSchema(), out,
		ocf.WithSchemaMarshaler(func(avro.Schema) ([]byte, error) { return []byte(text), nil }),
		ocf.WithCodec(ocf.CodecName(codec)), ocf.WithBlockLength(writtenBlockSize), ocf.WithBlockSize(writtenBlockSize))
	if err != nil {
		return nil, err
	}
	return &FileWriter{file: file, schema: schema, row: datum.NewRow(shape)}, nil
}

// Write adds the rows from start up to end.
func (f *FileWriter) Write(rows *format.Rows, start, end int) (err error) {
	for row := start; row < end; row++ {
		f.tree.ResetForRow()
		if f.row.Add(&f.tree, rows, row); f.tree.Err() != nil {
			return f.tree.Err()
		}
		if f.record, err = f.schema.Append(f.record[:0], f.tree.Value()); err != nil {
			return err
		}
		if _, err = f.file.Write(f.record); err != nil {
			return err
		}
	}
	return nil
}

// Close writes the last block. It does not close the output.
func (f *FileWriter) Close() error { return f.file.Close() }
