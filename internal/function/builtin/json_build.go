package builtin

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/types"
)

// A jsonWriter appends the text of the value that a call makes of a row. The function for jsonb
// packs what that for json writes.
type jsonWriter func(dst []byte, row int) ([]byte, error)

func jsonConstructors() []function {
	const json = types.JSON
	list := []function{
		def("array_to_json", json, writing(membersWriter), AnyArray).stable(),
		def("array_to_json", json, writing(membersWriter), AnyArray, types.Bool).stable(),
		def("row_to_json", json, writing(membersWriter), types.Record).stable(),
		def("row_to_json", json, writing(membersWriter), types.Record, types.Bool).stable(),
		def(expr.JSONRowName, json, writing(rowWriter), types.Bool).nonStrict(),
		def(expr.JSONRowName, json, writing(rowWriter), types.Bool, AnyKind).variadic().nonStrict().stable(),
	}
	for _, kind := range []types.Kind{json, types.JSONB} {
		name := kind.ShortName()
		list = append(list,
			def("to_"+name, kind, writing(valueWriter), AnyKind).stable(),
			def(name+"_build_array", kind, writing(listWriter)),
			def(name+"_build_array", kind, writing(listWriter), AnyKind).variadic().nonStrict().stable(),
			def(name+"_build_object", kind, writing(objectWriter)),
			def(name+"_build_object", kind, writing(objectWriter), AnyKind).variadic().nonStrict().stable(),
			def(name+"_object", kind, writing(textObjectWriter), text.Array()),
			def(name+"_object", kind, writing(textObjectWriter), text.Array(), text.Array()),
		)
	}
	return list
}

func writing(prepare func(c *Call) jsonWriter) perSite {
	return func(c *Call) kernel {
		write := prepare(c)
		if c.out.Type.Kind == types.JSON {
			return func(c *Call) { eachText(c, write) }
		}
		var builder jsonb.Builder
		var scratch []byte
		return func(c *Call) {
			eachText(c, func(dst []byte, row int) ([]byte, error) {
				written, err := write(scratch[:0], row)
				if err != nil {
					return nil, err
				}
				scratch = written
				return builder.Parse(dst, written)
			})
		}
	}
}

// asJSON shows each argument as to_json does.
func asJSON(c *Call) []printable {
	list := make([]printable, len(c.args))
	for i, arg := range c.args {
		list[i] = printable{arg, c.env.Style.JSONFormatter(arg.Type, c.env.Zone)}
	}
	return list
}

func valueWriter(c *Call) jsonWriter {
	value := asJSON(c)[0]
	return func(dst []byte, row int) ([]byte, error) { return value.appendRow(dst, row), nil }
}

const prettySeparator = ",\n "

// membersWriter writes an array or a record, with a line for each member if a second argument asks for that.
func membersWriter(c *Call) jsonWriter {
	formatter := c.env.Style.JSONRecordFormatter
	if c.args[0].Type.IsArray() {
		formatter = c.env.Style.JSONArrayFormatter
	}
	plain, pretty := asJSON(c)[0], printable{c.args[0], formatter(c.args[0].Type, c.env.Zone, prettySeparator)}
	return func(dst []byte, row int) ([]byte, error) {
		if len(c.args) > 1 && c.args[1].IntAt(row) != 0 {
			return pretty.appendRow(dst, row), nil
		}
		return plain.appendRow(dst, row), nil
	}
}

// appendMembers writes an array or an object. add writes the ith member.
func (c *Call) appendMembers(dst []byte, brackets, separator string, count int, add func(dst []byte, i int) ([]byte, error)) (_ []byte, err error) {
	dst = append(dst, brackets[0])
	for i := range count {
		if i > 0 {
			dst = append(dst, separator...)
		}
		if dst, err = add(dst, i); err != nil {
			return nil, err
		}
		if err := c.reserve(dst, 0); err != nil {
			return nil, err
		}
	}
	return append(dst, brackets[1]), nil
}

func rowWriter(c *Call) jsonWriter {
	fields := asJSON(c)[1:]
	return func(dst []byte, row int) ([]byte, error) {
		separator := ","
		if c.args[0].NullAt(row) {
			return nil, errNull
		} else if c.args[0].IntAt(row) != 0 {
			separator = prettySeparator
		}
		return c.appendMembers(dst, "{}", separator, len(fields)/2, func(dst []byte, i int) ([]byte, error) {
			return fields[2*i+1].appendRow(append(fields[2*i].appendRow(dst, row), ':'), row), nil
		})
	}
}

func listWriter(c *Call) jsonWriter {
	values := asJSON(c)
	return func(dst []byte, row int) ([]byte, error) {
		return c.appendMembers(dst, "[]", ", ", len(values), func(dst []byte, i int) ([]byte, error) { return values[i].appendRow(dst, row), nil })
	}
}

func objectWriter(c *Call) jsonWriter {
	args := asJSON(c)
	for i := 0; i < len(args); i += 2 {
		args[i].format = c.env.Style.JSONKeyFormatter(args[i].Type, c.env.Zone)
	}
	return func(dst []byte, row int) ([]byte, error) {
		if len(args)%2 != 0 {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "argument list must have even number of elements").
				WithHint("The arguments of %s_build_object() must consist of alternating keys and values.", c.out.Type)
		}
		return c.appendMembers(dst, "{}", ", ", len(args)/2, func(dst []byte, i int) ([]byte, error) {
			switch key := args[2*i]; {
			case key.NullAt(row) && c.out.Type.Kind == types.JSONB:
				return nil, sqlerr.New(sqlerr.InvalidParameterValue, "argument %d: key must not be null", 2*i+1)
			case key.NullAt(row):
				return nil, sqlerr.New(sqlerr.InvalidParameterValue, "argument %d cannot be null", 2*i+1).WithHint("Object keys should be text.")
			case key.format == nil:
				return nil, codec.ErrJSONKey
			default:
				return args[2*i+1].appendRow(append(key.appendRow(dst, row), " : "...), row), nil
			}
		})
	}
}

// textObjectWriter takes an array of keys and one of values, or a single array in which they alternate.
func textObjectWriter(c *Call) jsonWriter {
	return func(dst []byte, row int) ([]byte, error) {
		names := c.args[0].TextAt(row)
		count, values := array.Len(names), &names
		switch {
		case len(c.args) > 1:
			second := c.args[1].TextAt(row)
			if values = &second; (len(second) == 0) != (count == 0) {
				return nil, sqlerr.New(sqlerr.ArraySubscriptError, "wrong number of array subscripts")
			} else if array.Len(second) != count {
				return nil, sqlerr.New(sqlerr.ArraySubscriptError, "mismatched array dimensions")
			}
		case count%2 != 0:
			return nil, sqlerr.New(sqlerr.ArraySubscriptError, "array must have even number of elements")
		default:
			count /= 2
		}
		return c.appendMembers(dst, "{}", ", ", int(count), func(dst []byte, _ int) ([]byte, error) {
			var name, value array.Element
			if name, names = array.Next(names); name == nil {
				return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "null value not allowed for object key")
			}
			dst = append(jsontext.AppendQuoted(dst, name), " : "...)
			if value, *values = array.Next(*values); value == nil {
				return append(dst, "null"...), nil
			}
			return jsontext.AppendQuoted(dst, value), nil
		})
	}
}
