package codec

import (
	"math"
	"strconv"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Style has a session's choices of how values are written as text. Its zero value is PostgreSQL's default.
// It is stored with a persistent query.
type Style struct {
	EscapesBytea bool                   `json:"escapes_bytea,omitzero"`
	Intervals    datetime.IntervalStyle `json:"intervals,omitzero"`
	// RoundsFloats writes floats with the digits that their type is sure to keep, plus ExtraDigits, which is at most 0.
	RoundsFloats bool `json:"rounds_floats,omitzero"`
	ExtraDigits  int  `json:"extra_digits,omitzero"`
}

// Affects reports whether a type is written otherwise than by default.
func (s Style) Affects(t types.Type) bool {
	return t.Contains(func(part types.Type) bool { return s.formatter(part.Kind) != nil })
}

// TextFormatter is the function of that name, in this style.
func (s Style) TextFormatter(t types.Type, zone *datetime.Zone) Formatter {
	switch {
	case !s.Affects(t):
		return TextFormatter(t, zone)
	case t.IsArray():
		return arrayTextFormatter(t, s.TextFormatter(t.Element(), zone))
	case t.Kind == types.Record:
		return recordTextFormatter(t, func(field types.Type) Formatter { return s.TextFormatter(field, zone) })
	}
	return s.formatter(t.Kind)
}

// formatter returns the style's formatter for a kind, or nil if the default applies.
func (s Style) formatter(kind types.Kind) Formatter {
	switch {
	case kind == types.Bytea && s.EscapesBytea:
		return appendEscapedBytea
	case kind == types.Interval && s.Intervals != datetime.PostgresIntervals:
		return func(dst []byte, v *train.Vector, row int) []byte { return s.Intervals.Append(dst, v.Intervals[row]) }
	case kind.Layout() == types.Floats && s.RoundsFloats:
		format := floatFormatOf(kind)
		return func(dst []byte, v *train.Vector, row int) []byte {
			if math.IsInf(v.Floats[row], 0) {
				return format.append(dst, v.Floats[row])
			}
			return strconv.AppendFloat(dst, v.Floats[row], 'g', max(format.sureDigits+s.ExtraDigits, 1), 64)
		}
	}
	return nil
}

func appendEscapedBytea(dst []byte, v *train.Vector, row int) []byte {
	for _, b := range v.Text(row) {
		switch {
		case b < ' ' || b > '~':
			dst = append(dst, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		case b == '\\':
			dst = append(dst, `\\`...)
		default:
			dst = append(dst, b)
		}
	}
	return dst
}
