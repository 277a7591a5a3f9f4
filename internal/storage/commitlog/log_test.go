package commitlog

import (
	"math"
	"math/big"
	"sync"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

var everyLayout = []types.Type{
	types.Int8.Type(), types.Float8.Type(), types.Numeric.Type(), types.Numeric.Type(), types.Interval.Type(), types.Text.Type(),
}

// mixedRows has NULLs, diffs, decimals of both forms, and strings that do not start at offset 0.
func mixedRows(t testing.TB, n int) *train.Train {
	large, err := decimal.FromBig(new(big.Int).Lsh(big.NewInt(-3), 100), 7)
	if err != nil {
		t.Fatal(err)
	}
	rows := train.New(everyLayout)
	rows.Columns[5].Bytes, rows.Columns[5].Offsets[0] = []byte("unused"), 6
	for i := range int64(n) {
		values := []train.Value{
			{Int: i - 5}, {Float: float64(i) / 3}, {Decimal: decimal.New(-i, int(i%9))}, {Decimal: large},
			{Interval: datetime.Interval{Micros: i, Days: -2, Months: 3}}, {Text: label(i)},
		}
		if column := int(i % 11); column < len(values) && n > 1 {
			values[column].Null = true
		}
		rows.AppendValues(values...)
		rows.Diffs = append(rows.Diffs, int8(1-i%2*2))
	}
	return rows
}

func expectColumns(t *testing.T, got, want *train.Train, columns ...int) {
	t.Helper()
	expect(t, got.Len, want.Len)
	expectSlice(t, got.Diffs, want.Diffs)
	for i, column := range columns {
		expect(t, got.Columns[i].Len(), want.Len)
		for row := range want.Len {
			if a, b := got.Columns[i].Value(row), want.Columns[column].Value(row); !a.Identical(b) {
				t.Fatalf("row %d of column %d is %v, want %v", row, column, a, b)
			}
		}
	}
}

func TestEveryLayoutSurvivesARestart(t *testing.T) {
	for _, n := range []int{1, 70, 3000, 30000} {
		f := newFixture(t, defaultLimits)
		s, rows := f.define(1, Definition{Columns: everyLayout, EventTime: -1}), mixedRows(t, n)
		f.clock.now.Store(77)
		f.commit(func(txn *Txn) { f.must(txn.Append(s, rows)) })
		f.reopen(f.fs.Crash(nil))

		r := f.Stream(1).NewReader(1, []int{5, 2, CommitTime})
		got, err := r.Next()
		f.must(err)
		_, more, err := r.Peek(math.MaxInt64)
		f.must(err)
		expect(t, more, false)
		expectColumns(t, got, rows, 5, 2)
		expect(t, got.Columns[2].Ints[n-1], 77)
		expect(t, got.Columns[2].Watermark, 77)
		whole, err := r.AllColumns()
		f.must(err)
		expectColumns(t, whole, rows, 0, 1, 2, 3, 4, 5)
		expect(t, f.Stream(1).Rows(), int64(n))
	}
}

func TestSeqOrdersTrainsAcrossStreams(t *testing.T) {
	f := newFixture(t, defaultLimits)
	a, b := f.define(1, events), f.define(2, events)
	receipt := f.commit(func(txn *Txn) {
		for _, s := range []*Stream{a, b, b, b, b, a} {
			f.must(txn.Append(s, eventsAt(1)))
		}
		f.must(txn.Tick(b))
	})
	for s, want := range map[*Stream][][2]int{a: {{0, 1}, {3, 1}}, b: {{1, 1}, {2, 3}, {4, 0}}} {
		r := s.NewReader(1, nil)
		_, early, _ := r.Peek(receipt.Position - 1)
		expect(t, early, false)
		var got [][2]int
		for stamp, ok, _ := r.Peek(receipt.Position); ok; stamp, ok, _ = r.Peek(receipt.Position) {
			rows, err := r.Next()
			f.must(err)
			got = append(got, [2]int{stamp.Seq, rows.Len})
		}
		expectSlice(t, got, want)
	}
}

func TestCommitTimeNeverGoesBack(t *testing.T) {
	f := newFixture(t, defaultLimits)
	f.clock.now.Store(100)
	f.define(1, events)
	f.clock.now.Store(50)
	f.reopen(f.fs.Crash(nil))
	expect(t, f.insert(f.Stream(1), 1).Stamp, Stamp{Position: 2, Time: 100})
}

func TestRedefinition(t *testing.T) {
	f := newFixture(t, defaultLimits)
	s := f.define(1, events)
	f.insert(s, 10)
	wider := events
	wider.Columns = []types.Type{events.Columns[0], events.Columns[1], types.Numeric.Type()}
	f.define(1, wider)
	rows, err := s.NewReader(1, []int{2}).Next()
	f.must(err)
	expect(t, rows.Columns[0].IsNull(0), true)

	txn := f.Begin()
	txn.Define(1, events)
	_, err = txn.Commit(true)
	expectCode(t, err, sqlerr.FeatureNotSupported, "columns")
}

func TestDrop(t *testing.T) {
	f := newFixture(t, tinyLimits)
	s := f.define(1, events)
	f.insert(s, upTo(100)...)
	r, open, woken := s.NewReader(1, nil), f.Begin(), 0
	f.must(open.Append(s, eventsAt(upTo(100)...)))
	s.Subscribe(func() { woken++ })
	s.Subscribe(func() { woken += 10 })()
	f.commit(func(txn *Txn) { txn.Drop(1) })

	_, err := r.Next()
	expectCode(t, err, sqlerr.UndefinedTable, "dropped")
	_, err = open.Commit(true)
	expectCode(t, err, sqlerr.UndefinedTable, "dropped")
	expect(t, woken, 1)
	expect(t, len(f.paths(segmentSuffix))+len(f.paths(bulkSuffix)), 0)
	f.reopen(f.fs.Crash(nil))
	expect(t, f.Stream(1), nil)
}

func TestSearches(t *testing.T) {
	const commits = 1500
	for _, limits := range []limits{tinyLimits, defaultLimits} {
		f := newFixture(t, limits)
		s := f.define(1, events)
		for position := int64(2); position <= commits; position++ {
			f.clock.now.Store(10 * position)
			f.insert(s, 100*position)
		}
		for position := int64(2); position <= commits; position += 107 {
			byCommit := s.PositionAtCommitTime(10*position - 9)
			byEvent := s.PositionAtEventTime(100 * position)
			watermark := s.WatermarkAt(position, 0)
			first, _, err := s.NewReader(position, nil).Peek(commits)
			f.must(err)
			expectSlice(t, []int64{byCommit, byEvent, watermark / 100, first.Position}, []int64{position, position, position, position})
		}
		after := s.PositionAtEventTime(math.MaxInt64)
		expect(t, after, commits+1)

		future := s.NewReader(commits+2, []int{0, 1})
		_, ok, _ := future.Peek(math.MaxInt64)
		expect(t, ok, false)
		f.insert(s, 1)
		f.insert(s, 2)
		rows, err := drain(future)
		f.must(err)
		expectSlice(t, timesOf(rows), []int64{2})
	}
}

func TestTrim(t *testing.T) {
	f := newFixture(t, tinyLimits)
	s := f.define(1, events)
	for range 10 {
		f.insert(s, upTo(50)...)
	}
	slow := s.NewReader(1, []int{0, 1})
	_, _, err := slow.Peek(math.MaxInt64)
	f.must(err)
	s.Trim(7)
	f.must(f.DeleteTrimmed())
	first := s.First()
	if first <= 2 || first > 7 || s.Rows() != 50*(12-first) || len(f.paths(bulkSuffix)) != int(12-first) {
		t.Fatalf("%d rows are left, from position %d, in %v", s.Rows(), first, f.paths(""))
	}
	_, err = drain(slow)
	expectCode(t, err, sqlerr.SnapshotTooOld, "retained")
	_, err = s.NewReader(first-1, nil).Next()
	expectCode(t, err, sqlerr.SnapshotTooOld, "retained")

	s.Trim(12)
	f.must(f.DeleteTrimmed())
	expect(t, len(f.paths(segmentSuffix))+len(f.paths(bulkSuffix)), 0)
	f.reopen(f.fs.Crash(nil))
	s = f.Stream(1)
	expectSlice(t, []int64{s.First(), s.Rows(), s.Bytes(), s.Watermark()}, []int64{12, 0, 0, 49})
	f.insert(s, 60)
	f.expectTimes(s, 12, 60)
}

func TestTrimKeepsUpWithATrickle(t *testing.T) {
	f := newFixture(t, defaultLimits)
	s := f.define(1, events)
	for i := range int64(100) {
		if s.Trim(f.insert(s, i).Position - 10); s.Rows() > 11 {
			s.Seal()
		}
	}
	if s.Rows() < 11 || s.Rows() > 25 {
		t.Fatalf("%d rows are kept for the sake of 11", s.Rows())
	}
}

func TestDerivedStream(t *testing.T) {
	f := newFixture(t, tinyLimits)
	s := f.define(1, derivedEvents)
	write := func(w *Writer, position int64, times ...int64) {
		rows := eventsAt(times...)
		rows.Columns[0].Watermark = 10 * position
		rows.Columns[0].SetArrival(0, 99)
		f.must(w.Write(Stamp{Position: position}, rows))
	}
	w := s.Writer()
	write(w, 1, 1, 2)
	write(w, 1, 3)
	write(w, 2)
	write(w, 3, upTo(200)...)
	f.expectTimes(s, 1)
	f.must(w.Complete(2))
	rows, err := drain(s.NewReader(1, []int{0, 1}))
	f.must(err)
	expectSlice(t, rows, []row{{1, 1, 99}, {1, 2, train.NoWatermark}, {1, 3, 99}})
	expect(t, s.Watermark(), 20)

	w = s.Writer()
	write(w, 2, 404)
	write(w, 3, 4)
	f.must(w.Complete(3))
	f.expectTimes(s, 1, 1, 2, 3, 4)
	expectCode(t, w.Write(Stamp{Position: 3}, eventsAt(5)), sqlerr.InternalError, "order")
	f.reopen(f.fs)
	f.expectTimes(f.Stream(1), 2, 4)
}

func TestConcurrentWritersAndFollowers(t *testing.T) {
	const writers, each = 6, 150
	f := newFixture(t, tinyLimits)
	s := f.define(1, events)
	var group sync.WaitGroup
	for writer := range int64(writers) {
		group.Go(func() {
			for i := range int64(each) {
				txn := f.Begin()
				_ = txn.Append(s, eventsAt(writer*each+i)) // a failure shows in the commit or the count
				receipt, err := txn.Commit(writer%2 == 0)
				if head, _ := f.Barrier(); err != nil || head.Position < receipt.Position || s.Last().Position < receipt.Position {
					t.Errorf("commit %d (%v) is not covered by %v", receipt.Position, err, head)
				}
			}
		})
		group.Go(func() { follow(t, s, writers*each) })
	}
	group.Wait()
	f.reopen(f.fs.Crash(nil))
	expect(t, f.Stream(1).Rows(), writers*each)
}

// follow reads commits of one row each as they come, with no gap and no repeat.
func follow(t *testing.T, s *Stream, commits int64) {
	woken := make(chan struct{}, 1)
	defer s.Subscribe(func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	})()
	r := s.NewReader(1, []int{0, 1})
	defer r.Close()
	for next := int64(2); next < 2+commits; {
		stamp, ok, err := r.Peek(math.MaxInt64)
		if !ok && err == nil {
			<-woken
			continue
		}
		if _, err = r.Next(); err != nil || stamp.Position != next {
			t.Errorf("read %v (%v), want position %d", stamp, err, next)
			return
		}
		next++
	}
}

func TestAnUnsyncedCommitBecomesVisibleByItself(t *testing.T) {
	f := newFixture(t, defaultLimits)
	s, txn := f.define(1, events), f.Begin()
	f.must(txn.Append(s, eventsAt(1)))
	_, err := txn.Commit(false)
	f.must(err)
	follow(t, s, 1)
}

func TestACommitIsAnnouncedBeforeItIsVisible(t *testing.T) {
	f := newFixture(t, defaultLimits)
	s, announcedAt := f.define(1, events), int64(-1)
	receipt := f.commit(func(txn *Txn) {
		f.must(txn.Append(s, eventsAt(1)))
		txn.BeforeVisible(func() { announcedAt = max(f.Head().Position, s.visible.Load().Last.Position) })
	})
	expect(t, announcedAt, receipt.Position-1)
}

func TestReadingDoesNotAllocate(t *testing.T) {
	f := newFixture(t, defaultLimits)
	s := f.define(1, events)
	for i := range int64(200) {
		f.insert(s, i)
	}
	r := s.NewReader(1, []int{0, 1, CommitTime})
	expect(t, testing.AllocsPerRun(150, func() { _, _ = r.Next() }), 0)
}
