package aggregate

import (
	"math"

	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// The conversions to float64 in this file keep the compiler from fusing a product into a sum,
// which would make results depend on the processor.

func isInf(x float64) bool { return math.Abs(x) > math.MaxFloat64 }

// appendFloat appends a result, which is NULL unless it is defined.
func appendFloat(out *train.Vector, value float64, defined, overflowed bool) error {
	switch {
	case overflowed:
		return errFloatOverflow
	case defined:
		out.Floats = append(out.Floats, value)
	default:
		out.AppendNull()
	}
	return nil
}

// floatSum is sum of floats, in the precision of their own type.
type floatSum struct {
	states[floatState]
	column int
	single bool
}

type floatState struct {
	sum              float64
	seen, overflowed bool
}

func (s *floatState) add(x float64, single bool) {
	if !s.seen {
		s.sum, s.seen = x, true
		return
	}
	sum := s.sum + x
	if single {
		sum = float64(float32(sum))
	}
	if isInf(sum) && !isInf(s.sum) && !isInf(x) {
		s.overflowed = true
	}
	s.sum = sum
}

func (f *floatSum) add(b *batch) {
	values := b.columns[f.column].Floats
	for i, row := range b.rows {
		f.of[b.slots[i]].add(values[row], f.single)
	}
}

func (f *floatSum) merge(into, from int32) {
	if s, other := &f.of[into], f.of[from]; other.seen {
		s.add(other.sum, f.single)
		s.overflowed = s.overflowed || other.overflowed
	}
}

func (f *floatSum) result(slot int32, out *train.Vector) error {
	s := f.of[slot]
	return appendFloat(out, s.sum, s.seen, s.overflowed)
}

func (f *floatSum) archive(a *state.Archive, slots *state.IDs) {
	state.By(a, slots, &f.of, func(s *floatState) {
		state.Float(a, &s.sum)
		state.Bool(a, &s.seen, &s.overflowed)
	})
}

// moments is the sum of some floats and that of their squared distances from the mean, which the
// method of Youngs and Cramer keeps up without losing digits to cancellation.
type moments struct {
	n, sum, squares float64
	overflowed      bool
}

// count adds a value to n and sum, but not to squares. It returns n times the value's distance from the mean.
func (m *moments) count(x float64) (distance float64) {
	sum := m.sum + x
	if x-x != 0 {
		m.squares = math.NaN()
	} else if isInf(sum) && !isInf(m.sum) {
		m.overflowed = true
	}
	m.n, m.sum = m.n+1, sum
	return float64(x*m.n) - sum
}

func (m *moments) addSquares(squares float64) {
	m.squares += squares
	m.overflowed = m.overflowed || isInf(m.squares)
}

// merge takes in other values, and returns the distance between the two means. Neither side is empty.
func (m *moments) merge(other moments) (distance float64) {
	distance = m.sum/m.n - other.sum/other.n
	n, sum := m.n+other.n, m.sum+other.sum
	m.overflowed = m.overflowed || other.overflowed || isInf(sum) && !isInf(m.sum) && !isInf(other.sum)
	m.squares += other.squares
	m.addSquares(m.n * other.n * distance * distance / n)
	m.n, m.sum = n, sum
	return distance
}

func (m *moments) archive(a *state.Archive) {
	state.Float(a, &m.n, &m.sum, &m.squares)
	state.Bool(a, &m.overflowed)
}

// floatMoments is avg and the variance family over floats.
type floatMoments struct {
	states[moments]
	column int
	finish func(moments) (value float64, defined bool)
}

func (m moments) mean() (float64, bool) { return m.sum / m.n, m.n > 0 }

func (s varianceKind) finish(m moments) (float64, bool) {
	freedom := s.freedom(int64(m.n))
	variance := m.squares / float64(freedom)
	if s.root {
		return math.Sqrt(variance), freedom > 0
	}
	return variance, freedom > 0
}

func (f *floatMoments) add(b *batch) {
	values := b.columns[f.column].Floats
	for i, row := range b.rows {
		m := &f.of[b.slots[i]]
		if distance := m.count(values[row]); m.n > 1 {
			m.addSquares(distance * distance / (m.n * (m.n - 1)))
		}
	}
}

func (f *floatMoments) merge(into, from int32) {
	if m, other := &f.of[into], f.of[from]; m.n == 0 {
		*m = other
	} else if other.n > 0 {
		m.merge(other)
	}
}

func (f *floatMoments) result(slot int32, out *train.Vector) error {
	value, defined := f.finish(f.of[slot])
	return appendFloat(out, value, defined, f.of[slot].overflowed)
}

func (f *floatMoments) archive(a *state.Archive, slots *state.IDs) {
	state.By(a, slots, &f.of, func(s *moments) { s.archive(a) })
}

// regression is the functions of pairs (y, x).
type regression struct {
	states[pairs]
	y, x   int
	finish func(pairs) (value float64, defined bool)
}

type pairs struct {
	x, y     moments
	products float64 // of the distances from the two means
}

var regressions = map[string]func(pairs) (float64, bool){
	"regr_avgx":  func(p pairs) (float64, bool) { return p.x.mean() },
	"regr_avgy":  func(p pairs) (float64, bool) { return p.y.mean() },
	"regr_sxx":   func(p pairs) (float64, bool) { return p.x.squares, p.x.n > 0 },
	"regr_syy":   func(p pairs) (float64, bool) { return p.y.squares, p.x.n > 0 },
	"regr_sxy":   func(p pairs) (float64, bool) { return p.products, p.x.n > 0 },
	"covar_pop":  func(p pairs) (float64, bool) { return p.products / p.x.n, p.x.n > 0 },
	"covar_samp": func(p pairs) (float64, bool) { return p.products / (p.x.n - 1), p.x.n > 1 },
	"regr_slope": func(p pairs) (float64, bool) { return p.products / p.x.squares, p.x.squares != 0 },
	"regr_intercept": func(p pairs) (float64, bool) {
		return (p.y.sum - p.x.sum*p.products/p.x.squares) / p.x.n, p.x.squares != 0
	},
	"corr": func(p pairs) (float64, bool) {
		return p.products / math.Sqrt(p.x.squares*p.y.squares), p.x.squares != 0 && p.y.squares != 0
	},
	"regr_r2": func(p pairs) (float64, bool) {
		if p.y.squares == 0 {
			return 1, p.x.squares != 0
		}
		return p.products * p.products / (p.x.squares * p.y.squares), p.x.squares != 0
	},
}

func (r *regression) add(b *batch) {
	xs, ys := b.columns[r.x].Floats, b.columns[r.y].Floats
	for i, row := range b.rows {
		p := &r.of[b.slots[i]]
		dx, dy := p.x.count(xs[row]), p.y.count(ys[row])
		scale := 0.0
		if p.x.n > 1 {
			scale = 1 / (p.x.n * (p.x.n - 1))
		}
		p.x.addSquares(float64(dx * dx * scale))
		p.y.addSquares(float64(dy * dy * scale))
		p.products += float64(dx * dy * scale)
	}
}

func (r *regression) merge(into, from int32) {
	if p, other := &r.of[into], r.of[from]; p.x.n == 0 {
		*p = other
	} else if other.x.n > 0 {
		weight := p.x.n * other.x.n
		dx, dy := p.x.merge(other.x), p.y.merge(other.y)
		p.products += other.products + weight*dx*dy/p.x.n
	}
}

func (r *regression) result(slot int32, out *train.Vector) error {
	p := r.of[slot]
	if math.IsNaN(p.x.squares + p.y.squares) {
		p.products = math.NaN()
	}
	value, defined := r.finish(p)
	return appendFloat(out, value, defined, p.x.overflowed || p.y.overflowed)
}

func (r *regression) archive(a *state.Archive, slots *state.IDs) {
	state.By(a, slots, &r.of, func(s *pairs) {
		s.x.archive(a)
		s.y.archive(a)
		state.Float(a, &s.products)
	})
}
