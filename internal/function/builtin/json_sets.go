package builtin

import (
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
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
		)
		list = append(list, jsonRecordFunctions(kind)...)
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
		return materialized(func(s *SetCall, row int, out []*train.Vector) error {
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
	return materialized(func(s *SetCall, row int, out []*train.Vector) error {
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
