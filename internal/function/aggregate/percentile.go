package aggregate

import (
	"math"

	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// ranking is the values of one slot, in the order of WITHIN GROUP.
type ranking interface {
	size() int64
	// appendAt appends the value that so many others come before.
	appendAt(rank int64, out *train.Vector) error
}

// percentiles computes percentile_cont and percentile_disc from a ranking.
type percentiles struct {
	continuous               bool
	fractions, pair, results *train.Vector // scratch
	encoded                  []byte
}

func newPercentiles(a arguments, continuous bool) *percentiles {
	value := a.typeOf(1)
	return &percentiles{
		continuous: continuous, fractions: train.NewVector(types.Float8.Type()), pair: train.NewVector(value), results: train.NewVector(value),
	}
}

// appendResult answers for the fraction, or the array of them, that is in a cell.
func (p *percentiles) appendResult(values ranking, asked *cells, cell int32, out *train.Vector) error {
	switch {
	case values.size() == 0 || asked.isNull(cell):
		out.AppendNull()
		return nil
	case !asked.typ.IsArray():
		return p.appendOne(values, asked.fixed.Floats[cell], out)
	}
	array.Unpack(p.fractions, asked.texts.of[cell])
	p.results.Reset()
	for i, fraction := range p.fractions.Floats {
		if p.fractions.IsNull(i) {
			p.results.AppendNull()
		} else if err := p.appendOne(values, fraction, p.results); err != nil {
			return err
		}
		if len(p.results.Bytes) > maxText {
			return errTextTooLong
		}
	}
	p.encoded = array.Pack(p.encoded[:0], p.results)
	return appendText(out, p.encoded)
}

func (p *percentiles) appendOne(values ranking, fraction float64, out *train.Vector) error {
	if err := builtin.CheckFraction(fraction); err != nil {
		return err
	}
	if !p.continuous {
		return values.appendAt(max(int64(math.Ceil(fraction*float64(values.size())))-1, 0), out)
	}
	// The conversions keep products from being fused, which would round them otherwise than PostgreSQL does.
	below, share := math.Modf(float64(fraction * float64(values.size()-1)))
	if share == 0 {
		return values.appendAt(int64(below), out)
	}
	p.pair.Reset()
	for next := range int64(2) {
		if err := values.appendAt(int64(below)+next, p.pair); err != nil {
			return err
		}
	}
	if ends := p.pair.Floats; len(ends) > 0 {
		out.Floats = append(out.Floats, ends[0]+float64(share*(ends[1]-ends[0])))
		return nil
	}
	span, err := p.pair.Intervals[1].Sub(p.pair.Intervals[0])
	if err == nil {
		span, err = span.Mul(share)
	}
	if err == nil {
		span, err = span.Add(p.pair.Intervals[0])
	}
	if err == nil {
		out.Intervals = append(out.Intervals, span)
	}
	return err
}
