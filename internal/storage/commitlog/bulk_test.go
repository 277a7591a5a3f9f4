package commitlog

import (
	"math"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

// withRealPages is a fixture on the real file system, whose direct reads and writes insist on their alignment.
func withRealPages(t *testing.T) (f *fixture, dir string) {
	limits := tinyLimits
	limits.page, dir = 2*vfs.Alignment, t.TempDir()
	f = &fixture{t: t, clock: new(testClock)}
	l, err := open(vfs.OS{}, dir, f.clock, quiet, limits)
	f.must(err)
	f.Log = l
	t.Cleanup(func() { f.must(l.Close()) })
	return f, dir
}

func TestAFollowerReadsWhatHasLeftTheCache(t *testing.T) {
	f, _ := withRealPages(t)
	s, want := f.define(1, events), upTo(40_000)
	first, second := s.NewReader(0, []int{0, 1}), s.NewReader(0, []int{0, 1})
	f.commit(func(txn *Txn) {
		f.must(txn.Append(s, eventsAt(want[:10_000]...)))
		mark := txn.Savepoint()
		f.must(txn.Append(s, eventsAt(upTo(5000)...)))
		written, err := drain(txn.NewReader(s, []int{0, 1}))
		f.must(err)
		expectSlice(t, timesOf(written), append(upTo(10_000), upTo(5000)...))
		txn.RollbackTo(mark)
		f.must(txn.Append(s, eventsAt(want[10_000:]...)))
	})
	for _, r := range []*Reader{first, second, s.NewReader(0, []int{0, 1})} {
		rows, err := drain(r)
		f.must(err)
		expectSlice(t, timesOf(rows), want)
	}
}

func TestAFollowerChecksWhatItReadsBack(t *testing.T) {
	f, dir := withRealPages(t)
	s := f.define(1, events)
	follower := s.NewReader(0, []int{0, 1})
	f.insert(s, upTo(40_000)...)
	file, err := os.OpenFile(filepath.Join(dir, s.bulkFile(1).name()), os.O_WRONLY, 0)
	f.must(err)
	_, err = file.WriteAt([]byte{math.MaxUint8}, 1001)
	f.must(err)
	f.must(file.Close())
	if _, err := drain(follower); !sqlerr.Is(err, sqlerr.DataCorrupted) {
		t.Errorf("got %v, want the damage reported", err)
	}
}

// A page is written after the statement that filled it has returned, so its failure is another's.
func TestAWriteThatFailsLateLosesNothingBeforeASavepoint(t *testing.T) {
	f := newFixture(t, tinyLimits)
	s, want := f.define(1, events), upTo(2000)
	f.commit(func(txn *Txn) {
		f.must(txn.Append(s, eventsAt(want[:1000]...)))
		f.must(txn.spools[0].writer.wait())
		f.fs.Inject(failing("write", syscall.EIO))
		f.must(txn.Append(s, eventsAt(want[1000:]...)))
		mark := txn.Savepoint()
		if err := txn.Append(s, eventsAt(upTo(1000)...)); !sqlerr.Is(err, sqlerr.IOError) {
			t.Errorf("got %v, want the failure of the write", err)
		}
		f.fs.Inject(nil)
		txn.RollbackTo(mark)
	})
	f.reopen(f.fs.Crash(nil))
	f.expectTimes(f.Stream(1), 0, want...)
}
