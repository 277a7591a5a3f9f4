package explain

import (
	"strconv"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Modifiers describes each box of a graph in one line of near-SQL, which Aurora calls its modifier. Times are shown in
// the given zone.
func Modifiers(g *graph.Graph, zone *datetime.Zone) []string { return g.Describe(notation{zone}) }

// notation implements graph.Notation.
type notation struct{ zone *datetime.Zone }

func (notation) Identifier(name string) string { return sqlfront.QuoteIdentifier(name) }

func (notation) Length(kind types.Kind, length int64) string { return Length(kind, length) }

func (notation) Period(months int32, micros int64) string {
	if months == 0 {
		return Length(types.Timestamptz, micros)
	}
	return Retention(retention.Period{Months: months, Micros: micros})
}

func (n notation) Constant(value train.Value) string {
	text := codec.Format(value, n.zone)
	switch kind := value.Type.Kind; {
	case value.Null:
		return "NULL"
	case kind == types.Bool:
		return strconv.FormatBool(value.Int != 0)
	case kind.IsInteger() || kind == types.Numeric || kind.Layout() == types.Floats:
		return text
	case kind == types.Interval:
		return interval(value.Interval)
	}
	return sqlfront.QuoteLiteral(text)
}
