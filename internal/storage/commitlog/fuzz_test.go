package commitlog

import (
	"math"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func sealed(fields []byte) []byte {
	data, start := beginHeader(nil)
	return endHeader(append(data, fields...), start)
}

// The headers are given their checksums, so that the parsers behind those are reached.
func FuzzSegmentHeaders(f *testing.F) {
	b := block{times: noTimes, horizon: noHorizon}
	encoded := b.appendTo(nil, eventsAt(1, 2, 3), []int{0})
	blockEnd := prefixSize + le.Uint32(encoded[4:])
	e := entry{stamp: Stamp{Position: 1}, rows: 3, size: int64(len(encoded)), watermarks: []int64{3}}
	f.Add(e.appendTo(nil)[prefixSize:], encoded[prefixSize:blockEnd], encoded[blockEnd:])

	fix := newFixture(f, defaultLimits)
	s := fix.define(1, events)
	f.Fuzz(func(t *testing.T, entryFields, blockFields, chunks []byte) {
		data := append(append(sealed(entryFields), sealed(blockFields)...), chunks...)
		w := memoryWindow(fix.files, data)
		var e entry
		body, err := e.read(&w, 0)
		for r := s.entryReader(s.def.Load(), e, data[body:], []int{0, 1}); err == nil; {
			var rows *train.Train
			// Rows of no stored columns cost no bytes, so only a checksum stands against a huge number.
			if _, _, err = r.Peek(math.MaxInt64); err != nil || !r.peeked || r.next.rows > 1<<16 {
				break
			}
			if rows, err = r.Next(); rows != nil {
				train.New(rows.Types()).AppendRange(rows, 0, rows.Len)
			}
		}
		if err != nil && !sqlerr.Is(err, sqlerr.DataCorrupted) {
			t.Fatal(err)
		}
	})
}

func FuzzColumnChunk(f *testing.F) {
	kinds := []types.Kind{types.Int8, types.Float8, types.Interval, types.Numeric, types.Text}
	f.Add([]byte("ab\x02\x00\x00\x00"), uint8(4), uint8(1), uint8(0), uint8(0))
	f.Add(make([]byte, 19), uint8(3), uint8(1), uint8(1), uint8(0))
	f.Add(make([]byte, 32), uint8(0), uint8(2), uint8(1), uint8(1))
	f.Fuzz(func(t *testing.T, data []byte, kind, rows, nullWords, arrivals uint8) {
		c := chunk{size: int64(len(data)), nullWords: int64(nullWords), arrivals: int64(arrivals), sum: checksum(data)}
		if c.extras() > c.size {
			return
		}
		v, w := train.NewVector(kinds[int(kind)%len(kinds)].Type()), memoryWindow(&files{}, data)
		if err := readColumn(v, &w, &c, int(rows)); sqlerr.Is(err, sqlerr.DataCorrupted) {
			return
		} else if err != nil || v.Len() != int(rows) {
			t.Fatalf("%d rows, and error %v", v.Len(), err)
		}
		for row := range v.Len() {
			v.Value(row)
		}
	})
}

func FuzzJournal(f *testing.F) {
	salt := []byte("saltsalt")
	record := appendInts(appendSized(appendInts(nil, 7), []byte(`[{"op":"put","key":"k"}]`)), 1, 1)
	f.Add((&entry{stamp: Stamp{Position: 1}, watermarks: []int64{3}}).appendTo(record))
	fix := newFixture(f, defaultLimits)
	fix.define(1, events)
	f.Fuzz(func(t *testing.T, commits []byte) {
		data := finishFrame(append(make([]byte, frameHeaderSize), commits...), salt, 1, 1)
		frames := findFrames("journal", append(commits[:len(commits):len(commits)], data...), salt)
		if len(frames) == 0 {
			t.Fatal("a whole frame was not found behind what came before it")
		}
		fix.parseCommit(&fieldDecoder{data: frames[len(frames)-1].commits}, 1)
	})
}
