package commitlog

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/value/train"
)

var storeFormat = flag.String("store-format", "", "write the sample directory, in the present format, to this new path")

// writeSample leaves a directory as a crash would, with a little of everything in it.
func writeSample(t *testing.T, dir string) {
	f := newFixture(t, tinyLimits)
	f.clock.now.Store(1000)
	input, mixed := f.define(1, Definition{Columns: events.Columns, Slack: 2, MaxAhead: 5}), f.define(2, Definition{Columns: everyLayout, EventTime: -1})
	f.commit(func(txn *Txn) { f.must(txn.Append(mixed, mixedRows(t, 20))) })
	w, output := f.define(3, derivedEvents).Writer(), eventsAt(4, 9)
	output.Columns[0].Watermark = 8
	output.Columns[0].SetArrival(0, 6)
	f.must(w.Write(Stamp{Position: 3}, output))
	f.must(w.Complete(3))
	f.insert(input, 10, 7, 2000)
	f.must(f.Checkpoint())
	f.commit(func(txn *Txn) {
		txn.Put("key", []byte("value"))
		f.must(txn.Advance(input, 20))
		f.must(txn.Append(input, eventsAt(19, 30)))
	})
	f.must(os.MkdirAll(dir, 0o755))
	for _, path := range f.paths("") {
		data, err := vfs.ReadFile(f.fs.Crash(nil), path)
		f.must(err)
		f.must(os.WriteFile(filepath.Join(dir, filepath.Base(path)), data, 0o644))
	}
}

// TestEveryStoredFormatOpens reads directories that earlier releases wrote. They must never change.
func TestEveryStoredFormatOpens(t *testing.T) {
	if *storeFormat != "" {
		writeSample(t, *storeFormat)
	}
	for _, stored := range []string{"testdata/format-1"} {
		f, dir := &fixture{t: t}, t.TempDir()
		f.must(os.CopyFS(dir, os.DirFS(stored)))
		f.must(os.WriteFile(filepath.Join(dir, reserveName), nil, 0o600)) // or it would be taken for a backup
		l, err := Open(vfs.OS{}, dir, new(testClock), quiet)
		f.must(err)
		expect(t, l.Head(), Stamp{Position: 6, Time: 1000})
		expect(t, string(l.Metadata()["key"]), "value")

		const onTime = train.NoWatermark
		for id, want := range map[uint64][]row{
			1: {{5, 10, onTime}, {5, 7, 8}, {5, 2000, onTime}, {6, 19, 20}, {6, 30, onTime}},
			3: {{3, 4, 6}, {3, 9, onTime}},
		} {
			rows, err := drain(l.Stream(id).NewReader(1, []int{0, 1}))
			f.must(err)
			expectSlice(t, rows, want)
		}
		expectSlice(t, []int64{l.Stream(1).Watermark(), l.Stream(3).Watermark()}, []int64{28, 8})
		mixed, err := l.Stream(2).NewReader(1, []int{0, 1, 2, 3, 4, 5}).Next()
		f.must(err)
		expectColumns(t, mixed, mixedRows(t, 20), 0, 1, 2, 3, 4, 5)
		f.must(l.Close())
	}
}
