package commitlog

import (
	"io"
	"strings"
	"sync"
	"syscall"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

func TestAJournalWithNoRoomToOverwriteLosesOnlyTheFailedCommits(t *testing.T) {
	f := newFixture(t, tinyLimits)
	s, spared := f.define(1, events), f.define(2, events)
	f.insert(s, 1)
	f.must(f.journal.preallocate(10_000, 0)) // so that it need not grow
	f.fs.Inject(func(op, path string) error {
		if op == "write" && strings.Contains(path, "journal") {
			return syscall.EFBIG
		}
		return nil
	})
	var writers sync.WaitGroup
	for _, rows := range []int{1, 100, 2, 100} {
		writers.Go(func() { expectCode(t, f.tryInsert(s, upTo(rows)...), sqlerr.DiskFull, "too large") })
	}
	writers.Wait()
	txn := f.Begin()
	txn.Drop(2)
	txn.BeforeVisible(func() { t.Error("a commit that failed was announced") })
	_, err := txn.Commit(true)
	expectCode(t, err, sqlerr.DiskFull, "too large")
	expect(t, len(f.paths(bulkSuffix)), 0)

	f.fs.Inject(nil)
	expect(t, f.insert(s, 3).Position, 4)
	f.insert(spared, 4)
	f.expectTimes(s, 1, 1, 3)
	f.reopen(f.fs.Crash(nil))
	f.expectTimes(f.Stream(1), 1, 1, 3)
	f.expectTimes(f.Stream(2), 1, 4)
}

func TestABackupReportsALostSegmentAsDamage(t *testing.T) {
	f := newFixture(t, defaultLimits)
	f.insert(f.define(1, events), 1)
	f.must(f.Checkpoint())
	path := f.paths(segmentSuffix)[0]
	short, without := f.edited(path, func(data []byte) []byte { return data[:len(data)-1] }), f.fs.Crash(nil)
	f.must(without.Remove(path))
	for _, disk := range []*vfs.Memory{short, without} {
		f.reopen(disk)
		backup := f.Backup()
		expectCode(t, backup.SendStreams(func(string, int64, io.Reader) error { return nil }), sqlerr.DataCorrupted, path)
		backup.Close()
	}
}
