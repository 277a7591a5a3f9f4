package syntax

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// unsupportedTypes exist in PostgreSQL. They are refused as unsupported, where a misspelling "does not exist".
var unsupportedTypes = strings.Fields(`void bit varbit anyenum box circle line lseg macaddr macaddr8
	money path point polygon timetz
	tsquery tsvector xml int4range int8range numrange daterange tsrange tstzrange regconfig regoper
	int4multirange int8multirange nummultirange datemultirange tsmultirange tstzmultirange
	pg_lsn pg_snapshot txid_snapshot xid8 cid regdictionary regcollation refcursor`)

const (
	maxVarcharLength = 10485760
	maxNumericDigits = 1000
	// MaxSecondPrecision is the most digits that a time has after the point.
	MaxSecondPrecision = 6
	// An interval's modifier is a mask of its fields, and then a precision.
	allIntervalFields     = 0x7FFF
	fullIntervalPrecision = 0xFFFF
)

// Type resolves the name of a type.
func Type(name *pg.TypeName) (types.Type, error) {
	t, err := namedType(name)
	if err != nil {
		return t, err.At(name.Location)
	}
	if len(name.ArrayBounds) > 0 { // which, as in PostgreSQL, constrain nothing
		if t.Array().OID() == 0 {
			return t, sqlerr.New(sqlerr.UndefinedObject, "could not find array type for data type %s", t).At(name.Location)
		}
		return t.Array(), nil
	}
	return t, nil
}

func namedType(name *pg.TypeName) (types.Type, *sqlerr.Error) {
	words := Words(name.Names)
	last := words[len(words)-1]
	kind, known := types.ByName(last)
	switch {
	case name.Setof || name.PctType:
		return types.Type{}, sqlerr.Unsupported("SETOF or %%TYPE")
	case slices.Contains(unsupportedTypes, last) && (len(words) == 1 || words[0] == catalog.SystemSchema):
		return types.Type{}, sqlerr.Unsupported("type %s", last)
	case !known || kind == types.Unknown || len(words) > 2 || len(words) == 2 && words[0] != "pg_catalog":
		return types.Type{}, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`, strings.Join(words, "."))
	case len(name.Typmods) == 0:
		return kind.Type(), nil
	}
	var mods []int
	for _, node := range name.Typmods {
		number := node.GetAConst().GetIval()
		if number == nil {
			return types.Type{}, sqlerr.New(sqlerr.SyntaxError, "type modifiers must be simple constants or identifiers")
		}
		mods = append(mods, int(number.Ival))
	}
	return modified(kind, mods)
}

func modified(kind types.Kind, mods []int) (types.Type, *sqlerr.Error) {
	invalid := func(format string, args ...any) (types.Type, *sqlerr.Error) {
		return types.Type{}, sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
	}
	isText, isTime := kind == types.Varchar || kind == types.Bpchar, kind.IsTimestamp() || kind == types.Time
	switch {
	case isText && len(mods) == 1:
		if mods[0] < 1 || mods[0] > maxVarcharLength {
			return invalid("length for type %s must be between 1 and %d", kind, maxVarcharLength)
		}
		return kind.WithLength(mods[0]), nil
	case kind == types.Numeric && len(mods) <= 2:
		precision, scale := mods[0], append(mods, 0)[1]
		if precision < 1 || precision > maxNumericDigits {
			return invalid("NUMERIC precision %d must be between 1 and %d", precision, maxNumericDigits)
		}
		if scale < -maxNumericDigits || scale > maxNumericDigits {
			return invalid("NUMERIC scale %d must be between %d and %d", scale, -maxNumericDigits, maxNumericDigits)
		}
		return types.NumericOf(precision, scale), nil
	case isTime && len(mods) == 1 && mods[0] >= 0:
		return kind.WithMod(int32(min(mods[0], MaxSecondPrecision))), nil
	case kind == types.Interval && len(mods) == 1 && mods[0]&^allIntervalFields == 0:
		return kind.WithMod(int32(mods[0]<<16 | fullIntervalPrecision)), nil
	case kind == types.Interval && len(mods) == 2 && mods[0]&^allIntervalFields == 0 && mods[1] >= 0:
		return kind.WithMod(int32(mods[0]<<16 | min(mods[1], MaxSecondPrecision))), nil
	case isText || kind == types.Numeric || isTime || kind == types.Interval:
		return invalid("invalid type modifier")
	}
	return types.Type{}, sqlerr.New(sqlerr.SyntaxError, `type modifier is not allowed for type "%s"`, kind.ShortName())
}
