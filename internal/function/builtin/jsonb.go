package builtin

import (
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/types"
)

// jsonbFunctions lists those that look into jsonb.
func jsonbFunctions() []function {
	const packed = types.JSONB
	contains := func(whole, part []byte) (int64, error) { return truth(jsonb.Value(whole).Contains(part)), nil }
	has := func(v, key []byte) (int64, error) { return truth(jsonb.Value(v).Has(key)), nil }
	list := []function{
		def("jsonb_typeof", text, unaryText(func(dst, v []byte) ([]byte, error) {
			return append(dst, jsonb.Value(v).Type().String()...), nil
		}), packed),
		def("jsonb_array_length", types.Int4, unary(func(v []byte) (int64, error) { return jsonArrayLength(jsonb.Value(v)) }), packed),
		def("jsonb_pretty", text, perSite(prettyJSONB), packed),
		def("<@", types.Bool, commuted(contains), packed, packed),
		def("jsonb_contained", types.Bool, commuted(contains), packed, packed),
	}
	// Each operator also has a function name, for the drivers that read ? as a parameter.
	for _, test := range []struct {
		operator, name string
		kernel         kernel
		operand        types.Kind
	}{
		{"@>", "jsonb_contains", binary(contains), packed},
		{"?", "jsonb_exists", binary(has), text},
		{"?|", "jsonb_exists_any", hasKeys(true), text.Array()},
		{"?&", "jsonb_exists_all", hasKeys(false), text.Array()},
	} {
		list = append(list,
			def(test.operator, types.Bool, test.kernel, packed, test.operand),
			def(test.name, types.Bool, test.kernel, packed, test.operand),
		)
	}
	return slices.Concat(list, extractors(packed, extractFromPacked), jsonCasts())
}

func extractFromPacked(by selector, asText bool) perSite {
	return func(*Call) kernel {
		return extraction(by, asText, func(v []byte) (jsonb.Value, error) { return v, nil })
	}
}

// hasKeys gives the decisive answer as soon as one key does.
func hasKeys(decisive bool) kernel {
	return binary(func(v, names []byte) (int64, error) {
		for name := range array.Elements(names) {
			if name != nil && jsonb.Value(v).Has(name) == decisive {
				return truth(decisive), nil
			}
		}
		return truth(!decisive), nil
	})
}

func jsonCasts() []function {
	list := []function{
		cast(types.JSON, types.JSONB, Assignment, perSite(castFromText)),
		cast(types.JSONB, types.JSON, Assignment, perSite(castToText)),
		cast(types.JSONB, types.Bool, Explicit, unary(func(v []byte) (int64, error) {
			if t := jsonb.Value(v).Type(); t != jsontext.Boolean {
				return 0, cannotCastJSONB(t, types.Bool)
			}
			return truth(jsonb.Value(v).Bool()), nil
		})),
		castJSONBNumber(types.Numeric, func(d number) (number, error) { return d, nil }),
		castJSONBNumber(types.Float4, number.Float32),
		castJSONBNumber(types.Float8, number.Float64),
	}
	for _, kind := range integerKinds {
		w := widthOf(kind)
		list = append(list, castJSONBNumber(kind, func(d number) (int64, error) {
			n, fits := d.Int64()
			return w.fitIf(fits, n)
		}))
	}
	return list
}

func castJSONBNumber[R Fixed](to types.Kind, convert func(number) (R, error)) function {
	return cast(types.JSONB, to, Explicit, unary(func(v []byte) (none R, _ error) {
		if t := jsonb.Value(v).Type(); t != jsontext.Number {
			return none, cannotCastJSONB(t, to)
		}
		d, err := decimal.Parse(jsonb.Value(v).Scalar())
		if err != nil {
			return none, err
		}
		return convert(d)
	}))
}

func cannotCastJSONB(from jsontext.Type, to types.Kind) error {
	name := from.String()
	if from == jsontext.Number {
		name = "numeric"
	}
	return sqlerr.New(sqlerr.InvalidParameterValue, "cannot cast jsonb %s to type %s", name, to)
}

func prettyJSONB(c *Call) kernel {
	return unaryText(func(dst, v []byte) ([]byte, error) {
		if err := c.reserve(dst, int64(len(v))+jsonb.Value(v).Indentation()); err != nil {
			return nil, err
		}
		return jsonb.Value(v).AppendPretty(dst), nil
	})
}
