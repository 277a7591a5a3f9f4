package over

import (
	"cmp"
	"math"

	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// frameEdge finds one end of a frame: the position of its first row, or the one after its last.
type frameEdge struct {
	unit     graph.FrameUnit
	kind     graph.BoundKind
	past     int          // 1 for the end, which lies after the rows that tie with the bound; 0 for the start
	steps    int64        // rows or groups from the current one, negative if preceding
	distance *rangeOffset // in place of steps, for a RANGE with an offset
}

func newFrameEdge(unit graph.FrameUnit, bound graph.FrameBound, isEnd bool, input graph.Schema, order []graph.SortKey, env *eval.Env) frameEdge {
	e := frameEdge{unit: unit, kind: bound.Kind}
	if isEnd {
		e.past = 1
	}
	switch {
	case bound.Kind != graph.Preceding && bound.Kind != graph.Following:
	case unit == graph.Range:
		key := order[0]
		keyType := input.Columns[key.Column].Type
		e.distance = &rangeOffset{
			key: key, offset: bound.Offset, zone: zoneOf(keyType, env), limit: train.NewVector(keyType),
			down: (bound.Kind == graph.Preceding) != key.Descending, upper: isEnd != key.Descending,
		}
	case bound.Kind == graph.Preceding:
		e.steps = -bound.Offset.Int
	default:
		e.steps = bound.Offset.Int
	}
	return e
}

// find gives the edge for a partition's next row. It searches on from where it was for the row before.
func (e *frameEdge) find(store *rowstore.Store, p *partition, position int64) int64 {
	current := p.at(p.sent)
	switch {
	case e.kind == graph.UnboundedPreceding:
		return 0
	case e.kind == graph.UnboundedFollowing:
		return p.len()
	case e.unit == graph.Rows:
		return min(max(saturating.Add(p.sent+int64(e.past), e.steps), 0), p.len())
	case e.distance == nil || current.null: // only a NULL's peers are within any distance of it
		for group := saturating.Add(current.group+int64(e.past), e.steps); position < p.len() && p.at(position).group < group; {
			position++
		}
	default:
		for e.distance.setLimit(store, current); position < p.len() && e.distance.compare(store, p.at(position)) < e.past; {
			position++
		}
	}
	return position
}

// rangeOffset computes the limit of a RANGE bound: the current row's value plus or minus the offset.
type rangeOffset struct {
	key    graph.SortKey
	offset train.Value
	zone   *datetime.Zone
	down   bool // the offset is subtracted
	upper  bool // the frame's values lie at or below the limit

	limit    *train.Vector // one row; a timestamp where the column is a date
	overflow int           // 1 or -1 if the limit is above or below every finite value
}

// setLimit sets the limit for a row whose value is not NULL.
func (r *rangeOffset) setLimit(store *rowstore.Store, current *partitionRow) {
	var fits bool
	if r.limit.Type.Layout() == types.Ints {
		var value int64
		value, fits = r.fromInt(current.value)
		r.limit.Ints = append(r.limit.Ints[:0], value)
	} else {
		t, row := store.At(current.ref)
		fits = r.fromOther(t.Columns[r.key.Column], row)
	}
	if r.overflow = 0; !fits {
		r.overflow = r.sign()
	}
}

func (r *rangeOffset) sign() int {
	if r.down {
		return -1
	}
	return 1
}

// fromInt gives the limit for an integer, a date or a timestamp. One that does not fit saturates.
func (r *rangeOffset) fromInt(value int64) (limit int64, fits bool) {
	if r.limit.Type.IsInteger() {
		offset := int64(r.sign()) * r.offset.Int
		limit = saturating.Add(value, offset)
		return limit, limit == value+offset
	}
	move := datetime.Add
	if r.down {
		move = datetime.Sub
	}
	limit, err := move(r.comparable(value), r.offset.Interval, r.zone)
	if err != nil {
		return int64(r.sign()) * (math.MaxInt64 - 1), true // just short of the infinities
	}
	return limit, true
}

func (r *rangeOffset) comparable(value int64) int64 {
	if r.limit.Type.Kind == types.Date {
		return datetime.ComparableDate(value, nil)
	}
	return value
}

// fromOther sets the limit for a float, a numeric or an interval. Infinity minus infinity, which is NaN, becomes
// the limit that excludes no row.
func (r *rangeOffset) fromOther(column *train.Vector, row int) (fits bool) {
	limit, widest := r.limit, -1
	if r.upper {
		widest = 1
	}
	switch limit.Type.Layout() {
	case types.Floats:
		value := column.Floats[row] + float64(r.sign())*r.offset.Float
		if math.IsNaN(value) && !math.IsNaN(column.Floats[row]) {
			value = math.Inf(widest)
		}
		limit.Floats = append(limit.Floats[:0], value)
		return true
	case types.Decimals:
		move := decimal.Decimal.Add
		if r.down {
			move = decimal.Decimal.Sub
		}
		value, err := move(column.Decimals[row], r.offset.Decimal)
		if value.IsNaN() && !column.Decimals[row].IsNaN() {
			value = decimal.Inf(widest)
		}
		limit.Decimals = append(limit.Decimals[:0], value)
		return err == nil
	default:
		move := datetime.Interval.Add
		if r.down {
			move = datetime.Interval.Sub
		}
		value, err := move(column.Intervals[row], r.offset.Interval)
		limit.Intervals = append(limit.Intervals[:0], value)
		return err == nil
	}
}

// compare gives -1, 0 or 1 for a row that sorts before the limit, ties with it or sorts after it.
func (r *rangeOffset) compare(store *rowstore.Store, row *partitionRow) (order int) {
	switch {
	case row.null && r.key.NullsFirst:
		return -1
	case row.null:
		return 1
	case r.overflow != 0:
		order = -r.overflow
	case len(r.limit.Ints) > 0:
		order = cmp.Compare(r.comparable(row.value), r.limit.Ints[0])
	default:
		t, i := store.At(row.ref)
		order = keys.CompareValues(t.Columns[r.key.Column], i, r.limit, 0)
	}
	if r.key.Descending {
		return -order
	}
	return order
}

// longest is an upper bound on the offset as a length of time, whatever the month or the changes of the zone's
// offset.
func (r *rangeOffset) longest() int64 {
	if r.limit.Type.IsInteger() {
		return r.offset.Int
	}
	offset := r.offset.Interval
	days := 31*int64(max(offset.Months, 0)) + int64(max(offset.Days, 0))
	if days > 0 && r.zone != nil {
		days++
	}
	if days > unbounded/datetime.Day {
		return unbounded
	}
	return saturating.Add(days*datetime.Day, max(offset.Micros, 0))
}

// zoneOf is the time zone in which intervals are added to values of a type, or nil if the type has none.
func zoneOf(t types.Type, env *eval.Env) *datetime.Zone {
	if t.Kind == types.Timestamptz {
		return env.Zone
	}
	return nil
}
