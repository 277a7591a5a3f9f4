package builtin

import (
	"cmp"
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// jsonRecordFunctions lists those that read the fields of a row from an object.
func jsonRecordFunctions(kind types.Kind) []function {
	return []function{
		defSet(kind.ShortName()+"_to_record", types.Record, toRecords(false), kind).stable().nonStrict(),
		defSet(kind.ShortName()+"_to_recordset", types.Record, toRecords(true), kind).stable().nonStrict(),
		defSet(expr.PopulateRowName, types.Record, toRecords(false), kind, AnyKind).variadic().stable().nonStrict(),
		defSet(expr.PopulateRowsName, types.Record, toRecords(true), kind, AnyKind).variadic().stable().nonStrict(),
		def(expr.PopulateName, types.Record, perSite(populate), kind, AnyKind).variadic().stable().nonStrict(),
	}
}

// toRecords gives a row for an object, or if many for each object of an array.
func toRecords(many bool) setSite {
	return func(s *SetCall) generator {
		r := newRecordReader(s.args, s.columns, s.env.Zone)
		return materialized(func(_ *SetCall, row int, out []*train.Vector) error { return r.readDocument(row, many, out) })(s)
	}
}

func populate(c *Call) kernel {
	var columns []Column
	var fields []*train.Vector
	for pair := range slices.Chunk(c.args[1:], 2) {
		columns, fields = append(columns, Column{Type: pair[1].Type}), append(fields, train.NewVector(pair[1].Type))
	}
	r := newRecordReader(c.args, columns, c.env.Zone)
	return func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			for _, field := range fields {
				field.Reset()
			}
			if err := r.readDocument(row, false, fields); err != nil {
				return nil, err
			}
			for _, field := range fields {
				dst = array.Append(dst, field, 0)
			}
			return dst, nil
		})
	}
}

type recordReader struct {
	function string
	document printable
	names    [][]byte
	readers  []fieldReader
	given    []*Operand // if any, the name of each field and its value where the object lacks it
	parser   jsontext.Parser
	scratch  []byte
}

func newRecordReader(args []*Operand, columns []Column, zone *datetime.Zone) *recordReader {
	r := &recordReader{function: args[0].Type.ShortName() + "_to_record", document: printable{args[0], codec.TextFormatter(args[0].Type, nil)}, given: args[1:]}
	if len(r.given) > 0 {
		r.function = args[0].Type.ShortName() + "_populate_record"
	}
	for _, column := range columns {
		r.names, r.readers = append(r.names, []byte(column.Name)), append(r.readers, newFieldReader(column.Type, zone))
	}
	return r
}

func (r *recordReader) readDocument(row int, many bool, out []*train.Vector) error {
	switch {
	case r.document.NullAt(row) && many:
		return nil
	case r.document.NullAt(row): // a function that is not of a set gives a row all the same
		return r.read(jsontext.Value("{}"), row, out)
	}
	r.scratch = r.document.appendRow(r.scratch[:0], row)
	if err := r.parser.Decodable(r.scratch); err != nil {
		return err
	}
	if many {
		return r.readAll(jsontext.Trim(r.scratch), row, out)
	}
	return r.read(jsontext.Trim(r.scratch), row, out)
}

func (r *recordReader) readAll(list jsontext.Value, row int, out []*train.Vector) error {
	if err := checkContainer(r.function+"set", list.Type(), jsontext.Array); err != nil {
		return err
	}
	for _, object := range list.Members() {
		if object.Type() != jsontext.Object {
			return sqlerr.New(sqlerr.InvalidParameterValue, "argument of %sset must be an array of objects", r.function)
		}
		if err := r.read(object, row, out); err != nil {
			return err
		}
	}
	return nil
}

func (r *recordReader) read(object jsontext.Value, row int, out []*train.Vector) error {
	err := checkContainer(r.function, object.Type(), jsontext.Object)
	for i := 0; err == nil && i < len(out); i++ {
		if err = r.readField(object, i, row, out[i]); err == nil {
			err = CheckRoom(out[i].Bytes, 0)
		}
	}
	return err
}

func (r *recordReader) readField(object jsontext.Value, i, row int, out *train.Vector) error {
	if len(r.given) == 0 {
		return r.readers[i](out, object.Field(r.names[i]))
	}
	if value := object.Field(r.given[2*i].TextAt(row)); value != nil {
		return r.readers[i](out, value)
	}
	fallback := r.given[2*i+1]
	out.AppendRow(fallback.Vector, row&fallback.Mask())
	return nil
}

// A fieldReader converts a value, or nil, to the type of a column, and appends it.
type fieldReader func(out *train.Vector, value jsontext.Value) error

func newFieldReader(t types.Type, zone *datetime.Zone) fieldReader {
	parse := codec.ValidTextParser(t, zone)
	if t.Kind == types.Record {
		return newObjectReader(t, parse, zone)
	}
	var readElement fieldReader
	if t.IsArray() {
		readElement = newFieldReader(t.Element(), zone)
	}
	elements := train.NewVector(t.Element())
	var scratch []byte
	return func(out *train.Vector, value jsontext.Value) error {
		switch {
		case value == nil || value.Type() == jsontext.Null:
			out.AppendNull()
			return nil
		case t.IsJSON():
			return parse(out, value)
		case !t.IsArray() || value.Type() == jsontext.String:
			scratch = value.AppendText(scratch[:0])
			return parse(out, scratch)
		case value.Type() != jsontext.Array:
			return sqlerr.New(sqlerr.InvalidTextRepresentation, "expected JSON array")
		}
		if first := value.Element(0); first != nil && first.Type() == jsontext.Array {
			return array.ErrDimensions
		}
		elements.Reset()
		for _, element := range value.Members() {
			if err := readElement(elements, element); err != nil {
				return err
			}
		}
		out.Bytes = array.Pack(out.Bytes, elements)
		out.EndText()
		return nil
	}
}

// newObjectReader is newFieldReader for a record, which is an object or else a string in the text format.
func newObjectReader(t types.Type, parse codec.Parser, zone *datetime.Zone) fieldReader {
	var readers []fieldReader
	var fields []*train.Vector
	for _, field := range t.Fields() {
		readers, fields = append(readers, newFieldReader(field.Type, zone)), append(fields, train.NewVector(field.Type))
	}
	return func(out *train.Vector, value jsontext.Value) error {
		switch {
		case value == nil || value.Type() == jsontext.Null:
			out.AppendNull()
			return nil
		case value.Type() == jsontext.String:
			return parse(out, value.AppendText(nil))
		}
		packed, err := out.Bytes, checkContainer("populate_composite", value.Type(), jsontext.Object)
		for i := 0; err == nil && i < len(fields); i++ {
			fields[i].Reset()
			if err = readers[i](fields[i], value.Field([]byte(t.Fields()[i].Name))); err == nil {
				packed = array.Append(packed, fields[i], 0)
			}
		}
		if err = cmp.Or(err, codec.CheckQuoting(t, packed[len(out.Bytes):])); err == nil {
			out.Bytes = packed
			out.EndText()
		}
		return err
	}
}
