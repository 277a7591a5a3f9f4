package builtin

import (
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/types"
)

// jsonFunctions lists all that there is for json and jsonb. Those that look into json are in this file.
func jsonFunctions() []function {
	const json = types.JSON
	list := []function{
		def("json_typeof", text, unaryText(func(dst, v []byte) ([]byte, error) {
			return append(dst, jsontext.Trim(v).Type().String()...), nil
		}), json),
		def("json_array_length", types.Int4, unary(func(v []byte) (int64, error) { return jsonArrayLength(jsontext.Trim(v)) }), json),
		def("json_strip_nulls", json, perSite(stripTextNulls), json),
	}
	return slices.Concat(list, extractors(json, extractFromText), jsonbFunctions(), jsonbEditors(), jsonConstructors(), jsonSetFunctions(), jsonPathFunctions())
}

// jsonValue is a value of json or of jsonb, or nil for none.
type jsonValue[V any] interface {
	~[]byte
	Type() jsontext.Type
	Len() int
	Field(key []byte) V
	Element(index int) V
	Follow(path [][]byte) V
	AppendText(dst []byte) []byte
}

// A selector is the way in which the arguments after the first name a part of it.
type selector uint8

const (
	byKey selector = iota
	byIndex
	byPath  // an array of steps
	bySteps // an argument for each
)

func extractors(kind types.Kind, extract func(by selector, asText bool) perSite) []function {
	path := kind.ShortName() + "_extract_path"
	return []function{
		def("->", kind, extract(byKey, false), kind, text),
		def("->>", text, extract(byKey, true), kind, text),
		def("->", kind, extract(byIndex, false), kind, types.Int4),
		def("->>", text, extract(byIndex, true), kind, types.Int4),
		def("#>", kind, extract(byPath, false), kind, text.Array()),
		def("#>>", text, extract(byPath, true), kind, text.Array()),
		def(path, kind, extract(bySteps, false), kind, text).variadic(),
		def(path+"_text", text, extract(bySteps, true), kind, text).variadic(),
	}
}

// textList holds the elements of a text[], of which NULL is nil, and keeps its memory.
type textList [][]byte

func (l *textList) of(packed []byte) [][]byte {
	*l = (*l)[:0]
	for element := range array.Elements(packed) {
		*l = append(*l, element)
	}
	return *l
}

func isNil(text []byte) bool { return text == nil }

// extraction gives a part of the first argument, which open turns into a value.
func extraction[V jsonValue[V]](by selector, asText bool, open func([]byte) (V, error)) kernel {
	var steps textList
	find := func(c *Call, v V, row int) V {
		switch by {
		case byKey:
			return v.Field(c.args[1].TextAt(row))
		case byIndex:
			return v.Element(int(c.args[1].IntAt(row)))
		case byPath:
			if slices.ContainsFunc(steps.of(c.args[1].TextAt(row)), isNil) {
				return nil
			}
		case bySteps:
			steps = steps[:0]
			for _, arg := range c.args[1:] {
				steps = append(steps, arg.TextAt(row))
			}
		}
		return v.Follow(steps)
	}
	return func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			v, err := open(c.args[0].TextAt(row))
			if err != nil {
				return nil, err
			}
			switch v = find(c, v, row); {
			case len(v) == 0 || asText && v.Type() == jsontext.Null:
				return nil, errNull
			case asText:
				return v.AppendText(dst), nil
			}
			return append(dst, v...), nil
		})
	}
}

func extractFromText(by selector, asText bool) perSite {
	return func(*Call) kernel {
		var parser jsontext.Parser
		return extraction(by, asText, func(v []byte) (jsontext.Value, error) { return jsontext.Trim(v), parser.Decodable(v) })
	}
}

func jsonArrayLength[V jsonValue[V]](v V) (int64, error) {
	switch {
	case v.Type().IsScalar():
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "cannot get array length of a scalar")
	case v.Type() == jsontext.Object:
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "cannot get array length of a non-array")
	}
	return int64(v.Len()), nil
}

func stripTextNulls(*Call) kernel {
	var parser jsontext.Parser
	return unaryText(func(dst, v []byte) ([]byte, error) {
		if err := parser.Parse(v, nil); err != nil {
			return nil, err
		}
		return jsontext.Trim(v).AppendWithoutNulls(dst), nil
	})
}
