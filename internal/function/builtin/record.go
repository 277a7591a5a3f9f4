package builtin

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
)

func recordFunctions() []function {
	return []function{
		def(expr.RowName, types.Record, kernel(packRecord)),
		def(expr.RowName, types.Record, kernel(packRecord), AnyKind).variadic().nonStrict(),
		def(expr.FieldName, AnyKind, kernel(subscript), types.Record, types.Int4),
	}
}

func packRecord(c *Call) {
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		start := len(dst)
		for _, arg := range c.args {
			if dst = array.Append(dst, arg.Vector, row&arg.Mask()); len(dst)-start > chargeStep {
				if err := c.reserve(dst[:start], int64(len(dst)-start)); err != nil {
					return nil, err
				}
			}
		}
		return dst, codec.CheckQuoting(c.out.Type, dst[start:])
	})
}

// commonRecord is CommonType for two records. One that has a name wins, and otherwise each field gets a common type.
func commonRecord(context string, a, b types.Type) (types.Type, error) {
	switch {
	case a.IsNamed() || b == types.Record.Type(): // which is a NULL, whose fields are not known
		return a, nil
	case b.IsNamed() || a == types.Record.Type():
		return b, nil
	case len(a.Fields()) != len(b.Fields()):
		return a, sqlerr.Unsupported("%s of records that have different numbers of fields", context)
	}
	fields := slices.Clone(a.Fields())
	for i, other := range b.Fields() {
		var err error
		if fields[i].Type != other.Type {
			if fields[i].Type, err = CommonType(context, []types.Type{fields[i].Type, other.Type}); err != nil {
				return a, err
			}
		}
	}
	return types.RecordOf(fields), nil
}

// comparedRecords gives the type in which two records are compared. Either may be a literal, or have literals for fields.
func comparedRecords(a, b types.Type) (types.Type, error) {
	switch {
	case len(b.Fields()) == 0 && !b.IsNamed():
		return a, nil
	case len(a.Fields()) == 0 && !a.IsNamed():
		return b, nil
	case len(a.Fields()) != len(b.Fields()):
		return a, sqlerr.New(sqlerr.DatatypeMismatch, "cannot compare record types with different numbers of columns")
	}
	fields := slices.Clone(a.Fields())
	for i, other := range b.Fields() {
		var err error
		switch mine := &fields[i].Type; {
		case other.Type.Kind == types.Unknown || *mine == other.Type:
		case mine.Kind == types.Unknown || mine.Is(other.Type):
			*mine = other.Type.Bare()
		case mine.Kind == types.Record && other.Type.Kind == types.Record:
			*mine, err = comparedRecords(*mine, other.Type)
		default:
			err = sqlerr.New(sqlerr.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d", mine.Bare(), other.Type.Bare(), i+1)
		}
		if fields[i].Type = fields[i].Type.Bare(); err != nil {
			return a, err
		}
	}
	return types.RecordOf(fields), nil
}
