package translate

import (
	"math"
	"slices"
	"strconv"

	"aurora-sql/catalog"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// LiteralRows parses the constants of an INSERT straight into a train that has the target's columns.
// It calls appendDefaults for each column that the statement leaves out and that has a default.
//
// It gives nil if a value needs a cast, if appendDefaults reports false, or if the statement has an
// error. The caller then takes the statement to Insert, so the two cannot disagree.
func LiteralRows(insert *sqlfront.LiteralInsert, target *catalog.Relation, params []train.Value, zone *datetime.Zone,
	appendDefaults func(to *train.Vector, column catalog.Column, rows int) bool,
) *train.Train {
	columns, err := appendTargetColumns(make([]int, 0, 64), target, insert.Columns)
	if err != nil || checkRowWidth(insert.Width, len(columns), insert.Columns != nil) != nil {
		return nil
	}
	rows := train.New(target.Types())
	rows.Len = len(insert.Values) / insert.Width
	var text []byte
	for i, column := range target.Columns {
		switch place := slices.Index(columns[:insert.Width], i); {
		case place >= 0 && (column.IsGenerated() || column.IsIdentityAlways()):
			return nil
		case place >= 0:
			parse := codec.ValidTextParser(column.Type, zone)
			for ; place < len(insert.Values); place += insert.Width {
				literal := insert.Values[place]
				if text = append(text[:0], literal.Text...); !appendLiteral(rows.Columns[i], literal.Kind, text, parse, params) {
					return nil
				}
			}
		case !column.HasDefault():
			for range rows.Len {
				rows.Columns[i].AppendNull()
			}
		}
	}
	for i, column := range target.Columns { // last, since a default may draw from a sequence
		if column.HasDefault() && !slices.Contains(columns[:insert.Width], i) && !appendDefaults(rows.Columns[i], column, rows.Len) {
			return nil
		}
	}
	return rows
}

// appendLiteral appends a literal to a column, and reports false if that needs a cast or fails.
func appendLiteral(column *train.Vector, form sqlfront.LiteralKind, text []byte, parse codec.Parser, params []train.Value) bool {
	var kind types.Kind
	switch form {
	case sqlfront.NullLiteral:
		column.AppendNull()
		return true
	case sqlfront.ParameterLiteral:
		number, err := strconv.Atoi(string(text))
		if err != nil || number < 1 || number > len(params) || !assignsByCopy(params[number-1].Type, column.Type) {
			return false
		}
		column.AppendValue(params[number-1])
		return true
	case sqlfront.StringLiteral:
		kind = types.Unknown
	case sqlfront.BooleanLiteral:
		kind = types.Bool
	case sqlfront.IntegerLiteral, sqlfront.DecimalLiteral:
		kind = types.Numeric
	default:
		return false
	}
	if !assignsByParsing(kind, column.Type.Kind) || parse(column, text) != nil {
		return false
	}
	// The cast of -0 goes by way of numeric, which has no negative zero.
	last := len(column.Floats) - 1
	return last < 0 || column.Floats[last] != 0 || !math.Signbit(column.Floats[last])
}
