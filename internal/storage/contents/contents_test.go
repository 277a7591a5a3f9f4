package contents

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

var pairs = Shape{Columns: []types.Type{types.Text.Type(), types.Int8.Type()}, Key: []int{0, 1}}

func encode(shape Shape, values ...train.Value) Row {
	t := train.New(shape.Columns)
	t.AppendValues(values...)
	return shape.Encode(t.Columns, 0)
}

type pair struct {
	text   string
	number int64
}

func TestOverlayAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := []string{"", "a", "a\x01", "ab", "b"} // some are prefixes of others
	overlay, model := Overlay{Base: New(), Change: New()}, map[pair]int64{}
	for step := range 2000 {
		p := pair{texts[random.IntN(len(texts))], random.Int64N(5) - 2}
		diff, rows := int64(1), overlay.Base
		if step > 50 {
			rows = overlay.Change
		}
		if step > 50 && model[p] > 0 && random.IntN(3) > 0 {
			diff = -1
		}
		rows.Add(encode(pairs, train.Text(p.text), train.Int(types.Int8, p.number)), diff)
		model[p] += diff

		want, got := maps.Clone(model), map[pair]int64{}
		maps.DeleteFunc(want, func(other pair, count int64) bool { return other.text != p.text || count == 0 })
		last := int64(math.MinInt64)
		wanted := train.NewVector(types.Text.Type())
		wanted.AppendValue(train.Text(p.text))
		for row, count := range overlay.From(KeyPart(wanted, 0)) {
			out := train.New(pairs.Columns)
			pairs.Decode(out.Columns, row)
			found := pair{string(out.Columns[0].Text(0)), out.Columns[1].Ints[0]}
			if found.number <= last {
				t.Fatalf("step %d: %d comes after %d", step, found.number, last)
			}
			got[found], last = count, found.number
		}
		if !maps.Equal(got, want) {
			t.Fatalf("step %d: got %v, want %v", step, got, want)
		}
	}
}

func TestEqualValuesShareAKeyAndKeepTheirForms(t *testing.T) {
	number := func(text string) train.Value {
		d, err := decimal.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return train.Value{Type: types.Numeric.Type(), Decimal: d}
	}
	float := func(f float64) train.Value { return train.Value{Type: types.Float8.Type(), Float: f} }
	for _, equal := range [][2]train.Value{{number("1.0"), number("1.00")}, {float(0), float(math.Copysign(0, -1))}} {
		shape := Shape{Columns: []types.Type{equal[0].Type}, Key: []int{0}}
		if encode(shape, equal[0]).Key() != encode(shape, equal[1]).Key() {
			t.Errorf("%v have different keys", equal)
		}
		for _, value := range equal {
			out := train.New(shape.Columns)
			if shape.Decode(out.Columns, encode(shape, value)); !out.Columns[0].Value(0).Identical(value) {
				t.Errorf("%v came back as %v", value, out.Columns[0].Value(0))
			}
		}
	}
}
