package commitlog

import (
	"math"
	"math/rand/v2"
	"testing"

	"aurora-sql/internal/value/train"
)

// TestWatermarksIgnoreGrouping cuts rows into appends and commits at random, and compares each row's
// arrival, each train's watermark and each receipt with a model that takes one row at a time.
func TestWatermarksIgnoreGrouping(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 2))
		f := newFixture(t, tinyLimits)
		slack, spread := random.Int64N(30), 1+random.Int64N(60)
		s := f.define(1, Definition{Columns: events.Columns, Slack: slack, MaxAhead: maxAhead})
		d := draft{world: world{inputs: [inputs]model{{watermark: train.NoWatermark, slack: slack}}}}
		var watermarks []int64
		for d.position = 2; d.position < 12; d.position++ {
			d.late, d.ahead = 0, 0
			receipt := f.commit(func(txn *Txn) {
				for range 1 + random.IntN(8) {
					times := make([]int64, 1+random.IntN(12))
					now := f.clock.now.Add(random.Int64N(20))
					for i := range times {
						times[i] = now + random.Int64N(spread)
						d.arrive(0, times[i], now)
						watermarks = append(watermarks, d.inputs[0].watermark)
					}
					f.must(txn.Append(s, eventsAt(times...)))
				}
			})
			expectSlice(t, receipt.Streams, []Written{{s, d.late, d.ahead}})
		}
		rows, err := drain(s.NewReader(1, []int{0, 1}))
		f.must(err)
		expectSlice(t, rows, d.inputs[0].rows)
		for r := s.NewReader(1, []int{0}); len(watermarks) > 0; {
			rows, err := r.Next()
			f.must(err)
			expect(t, rows.Columns[0].Watermark, watermarks[rows.Len-1])
			watermarks = watermarks[rows.Len:]
		}
	}
}

func TestWatermarksAtTheEndsOfTheScale(t *testing.T) {
	f := newFixture(t, defaultLimits)
	s := f.define(1, Definition{Columns: events.Columns, Slack: 10, MaxAhead: -1})
	f.insert(s, math.MinInt64+3)
	expect(t, s.Watermark(), train.NoWatermark)
	expect(t, f.insert(s, math.MaxInt64, math.MinInt64).Streams[0].Late, 1)
	f.commit(func(txn *Txn) { f.must(txn.Advance(s, 0)) })
	f.reopen(f.fs.Crash(nil))
	expect(t, f.Stream(1).Watermark(), math.MaxInt64-10)
}

// heldBack defines a stream whose watermark stays behind the clock, or else takes steps of a limited size.
func heldBack(random *rand.Rand, byClock bool) Definition {
	def := Definition{Columns: events.Columns, Slack: random.Int64N(10), MaxAhead: -1}
	if byClock {
		def.BehindClock, def.ClockMargin = true, random.Int64N(10)
	} else {
		def.MaxStep = 1 + random.Int64N(30)
	}
	return def
}

func isWithinStep(def Definition, watermark, time int64) bool {
	return def.MaxStep == 0 || watermark == train.NoWatermark || time-def.Slack-watermark <= def.MaxStep
}

// TestCeilingsAndStepsIgnoreGrouping is like TestWatermarksIgnoreGrouping for a watermark that is kept behind
// the clock or to a greatest step, and is sometimes set by hand. Ticks and crashes must change nothing.
func TestCeilingsAndStepsIgnoreGrouping(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 3))
		f := newFixture(t, tinyLimits)
		def := heldBack(random, seed%2 == 0)
		f.define(1, def)
		watermark, uncapped := train.NoWatermark, train.NoWatermark
		var want []row
		for range 12 {
			if f.clock.now.Add(random.Int64N(10)); random.IntN(3) == 0 {
				f.commit(func(txn *Txn) { f.must(txn.Tick(f.Stream(1))) })
			}
			now := f.clock.now.Add(random.Int64N(10))
			watermark = max(watermark, min(uncapped, def.Ceiling(now, uncapped)))
			f.commit(func(txn *Txn) {
				for range 1 + random.IntN(4) {
					if random.IntN(10) == 0 {
						watermark = now - random.Int64N(30)
						uncapped = watermark
						f.must(txn.RewindWatermark(f.Stream(1), watermark))
					}
					times := make([]int64, 1+random.IntN(8))
					for i := range times {
						times[i] = now + random.Int64N(80) - 30
						arrival := train.NoWatermark
						if times[i] < watermark {
							arrival = watermark
						} else if isWithinStep(def, watermark, times[i]) {
							uncapped = max(uncapped, times[i]-def.Slack)
							watermark = max(watermark, min(uncapped, def.Ceiling(now, uncapped)))
						}
						want = append(want, row{f.Head().Position + 1, times[i], arrival})
					}
					f.must(txn.Append(f.Stream(1), eventsAt(times...)))
				}
			})
			if random.IntN(4) == 0 {
				f.reopen(f.fs.Crash(nil))
			}
			expect(t, f.Stream(1).Watermark(), watermark)
		}
		rows, err := drain(f.Stream(1).NewReader(1, []int{0, 1}))
		f.must(err)
		expectSlice(t, rows, want)
	}
}
