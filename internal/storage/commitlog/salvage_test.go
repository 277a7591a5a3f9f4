package commitlog

import (
	"bytes"
	"slices"
	"strings"
	"syscall"
	"testing"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

const journalPath = testDir + "/journal-0"

// kill ends the process and not the machine, so all that was written stays.
func (f *fixture) kill() {
	f.background.Wait()
	f.fs.Inject(func(string, string) error { return syscall.EIO })
	_ = f.Close()
	f.fs.Inject(nil)
	f.logged.Reset()
}

func (f *fixture) read(path string) []byte {
	data, err := vfs.ReadFile(f.fs, path)
	f.must(err)
	return data
}

// cutJournalAt cuts the journal in the frame of a row.
func (f *fixture) cutJournalAt(time int64) {
	before, _, _ := bytes.Cut(f.read(journalPath), []byte(label(time)))
	f.must(vfs.WriteFile(f.fs, journalPath, before))
}

func (f *fixture) expectLogged(text string) {
	f.t.Helper()
	if !strings.Contains(f.logged.String(), text) {
		f.t.Fatalf("the log lacks %q:\n%s", text, &f.logged)
	}
}

func TestCommitsThatTheJournalHasLostComeFromTheSegments(t *testing.T) {
	for _, spoil := range []func(*fixture){
		func(f *fixture) { f.cutJournalAt(2) },
		func(f *fixture) { f.must(vfs.WriteFile(f.fs, journalPath, fileHeader(Format))) },
		func(f *fixture) {
			data := f.read(journalPath)
			before, _, _ := bytes.Cut(data, []byte(label(2)))
			clear(data[len(before):])
			f.must(vfs.WriteFile(f.fs, journalPath, data))
		},
	} {
		limits := tinyLimits
		limits.journal = 1 << 20
		f := newFixture(t, limits)
		a, b := f.define(1, events), f.define(2, events)
		f.must(f.Checkpoint())
		var want []int64
		for time := range int64(60) { // enough for several segments
			f.insert(a, time)
			want = append(want, time)
		}
		f.commit(func(txn *Txn) {
			f.must(txn.Append(a, eventsAt(60)))
			f.must(txn.Append(b, eventsAt(upTo(100)...))) // in bulk
		})
		f.kill()
		spoil(f)
		f.reopen(f.fs)
		f.expectLogged("recovered commits")
		f.reopen(f.fs.Crash(nil))
		f.expectTimes(f.Stream(1), 1, append(want, 60)...)
		f.expectTimes(f.Stream(2), 1, upTo(100)...)
	}
}

func TestACutThatTakesNoFrameIsHarmless(t *testing.T) {
	f := newFixture(t, defaultLimits)
	f.insert(f.define(1, events), 1)
	f.kill()
	f.must(vfs.WriteFile(f.fs, journalPath, f.read(journalPath)[:4096]))
	f.reopen(f.fs)
	expect(t, f.Head().Position, 2)
}

func TestACutJournalThatCannotBeMadeGoodStopsTheStart(t *testing.T) {
	f := newFixture(t, defaultLimits)
	s := f.define(1, events)
	f.insert(s, 1)
	f.commit(func(txn *Txn) {
		txn.Put("progress", []byte("only the journal has this"))
		f.must(txn.Append(s, eventsAt(2)))
	})
	f.insert(s, 3, 4)
	f.kill()
	f.cutJournalAt(2)
	segment := f.read(testDir + "/1-0.seg")
	_, err := readBack(f.fs)
	expectCode(t, err, sqlerr.DataCorrupted, "commit 3 cannot be recovered")
	expectSlice(t, f.read(testDir+"/1-0.seg"), segment)

	f.must(vfs.WriteFile(f.fs, testDir+"/"+acceptLossName, nil))
	f.reopen(f.fs)
	f.expectTimes(f.Stream(1), 1, 1)
	f.expectLogged("stream=1 rows=3 from=3 to=4 kept_in=/data/dropped-")
	kept := slices.DeleteFunc(f.paths(""), func(path string) bool { return !strings.Contains(path, "dropped-") })
	expect(t, bytes.Contains(f.read(kept[0]), []byte(label(4))), true)
	expect(t, len(f.paths(acceptLossName)), 0)
	_, skipped := f.Skipped(3)
	expect(t, skipped, true)
}

func TestHalfACommitIsNotSalvaged(t *testing.T) {
	f := newFixture(t, defaultLimits)
	a, b := f.define(1, events), f.define(2, events)
	journal := f.read(journalPath)
	f.commit(func(txn *Txn) {
		f.must(txn.Append(a, eventsAt(1)))
		f.must(txn.Append(b, eventsAt(2)))
	})
	f.kill()
	f.must(vfs.WriteFile(f.fs, journalPath, journal))
	f.must(f.fs.Remove(testDir + "/2-0.seg"))
	f.reopen(f.fs)
	f.expectLogged("stream=1 rows=1 from=3 to=3")
	expect(t, f.Head().Position, 2)
	f.expectTimes(f.Stream(1), 1)
}

func TestACommitThatFailedIsNotSalvaged(t *testing.T) {
	f := newFixture(t, defaultLimits)
	s := f.define(1, events)
	f.insert(s, 1)
	f.fs.Inject(func(op, path string) error {
		if op == "write" && path == journalPath {
			return syscall.ENOSPC
		}
		return nil
	})
	expectCode(t, f.tryInsert(s, 2), sqlerr.DiskFull, "no space")
	f.kill()
	f.reopen(f.fs)
	f.expectTimes(f.Stream(1), 1, 1)
}

func TestAFailedBackgroundCheckpointIsReported(t *testing.T) {
	f := newFixture(t, tinyLimits)
	s := f.define(1, events)
	f.fs.Inject(failing("rename", syscall.EIO))
	for time := range int64(30) {
		f.insert(s, time)
		f.background.Wait()
	}
	expect(t, f.CheckpointFailures() > 1, true)
	expect(t, strings.Count(f.logged.String(), "a checkpoint of the log failed"), 1)
	f.fs.Inject(nil)
}
