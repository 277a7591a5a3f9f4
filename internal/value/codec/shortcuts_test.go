package codec

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestShortFloatsHaveTheirShortestText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		f := float64(random.Int64N(2e15)>>random.IntN(50)-1000) / math.Pow10(1+random.IntN(8))
		if random.IntN(4) == 0 {
			f = math.Nextafter(f, 0)
		}
		got, want := string(floatFormatOf(types.Float8).append(nil, f)), strconv.FormatFloat(f, 'f', -1, 64)
		if math.Abs(f) >= 1e-4 && got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestATimestampIsWrittenAlikeAfterAnyOther(t *testing.T) {
	zone, err := datetime.LoadZone("Europe/Amsterdam")
	if err != nil {
		t.Fatal(err)
	}
	random, v := rand.New(rand.NewPCG(1, 2)), train.NewVector(types.Timestamptz.Type())
	for _, around := range []int64{0, 85*datetime.Day + datetime.Hour, -800_000 * datetime.Day, 4e6 * datetime.Day} {
		for range 500 {
			v.Ints = append(v.Ints, around+(random.Int64N(4000)-2000)*[]int64{1, 1000}[random.IntN(2)])
		}
		v.Ints = append(v.Ints, datetime.Infinity)
	}
	format := TextFormatter(v.Type, zone)
	for row, instant := range v.Ints {
		if got, want := string(format(nil, v, row)), string(datetime.AppendTimestamptz(nil, instant, zone)); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
