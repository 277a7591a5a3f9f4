package state

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

type sample struct {
	number int64
	flag   bool
	float  float64
	text   string
	list   []int
	rows   *train.Train
}

func emptySample() *sample {
	return &sample{rows: train.New([]types.Type{types.Int8.Type(), types.Text.Type(), types.Numeric.Type(), types.Interval.Type()})}
}

func (s *sample) archive(a *Archive) {
	Int(a, &s.number)
	Bool(a, &s.flag)
	Float(a, &s.float)
	String(a, &s.text)
	Each(a, &s.list, func(n *int) { Int(a, n) })
	a.Train(s.rows)
}

func saved(t testing.TB, items int) (*sample, []byte) {
	s := emptySample()
	s.number, s.flag, s.float, s.text = math.MinInt64, true, math.Inf(-1), strings.Repeat("\xff\x00", items)
	for i := range items {
		s.list = append(s.list, -i*i)
	}
	s.rows.AppendValues(train.Value{Null: true}, train.Text("é"), train.Value{Decimal: decimal.New(150, 2)},
		train.Value{Interval: datetime.Interval{Micros: 1, Days: -2, Months: 3}})
	var file bytes.Buffer
	if err := Save(&file, s.archive); err != nil {
		t.Fatal(err)
	}
	return s, file.Bytes()
}

func load(file []byte) (*sample, error) {
	s := emptySample()
	return s, Load(bytes.NewReader(file), int64(len(file)), "sample", s.archive)
}

func TestRestoresWhatWasSaved(t *testing.T) {
	for _, items := range []int{1, frameSize} {
		want, file := saved(t, items)
		if got, err := load(file); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%d items came back changed, with error %v", items, err)
		}
	}
}

func TestReportsAnyDamage(t *testing.T) {
	_, file := saved(t, 3)
	for i := range file {
		flipped := bytes.Clone(file)
		flipped[i] ^= 0x10
		for _, bad := range [][]byte{flipped, file[:i], append(bytes.Clone(file), 0)} {
			if _, err := load(bad); !sqlerr.Is(err, sqlerr.DataCorrupted) {
				t.Fatalf("damage at byte %d gave %v", i, err)
			}
		}
	}
}

// The input is framed afresh, so that it gets past the checksums.
func FuzzLoad(f *testing.F) {
	_, file := saved(f, 3)
	f.Add(file[2*frameHeader+len(magic)+4 : len(file)-frameHeader])
	f.Fuzz(func(t *testing.T, body []byte) {
		var file bytes.Buffer
		if err := Save(&file, func(a *Archive) { a.write(body) }); err != nil {
			t.Fatal(err)
		}
		s, err := load(file.Bytes())
		if err != nil && !sqlerr.Is(err, sqlerr.DataCorrupted) {
			t.Fatal(err)
		}
		train.New(s.rows.Types()).AppendRange(s.rows, 0, s.rows.Len)
	})
}
