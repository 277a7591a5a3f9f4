package parquet

import (
	"encoding/json"
	"io"
	"reflect"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"aurora-sql/internal/format"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

const (
	// RowGroupSize is about how much a Writer holds before it writes a row group.
	RowGroupSize = 32 << 20
	// maxDictionary is the size at which a column of strings goes on without one.
	maxDictionary = 1 << 20
	// typesNote names the entry of a file's metadata that has the types of the columns which are written as text.
	typesNote = "aurora.types"
)

// Codecs has the compressions that a Writer can use, by name.
var Codecs = map[string]compress.Codec{"none": &library.Uncompressed, "snappy": &library.Snappy, "gzip": &library.Gzip, "zstd": &library.Zstd}

// Writer writes one file. After an error it is of no more use.
type Writer struct {
	out     *library.GenericWriter[any]
	columns []*columnWriter
	flushed int64 // the size of the file after the last row group
}

// NewWriter begins a file, with one of Codecs. Every column may have NULL.
func NewWriter(out io.Writer, columns []format.Column, zone *datetime.Zone, codec string) *Writer {
	w, schema, asText := &Writer{}, orderedGroup{Group: library.Group{}}, map[string]types.Type{}
	for i, column := range columns {
		c := &columnWriter{name: column.Name, index: i}
		c.mapping = mappingOf(column.Type.Element(), zone)
		node := library.Optional(c.node)
		if column.Type.IsArray() {
			node, c.elements = library.Optional(library.List(node)), train.NewVector(column.Type.Element())
		}
		if c.isText {
			asText[column.Name] = column.Type
		}
		schema.Group[column.Name], schema.fields = node, append(schema.fields, namedNode{node, column.Name})
		w.columns = append(w.columns, c)
	}
	note, _ := json.Marshal(asText) // no type fails
	w.out = library.NewGenericWriter[any](out, library.NewSchema("schema", schema), library.Compression(Codecs[codec]), library.DataPageVersion(1),
		library.DictionaryMaxBytes(maxDictionary), library.KeyValueMetadata(typesNote, string(note)))
	return w
}

// Write adds rows. It fails for a value that Parquet cannot hold.
func (w *Writer) Write(rows *train.Train) error {
	for i, out := range w.out.ColumnWriters() {
		c := w.columns[i]
		if err := c.encode(rows.Columns[i], rows.Len); err != nil {
			return format.InField(err, c.name).WithHint("Have the sink read a view that casts the column to text.")
		}
		if _, err := out.WriteRowValues(c.values); err != nil {
			return err
		}
	}
	if w.Size()-w.flushed < RowGroupSize {
		return nil
	}
	err := w.out.Flush()
	w.flushed = w.Size()
	return err
}

// Size is about how large the file would be if it were closed now.
func (w *Writer) Size() int64 { return w.out.Size() }

// Close writes the rest of the file.
func (w *Writer) Close() error { return w.out.Close() }

// The definition levels of a column that is not an array, and of one that is.
const (
	nullValue, presentValue                 = 0, 1
	emptyArray, nullElement, presentElement = 1, 2, 3
)

// columnWriter turns a column of a train into the library's values.
type columnWriter struct {
	mapping
	name     string
	index    int
	elements *train.Vector // nil unless the column is an array
	values   []library.Value
	bytes    []byte // what the values point to
}

func (c *columnWriter) encode(v *train.Vector, rows int) (err error) {
	c.values, c.bytes = c.values[:0], c.bytes[:0]
	for row := 0; row < rows && err == nil; row++ {
		switch {
		case v.IsNull(row):
			c.add(library.NullValue(), 0, nullValue)
		case c.elements == nil:
			err = c.addScalar(v, row, 0, presentValue)
		default:
			err = c.addArray(v.Text(row))
		}
	}
	return err
}

func (c *columnWriter) addArray(packed []byte) error {
	if array.Unpack(c.elements, packed); c.elements.Len() == 0 {
		c.add(library.NullValue(), 0, emptyArray)
	}
	for i := range c.elements.Len() {
		if c.elements.IsNull(i) {
			c.add(library.NullValue(), min(i, 1), nullElement)
		} else if err := c.addScalar(c.elements, i, min(i, 1), presentElement); err != nil {
			return err
		}
	}
	return nil
}

func (c *columnWriter) addScalar(v *train.Vector, row, repetition, definition int) error {
	value, err := c.value(&c.bytes, v, row)
	c.add(value, repetition, definition)
	return err
}

func (c *columnWriter) add(value library.Value, repetition, definition int) {
	c.values = append(c.values, value.Level(repetition, definition, c.index))
}

// orderedGroup keeps the order of its fields, which the library's own would sort by name.
type orderedGroup struct {
	library.Group
	fields []library.Field
}

func (g orderedGroup) Fields() []library.Field { return g.fields }

type namedNode struct {
	library.Node
	name string
}

func (n namedNode) Name() string { return n.name }

func (n namedNode) Value(group reflect.Value) reflect.Value {
	return group.MapIndex(reflect.ValueOf(n.name))
}
