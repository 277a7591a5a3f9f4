package builtin

import (
	"aurora-sql/internal/array"
	"aurora-sql/internal/codec"
	"aurora-sql/internal/datetime"
	"aurora-sql/internal/jsonb"
	"aurora-sql/internal/jsontext"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
)

// jsonSetFunctions lists those that make rows of an array or an object.
func jsonSetFunctions() []function {
	var list []function
	for _, kind := range []types.Kind{types.JSON, types.JSONB} {
		members := func(name string, result types.Kind, of jsontext.Type) function {
			name = kind.ShortName() + name
			if kind == types.JSON {
				return defSet(name, result, textMembers(name, of), kind)
			}
			return defSet(name, result, packedMembers(name, of), kind)
		}
		list = append(list,
			members("_each", types.Record, jsontext.Object).column("key", text).column("value", kind),
			members("_each_text", types.Record, jsontext.Object).column("key", text).column("value", text),
			members("_object_keys", text, jsontext.Object),
			members("_array_elements", kind, jsontext.Array).column("value", kind),
			members("_array_elements_text", text, jsontext.Array).column("value", text),
			defSet(kind.ShortName()+"_to_record", types.Record, toRecords(false), kind).stable().nonStrict(),
			defSet(kind.ShortName()+"_to_recordset", types.Record, toRecords(true), kind).stable(),
		)
	}
	return list
}

func checkContainer(function string, given, wanted jsontext.Type) error {
	switch {
	case given == wanted:
		return nil
	case given.IsScalar():
		return sqlerr.New(sqlerr.InvalidParameterValue, "cannot call %s on a scalar", function)
	}
	return sqlerr.New(sqlerr.InvalidParameterValue, "cannot call %s on an %s", function, given)
}

// addMemberValue fills the last of some columns, as text or as it is. There are none if only keys are wanted.
func addMemberValue[V jsonValue[V]](out []*train.Vector, value V) {
	for _, v := range out {
		switch {
		case v.Type.Kind != text:
			v.AppendText(value)
		case value.Type() == jsontext.Null:
			v.AppendNull()
		default:
			v.Bytes = value.AppendText(v.Bytes)
			v.EndText()
		}
	}
}

func textMembers(function string, of jsontext.Type) setSite {
	return func(s *SetCall) generator {
		var parser jsontext.Parser
		return atOnce(func(s *SetCall, row int, out []*train.Vector) error {
			v := jsontext.Trim(s.args[0].TextAt(row))
			err := checkContainer(function, v.Type(), of)
			if err == nil && out[0].Type.Kind == text {
				err = parser.Decodable(v)
			}
			if err != nil {
				return err
			}
			for key, value := range v.Members() {
				if of == jsontext.Array {
					addMemberValue(out, value)
				} else {
					addMemberValue(out[:1], key)
					addMemberValue(out[1:], value)
				}
			}
			return nil
		})(s)
	}
}

func packedMembers(function string, of jsontext.Type) setSite {
	return atOnce(func(s *SetCall, row int, out []*train.Vector) error {
		v := jsonb.Value(s.args[0].TextAt(row))
		if err := checkContainer(function, v.Type(), of); err != nil {
			return err
		}
		for i := range v.Len() {
			if key, value := v.Member(i); of == jsontext.Array {
				addMemberValue(out, value)
			} else {
				out[0].AppendText(key)
				addMemberValue(out[1:], value)
			}
		}
		return nil
	})
}

// toRecords gives a row for an object, or if many for each object of an array.
func toRecords(many bool) setSite {
	return func(s *SetCall) generator {
		r := recordReader{function: s.args[0].Type.ShortName() + "_to_record"}
		for _, column := range s.columns {
			r.names, r.readers = append(r.names, []byte(column.Name)), append(r.readers, newFieldReader(column.Type, s.env.Zone))
		}
		show := codec.TextFormatter(s.args[0].Type, nil)
		var parser jsontext.Parser
		var scratch []byte
		return atOnce(func(s *SetCall, row int, out []*train.Vector) error {
			if s.args[0].NullAt(row) { // in FROM, a function that is not of a set gives a row all the same
				return r.read(jsontext.Value("{}"), out)
			}
			scratch = show(scratch[:0], s.args[0].Vector, row&s.args[0].Mask())
			if err := parser.Decodable(scratch); err != nil {
				return err
			}
			if many {
				return r.readAll(jsontext.Trim(scratch), out)
			}
			return r.read(jsontext.Trim(scratch), out)
		})(s)
	}
}

type recordReader struct {
	function string
	names    [][]byte
	readers  []fieldReader
}

func (r *recordReader) readAll(list jsontext.Value, out []*train.Vector) error {
	if err := checkContainer(r.function+"set", list.Type(), jsontext.Array); err != nil {
		return err
	}
	for _, object := range list.Members() {
		if object.Type() != jsontext.Object {
			return sqlerr.New(sqlerr.InvalidParameterValue, "argument of %sset must be an array of objects", r.function)
		}
		if err := r.read(object, out); err != nil {
			return err
		}
	}
	return nil
}

func (r *recordReader) read(object jsontext.Value, out []*train.Vector) error {
	err := checkContainer(r.function, object.Type(), jsontext.Object)
	for i := 0; err == nil && i < len(out); i++ {
		if err = r.readers[i](out[i], object.Field(r.names[i])); err == nil {
			err = CheckRoom(out[i].Bytes, 0)
		}
	}
	return err
}

// A fieldReader converts a value, or nil, to the type of a column, and appends it.
type fieldReader func(out *train.Vector, value jsontext.Value) error

func newFieldReader(t types.Type, zone *datetime.Zone) fieldReader {
	parse := codec.ValidTextParser(t, zone)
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
