package commitlog

import (
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const testDir = "/data"

var quiet = slog.New(slog.DiscardHandler)

// tinyLimits bring bulk files, new segments and checkpoints within reach of a few rows.
var tinyLimits = limits{inline: 600, write: 256, page: 192, backlog: 1000, journal: 1500, segment: 2000}

// events have a time and a label.
var events = Definition{Columns: []types.Type{types.Timestamptz.Type(), types.Text.Type()}, MaxAhead: -1}

var derivedEvents = Definition{Columns: events.Columns, Derived: true, TimeColumns: []int{0}}

type testClock struct {
	clock.System
	now atomic.Int64
}

func (c *testClock) Now() time.Time { return datetime.ToTime(c.now.Load()) }

// fixture is a log on a file system in memory. Its methods fail the test on any error.
type fixture struct {
	*Log
	t      testing.TB
	fs     *vfs.Memory
	clock  *testClock
	limits limits
	logged strings.Builder
}

func newFixture(t testing.TB, limits limits) *fixture {
	f := &fixture{t: t, clock: new(testClock), limits: limits}
	f.reopen(new(vfs.Memory))
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) reopen(fs *vfs.Memory) {
	f.t.Helper()
	if f.Log != nil {
		_ = f.Close() // it may have been made to fail
	}
	l, err := open(fs, testDir, f.clock, slog.New(slog.NewTextHandler(&f.logged, nil)), f.limits)
	f.must(err)
	f.Log, f.fs = l, fs
}

func (f *fixture) commit(build func(*Txn)) Receipt {
	f.t.Helper()
	txn := f.Begin()
	build(txn)
	receipt, err := txn.Commit(true)
	f.must(err)
	return receipt
}

func (f *fixture) define(id uint64, def Definition) *Stream {
	f.t.Helper()
	f.commit(func(txn *Txn) { txn.Define(id, def) })
	return f.Stream(id)
}

func (f *fixture) insert(s *Stream, times ...int64) Receipt {
	f.t.Helper()
	return f.commit(func(txn *Txn) { f.must(txn.Append(s, eventsAt(times...))) })
}

func (f *fixture) tryInsert(s *Stream, times ...int64) error {
	txn := f.Begin()
	defer txn.Abort()
	if err := txn.Append(s, eventsAt(times...)); err != nil {
		return err
	}
	_, err := txn.Commit(true)
	return err
}

// paths lists the files whose names end so.
func (f *fixture) paths(suffix string) (paths []string) {
	names, err := f.fs.List(testDir)
	f.must(err)
	for _, name := range names {
		if strings.HasSuffix(name, suffix) {
			paths = append(paths, testDir+"/"+name)
		}
	}
	return paths
}

func (f *fixture) expectTimes(s *Stream, from int64, want ...int64) {
	f.t.Helper()
	rows, err := drain(s.NewReader(from, []int{0, 1}))
	f.must(err)
	expectSlice(f.t, timesOf(rows), want)
}

func label(t int64) string { return fmt.Sprint("row ", t) }

func eventsAt(times ...int64) *train.Train {
	t := train.New(events.Columns)
	for _, at := range times {
		t.AppendValues(train.Int(types.Timestamptz, at), train.Text(label(at)))
	}
	return t
}

func upTo(n int) []int64 {
	times := make([]int64, n)
	for i := range times {
		times[i] = int64(i)
	}
	return times
}

// row is an event as it is read back.
type row struct{ position, time, arrival int64 }

func timesOf(rows []row) (times []int64) {
	for _, r := range rows {
		times = append(times, r.time)
	}
	return times
}

// drain reads both columns of events to the end, and closes the reader.
func drain(r *Reader) (rows []row, err error) {
	defer r.Close()
	for {
		stamp, ok, err := r.Peek(math.MaxInt64)
		if !ok {
			return rows, err
		}
		t, err := r.Next()
		if err != nil {
			return rows, err
		}
		for i, at := range t.Columns[0].Ints {
			if got := string(t.Columns[1].Text(i)); got != label(at) {
				return rows, fmt.Errorf("the row at %d is labelled %q", at, got)
			}
			rows = append(rows, row{stamp.Position, at, t.Columns[0].Arrival(i)})
		}
	}
}

func expect[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func expectSlice[T comparable](t testing.TB, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func expectCode(t testing.TB, err error, code sqlerr.Code, mention string) {
	t.Helper()
	if !sqlerr.Is(err, code) || !strings.Contains(err.Error(), mention) {
		t.Fatalf("got %v, want %s with %q", err, code, mention)
	}
}
