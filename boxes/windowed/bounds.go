package windowed

import (
	"math"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/window"
)

func hopping(w graph.Windows) (window.Hopping, error) {
	if w.Size <= 0 || w.Advance <= 0 {
		return window.Hopping{}, sqlerr.New(sqlerr.InvalidParameterValue, "the size and advance of a window must be positive")
	}
	return window.Of(w), nil
}

var errBoundOutOfRange = sqlerr.New(sqlerr.NumericValueOutOfRange, "window bound out of range").
	WithHint("Make the time column a bigint.")

// checkBounds fails if the bounds of a window are not values of the time column's type.
func checkBounds(kind types.Kind, start, end int64) error {
	switch {
	case kind == types.Int2 && (start < math.MinInt16 || end > math.MaxInt16),
		kind == types.Int4 && (start < math.MinInt32 || end > math.MaxInt32):
		return errBoundOutOfRange
	case !kind.IsTimestamp():
		return nil
	}
	if err := datetime.CheckTimestamp(start); err != nil {
		return err
	}
	return datetime.CheckTimestamp(end)
}
