package builtin

import (
	"bytes"
	"math"
	"strconv"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
)

var referenceKinds = []types.Kind{
	types.RegClass, types.RegType, types.RegProc, types.RegProcedure, types.RegOperator, types.RegNamespace, types.RegRole,
}

// oidFunctions has the casts and functions of the types that the system catalogs are made of.
func oidFunctions() []function {
	same := unaryText(func(dst, value []byte) ([]byte, error) { return append(dst, value...), nil })
	list := []function{
		cast(types.OID, types.Int8, Assignment, total(identity[int64])),
		cast(types.OID, types.Int4, Assignment, total(func(n int64) int64 { return int64(int32(n)) })),
		cast(types.Char, text, Implicit, perSite(castToText)),
		cast(types.NodeTree, text, Implicit, perSite(castToText)),
		cast(types.Char, types.Int4, Explicit, total(charCode)),
		cast(types.Int4, types.Char, Explicit, unaryText(charOfCode)),
		cast(types.RegProc, types.RegProcedure, Implicit, kernel(renameReference)).inSession(),
		cast(types.RegProcedure, types.RegProc, Implicit, kernel(renameReference)).inSession(),
		def("pg_typeof", types.RegType, perSite(typeOf), AnyKind).nonStrict(),
	}
	for _, from := range []types.Kind{text, types.Varchar} {
		list = append(list, cast(from, types.Name, Implicit, perSite(castFromText)), cast(from, types.Char, Assignment, perSite(castFromText)))
	}
	list = append(list, cast(types.Bpchar, types.Name, Implicit, unaryText(func(dst, s []byte) ([]byte, error) {
		return append(dst, bytes.TrimRight(codec.ClipName(s), " ")...), nil
	})))
	for _, from := range integerKinds {
		list = append(list, cast(from, types.OID, Implicit, unary(func(n int64) (int64, error) { return integerOID(from, n) })))
	}
	for _, vector := range []types.Kind{types.Int2Vector, types.OIDVector} {
		list = append(list,
			cast(vector, vector.AsArray(), Implicit, unaryText(refuseVector)),
			def(expr.VectorElementsName, vector.AsArray(), same, vector),
			def("array_lower", types.Int4, vectorBound(func([]byte) int64 { return 0 }), vector, types.Int4),
			def("array_upper", types.Int4, vectorBound(func(packed []byte) int64 { return array.Len(packed) - 1 }), vector, types.Int4),
		)
	}
	for _, kind := range referenceKinds {
		list = append(list, referenceFunctions(kind)...)
	}
	return list
}

func referenceFunctions(kind types.Kind) []function {
	number := func(value []byte) int64 { return int64(codec.ReferenceOID(value)) }
	list := []function{
		cast(kind, types.OID, Implicit, total(number)),
		cast(kind, types.Int8, Assignment, total(number)),
		cast(kind, types.Int4, Assignment, total(func(value []byte) int64 { return int64(int32(number(value))) })),
		def("to_"+kind.ShortName(), kind, kernel(findOrNull), text).inSession(),
	}
	for _, from := range []types.Kind{types.OID, types.Int2, types.Int4, types.Int8} {
		list = append(list, cast(from, kind, Implicit, kernel(nameOID)).inSession())
	}
	context := Explicit
	if kind == types.RegClass {
		context = Implicit
	}
	for _, from := range []types.Kind{text, types.Varchar} {
		list = append(list, cast(from, kind, context, kernel(findName)).inSession())
	}
	return append(list, cast(types.Name, kind, Explicit, kernel(findName)).inSession())
}

func integerOID(from types.Kind, n int64) (int64, error) {
	if from == types.Int8 && (n < 0 || n > math.MaxUint32) {
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, "OID out of range")
	}
	return int64(uint32(n)), nil
}

func charCode(c []byte) int64 {
	if len(c) == 0 {
		return 0
	}
	return int64(int8(c[0]))
}

func charOfCode(dst []byte, code int64) ([]byte, error) {
	switch {
	case code < math.MinInt8 || code > math.MaxInt8:
		return nil, sqlerr.New(sqlerr.NumericValueOutOfRange, `"char" out of range`)
	case code == 0:
		return dst, nil
	}
	return append(dst, byte(code)), nil
}

func refuseVector(_, _ []byte) ([]byte, error) {
	return nil, sqlerr.Unsupported("this use of an int2vector or an oidvector as an array").
		WithHint("ARRAY(SELECT unnest(v)) gives one that counts from 1.")
}

func vectorBound(bound func(packed []byte) int64) kernel {
	return binary(func(packed []byte, dimension int64) (int64, error) {
		if dimension != 1 {
			return 0, errNull
		}
		return bound(packed), nil
	})
}

func typeOf(c *Call) kernel {
	t := c.args[0].Type.Bare()
	value := codec.AppendReference(nil, t.OID(), t.String())
	if t.IsNamed() && c.env.Session != nil { // whose search path says whether to show the schema
		value = appendReference(nil, c.env.Session.Catalog(), types.RegType, t.OID())
	}
	return func(c *Call) {
		eachText(c, func(dst []byte, _ int) ([]byte, error) { return append(dst, value...), nil })
	}
}

// appendReference appends a value of a type such as regclass. An unknown OID is shown as a number, and 0 as a dash.
func appendReference(dst []byte, catalog Catalog, kind types.Kind, oid uint32) []byte {
	name, ok := catalog.Name(kind, oid)
	if oid == 0 {
		name = "-"
	} else if !ok {
		name = strconv.FormatUint(uint64(oid), 10)
	}
	return codec.AppendReference(dst, oid, name)
}

func nameOID(c *Call) {
	catalog := c.env.Session.Catalog()
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		oid, err := integerOID(c.args[0].Type.Kind, c.args[0].IntAt(row))
		return appendReference(dst, catalog, c.out.Type.Kind, uint32(oid)), err
	})
}

func renameReference(c *Call) {
	catalog := c.env.Session.Catalog()
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		return appendReference(dst, catalog, c.out.Type.Kind, codec.ReferenceOID(c.args[0].TextAt(row))), nil
	})
}

// findName reads the text format, which is a name, a number or a dash.
func findName(c *Call) {
	catalog, kind := c.env.Session.Catalog(), c.out.Type.Kind
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		switch name := c.args[0].TextAt(row); {
		case string(name) == "-":
			return appendReference(dst, catalog, kind, 0), nil
		case len(name) > 0 && len(bytes.Trim(name, "0123456789")) == 0:
			oid, err := codec.ParseOID(types.OID, name)
			return appendReference(dst, catalog, kind, uint32(oid)), err
		default:
			oid, err := catalog.Find(kind, string(name))
			return appendReference(dst, catalog, kind, oid), err
		}
	})
}

// findOrNull is to_regclass and its like. It gives NULL for a well-formed name that matches no object, or several.
func findOrNull(c *Call) {
	catalog, kind := c.env.Session.Catalog(), c.out.Type.Kind
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		oid, err := catalog.Find(kind, string(c.args[0].TextAt(row)))
		if err == nil {
			return appendReference(dst, catalog, kind, oid), nil
		}
		switch sqlerr.From(err).Code {
		case sqlerr.UndefinedTable, sqlerr.UndefinedObject, sqlerr.UndefinedFunction, sqlerr.AmbiguousFunction, sqlerr.InvalidSchemaName:
			return nil, errNull
		}
		return nil, err
	})
}
