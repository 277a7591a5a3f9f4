package rowformat

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/internal/value/train"
)

func TestStopsAreMarkedAlikeOnEveryPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.ByteMax(0x7f), 3*blockSize, 3*blockSize).Draw(t, "data")
		data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "odd byte")
		set := stopSet(rapid.SliceOfN(rapid.Byte(), len(stopSet{}), len(stopSet{})).Draw(t, "set"))
		want := make(train.Bitmap, 3)
		for i, c := range data {
			if slices.Contains(set[:], c) {
				want.Add(i)
			}
		}
		for _, mark := range []func([]uint64, []byte, *stopSet) bool{markStops, markStopsPortable} {
			got := make(train.Bitmap, 3)
			if isASCII := mark(got, data, &set); !slices.Equal(got, want) || isASCII != (slices.Max(data) < 0x80) {
				t.Fatalf("got %x and ASCII %t, want %x", got, isASCII, want)
			}
		}
	})
}

func TestStopsAreListedAlikeOnEveryPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bitmap := train.Bitmap(rapid.SliceOfN(rapid.Uint64(), 1, 5).Draw(t, "bitmap"))
		from, room := rapid.IntRange(0, len(bitmap)*blockSize-1).Draw(t, "from"), rapid.IntRange(0, 6*blockSize).Draw(t, "room")
		var all []uint32
		for i := from; i < len(bitmap)*blockSize; i++ {
			if bitmap.Has(i) {
				all = append(all, uint32(i))
			}
		}
		for _, list := range []func([]uint32, []uint64, int) int{listStops, listStopsPortable} {
			got := make([]uint32, room+blockSize)
			count := list(got[:room], bitmap, from)
			if !slices.Equal(got[:count], all[:count]) || count < min(len(all), room-blockSize) || slices.Max(got[room:]) > 0 {
				t.Fatalf("got %d of %v, want a start of %v", count, got, all)
			}
		}
	})
}

func TestFieldsAreTakenAlikeOnEveryPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.StringMatching(`[0-9]{1,16}`), rapid.StringMatching(`[0-9/:]{0,18}`), rapid.StringMatching(`[\\Né]{0,70}`))
		fields := columnFields{bounds: []uint32{math.MaxUint32}, step: 1, null: rapid.SampledFrom([]string{"", `\N`, "NNNNNNNN", "0"}).Draw(t, "null")}
		for _, field := range rapid.SliceOfN(text, 1, 6).Draw(t, "fields") {
			fields.buffer = append(append(fields.buffer, field...), ',')
			fields.bounds, fields.count = append(fields.bounds, uint32(len(fields.buffer)-1)), fields.count+1
		}
		fields.buffer = append(fields.buffer, make([]byte, blockSize)...)

		limit := rapid.SampledFrom([]uint32{4, 8, 16}).Draw(t, "limit")
		got, want := make([]int64, fields.count), make([]int64, fields.count)
		if got, want = got[:parseDigits(got, limit, &fields)], want[:parseDigitsPortable(want, limit, &fields)]; !slices.Equal(got, want) {
			t.Fatalf("got the numbers %v, want %v", got, want)
		}

		var copies [2]string
		for i, copyAll := range []func([]byte, int, []uint32, *columnFields) int{copyStrings, copyStringsPortable} {
			to, ends := make([]byte, len(fields.buffer)), make([]uint32, 1+fields.count)
			ends = ends[:1+copyAll(to, 3, ends[1:], &fields)]
			copies[i] = fmt.Sprintf("%v %q", ends, to[:ends[len(ends)-1]])
		}
		if copies[0] != copies[1] {
			t.Fatalf("got the strings %s, want %s", copies[0], copies[1])
		}
	})
}
