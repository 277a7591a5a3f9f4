package json_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"aurora-sql/internal/format"
	"aurora-sql/internal/format/formattest"
	"aurora-sql/internal/format/json"
	"aurora-sql/internal/value/train"
)

// workload is a kind of message. Its strings and numbers vary in length, as real ones do, so that branches are not learned.
type workload struct {
	name, columns string
	message       func(rng *rand.Rand, at time.Time) string
}

const bidColumns = "auction int8, bidder int8, price int8, channel text, url text, date_time timestamp, extra text"

func bid(rng *rand.Rand, at time.Time) string {
	return fmt.Sprintf(`{"auction":%d,"bidder":%d,"price":%d,"channel":"%s","url":"https://www.nexmark.com/%s/item.htm?query=1","date_time":"%s","extra":"%s"}`,
		100000+rng.IntN(1000), 30000+rng.IntN(1000), rng.IntN(1<<(7+rng.IntN(20))), []string{"Google", "Baidu", "channel-1234"}[rng.IntN(3)],
		strings.Repeat("u", 10+rng.IntN(25)), at.Format("2006-01-02 15:04:05.000"), strings.Repeat("x", 54+rng.IntN(28)))
}

var workloads = []workload{
	{"bid", bidColumns, bid},
	{"bid with two fields read", "auction int8, price int8", bid},
	{"reading", "sensor text, ts timestamptz, temp float8, cost numeric, ok bool, delta int4", func(rng *rand.Rand, at time.Time) string {
		return fmt.Sprintf(`{"sensor": "s%d", "ts": "%s", "temp": %.2f, "cost": %.2f, "ok": %t, "delta": %d}`,
			rng.IntN(500), at.Format(time.RFC3339Nano), rng.Float64()*40, rng.Float64()*1000, rng.IntN(9) > 0, rng.IntN(200)-100)
	}},
	{"irregular", "id uuid, at timestamptz, note text, tags text[], more jsonb, gone int4", func(rng *rand.Rand, at time.Time) string {
		fields := []string{`"ID":"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`, fmt.Sprint(`"at":`, at.UnixMilli()), `"note":"Grüße,\n\"Welt\""`,
			`"tags":["a",null,"b"]`, `"more":{"b":[1.5,true],"a":null}`, `"skipped":{"deep":[{"x":1e3}]}`, `"gone":null`}
		rng.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
		return "{" + strings.Join(fields[:5], ",") + "}"
	}},
}

func (w workload) messages(count int) (list [][]byte) {
	rng, at := rand.New(rand.NewPCG(1, 2)), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for range count {
		at = at.Add(time.Duration(rng.IntN(200)) * time.Microsecond)
		list = append(list, []byte(w.message(rng, at)))
	}
	return list
}

func (w workload) decoder() (*json.Decoder, *format.Rows) {
	columns := formattest.Columns(w.columns)
	return json.NewDecoder(columns, format.Settings{TimestampUnit: "milliseconds"}), format.NewRows(format.Types(columns))
}

func TestNothingIsAllocatedForARow(t *testing.T) {
	for _, w := range workloads {
		decoder, rows := w.decoder()
		messages, encoder := w.messages(200), json.NewEncoder(formattest.Columns(w.columns), nil)
		var encoded []byte
		if count := testing.AllocsPerRun(3, func() {
			rows.Reset()
			for row, message := range messages {
				if err := decoder.Decode(t.Context(), message, rows); err != nil {
					t.Fatal(err)
				}
				encoded = encoder.AppendObject(encoded[:0], rows, row)
			}
		}); count > 0 {
			t.Errorf("%s: %v allocations for %d rows", w.name, count, len(messages))
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			decoder, rows := w.decoder()
			ctx, messages := b.Context(), w.messages(8192)
			b.SetBytes(int64(len(bytes.Join(messages, nil)) / len(messages)))
			for i := 0; b.Loop(); i++ {
				if err := decoder.Decode(ctx, messages[i%8192], rows); err != nil {
					b.Fatal(err)
				}
				if rows.Len == train.TargetRows {
					rows.Reset()
				}
			}
		})
	}
}

func BenchmarkDecodeWhole(b *testing.B) {
	decoder, rows := json.NewWholeDecoder(), format.NewRows(format.Types(formattest.Columns("value jsonb")))
	ctx, messages := b.Context(), workloads[0].messages(8192)
	for i := 0; b.Loop(); i++ {
		rows.Reset()
		if err := decoder.Decode(ctx, messages[i%8192], rows); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	decoder, rows := workloads[0].decoder()
	for _, message := range workloads[0].messages(train.TargetRows) {
		if err := decoder.DecodeObject(message, rows); err != nil {
			b.Fatal(err)
		}
	}
	var encoded []byte
	encoder := json.NewEncoder(formattest.Columns(bidColumns), nil)
	for i := 0; b.Loop(); i++ {
		encoded = encoder.AppendObject(encoded[:0], rows, i%train.TargetRows)
	}
}

func BenchmarkSplit(b *testing.B) {
	file := bytes.Join(workloads[0].messages(8192), []byte("\n"))
	b.SetBytes(int64(len(file)))
	for b.Loop() {
		var err error
		for splitter := json.NewSplitter(bytes.NewReader(file), 1<<20); err == nil; {
			_, err = splitter.Next()
		}
		if err != io.EOF { //nolint:errorlint // it is never wrapped
			b.Fatal(err)
		}
	}
}
