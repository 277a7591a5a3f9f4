package generator

import (
	"encoding/binary"
	"math"

	"aurora-sql/catalog"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/value/datetime"
)

// random gives numbers that depend only on a seed, a call site in the query and a row's number, so it has no state to
// store. It is SplitMix64, entered at the row's number.
type random uint64

// gapSite is the call site of the generator of arrival times. The others are numbered from 0.
const gapSite = -1

func newRandom(seed int64, site int) random {
	return random(random(random(0).bits(seed)).bits(int64(site)))
}

func (d random) bits(n int64) uint64 {
	z := uint64(d) + uint64(n)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// other returns a generator that is independent of this one.
func (d random) other() random { return random(d.bits(0)) }

func (d random) uniform(n int64) float64 { return float64(d.bits(n)>>11) / (1 << 53) }

// symmetric is uniform from -1 up to 1.
func (d random) symmetric(n int64) float64 { return 2*d.uniform(n) - 1 }

func (d random) exponential(n int64) float64 { return 0 - math.Log(1-d.uniform(n)) }

// normal is the Box-Muller transform.
func (d random) normal(n int64) float64 {
	return math.Sqrt(2*d.exponential(n)) * math.Cos(2*math.Pi*d.other().uniform(n))
}

func (d random) uuid(n int64) (id [16]byte) {
	binary.BigEndian.PutUint64(id[:], d.bits(n))
	binary.BigEndian.PutUint64(id[8:], d.other().bits(n))
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // version 4, variant 1
	return id
}

// gaps gives the times between a generator's rows.
type gaps struct {
	arrivals catalog.Arrivals
	random   random
	unit     float64 // in microseconds
	spread   float64 // in units
}

// newGaps allows for the negative gaps that are cut off at zero, so that the rate is right at any variance.
func newGaps(options catalog.Generator) gaps {
	g := gaps{arrivals: options.Arrivals, random: newRandom(options.Seed, gapSite), unit: float64(datetime.Second) / options.Rate}
	switch options.Arrivals {
	case catalog.Normal:
		g.spread = math.Sqrt(options.Variance)
		z := 1 / g.spread
		g.unit /= math.Erfc(-z/math.Sqrt2)/2 + g.spread*math.Exp(-z*z/2)/math.Sqrt(2*math.Pi)
	case catalog.Uniform:
		if g.spread = math.Sqrt(3 * options.Variance); g.spread > 1 {
			g.unit /= (1 + g.spread) * (1 + g.spread) / (4 * g.spread)
		}
	}
	return g
}

// after is the progress once the next row has arrived.
func (g gaps) after(at job.Totals) job.Totals {
	at.Done++
	gap := 1.0
	switch g.arrivals {
	case catalog.Poisson:
		gap = g.random.exponential(at.Done)
	case catalog.Normal:
		gap = max(1+g.spread*g.random.normal(at.Done), 0)
	case catalog.Uniform:
		gap = max(1+g.spread*g.random.symmetric(at.Done), 0)
	}
	exact := at.Fraction + gap*g.unit
	whole := math.Floor(exact + 0.5)
	at.Time, at.Fraction = at.Time+int64(whole), exact-whole
	return at
}
