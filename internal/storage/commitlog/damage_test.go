package commitlog

import (
	"bytes"
	"slices"
	"syscall"
	"testing"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

// edited is a copy of the synced files with one of them changed.
func (f *fixture) edited(path string, edit func(data []byte) []byte) *vfs.Memory {
	fs := f.fs.Crash(nil)
	data, err := vfs.ReadFile(fs, path)
	f.must(err)
	f.must(vfs.WriteFile(fs, path, edit(data)))
	return fs
}

func flip(offset int) func([]byte) []byte {
	return func(data []byte) []byte { data[offset] ^= 0x10; return data }
}

func readBack(fs vfs.FS) ([]int64, error) {
	l, err := open(fs, testDir, clock.System{}, quiet, tinyLimits)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	rows, err := drain(l.Stream(1).NewReader(1, []int{0, 1}))
	return timesOf(rows), err
}

func TestEveryDamagedByteIsReported(t *testing.T) {
	f := newFixture(t, tinyLimits)
	s := f.define(1, events)
	f.insert(s, 1, 2)
	f.insert(s, upTo(40)...)
	f.must(f.Close())
	expect(t, len(f.paths(bulkSuffix)), 1)
	f.must(f.fs.Remove(testDir + "/" + reserveName)) // its bytes mean nothing
	for _, path := range f.paths("") {
		data, err := vfs.ReadFile(f.fs, path)
		f.must(err)
		for offset := range data {
			_, err := readBack(f.edited(path, flip(offset)))
			expectCode(t, err, sqlerr.DataCorrupted, path+`" is damaged at offset`)
		}
		_, err = readBack(f.edited(path, func([]byte) []byte { return data[:len(data)-1] }))
		expectCode(t, err, sqlerr.DataCorrupted, path)
		fs := f.fs.Crash(nil)
		f.must(fs.Remove(path))
		_, err = readBack(fs)
		expectCode(t, err, sqlerr.DataCorrupted, path+`" is missing`)
	}
}

func TestDamageSpoilsOnlyItsColumn(t *testing.T) {
	f := newFixture(t, defaultLimits)
	f.insert(f.define(1, events), 7)
	f.must(f.Close())
	f.reopen(f.edited(f.paths(segmentSuffix)[0], func(data []byte) []byte { return flip(bytes.Index(data, []byte(label(7))))(data) }))
	r := f.Stream(1).NewReader(1, []int{0})
	rows, err := r.Next()
	f.must(err)
	expectSlice(t, rows.Columns[0].Ints, []int64{7})
	_, err = r.AllColumns()
	expectCode(t, err, sqlerr.DataCorrupted, segmentSuffix)
}

func TestADamagedJournalIsToldFromATornOne(t *testing.T) {
	f := newFixture(t, defaultLimits)
	s, path := f.define(1, events), testDir+"/"+journalName(0)
	f.insert(s, 1)
	f.insert(s, 2)
	spoil := func(time int64) *vfs.Memory {
		return f.edited(path, func(data []byte) []byte { return flip(bytes.Index(data, []byte(label(time))))(data) })
	}
	_, err := readBack(spoil(1))
	expectCode(t, err, sqlerr.DataCorrupted, path)
	times, err := readBack(spoil(2))
	f.must(err)
	expectSlice(t, times, []int64{1})

	// The empty frame that follows the last has now reached the disk, and vouches for it.
	f.must(f.journal.files[0].Sync())
	_, err = readBack(spoil(2))
	expectCode(t, err, sqlerr.DataCorrupted, path)
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	f := newFixture(t, defaultLimits)
	f.insert(f.define(1, events), 1)
	for _, name := range []string{manifestName, journalName(1)} {
		fs := f.edited(testDir+"/"+name, func(data []byte) []byte {
			le.PutUint32(data[8:], Format+1)
			le.PutUint32(data[12:], checksum(data[:12]))
			return data
		})
		fs.Inject(func(op, path string) error {
			if slices.Contains([]string{"create", "write", "truncate", "rename", "remove"}, op) {
				t.Errorf("%s %s", op, path)
			}
			return nil
		})
		_, err := readBack(fs)
		expectCode(t, err, sqlerr.ObjectNotInPrerequisiteState, "newer")
	}
}

func TestADirectoryHasOneServer(t *testing.T) {
	_, err := readBack(newFixture(t, defaultLimits).fs)
	expectCode(t, err, sqlerr.ObjectInUse, "in use")
}

func failing(operation string, err error) func(op, path string) error {
	return func(op, _ string) error {
		if op == operation {
			return err
		}
		return nil
	}
}

func TestAFullDiskClears(t *testing.T) {
	f := newFixture(t, tinyLimits)
	s := f.define(1, events)
	f.insert(s, 1)
	f.fs.Inject(failing("write", syscall.ENOSPC))
	expectCode(t, f.tryInsert(s, 2), sqlerr.DiskFull, "no space")
	expectCode(t, f.tryInsert(s, upTo(100)...), sqlerr.DiskFull, "no space")
	expectCode(t, f.Checkpoint(), sqlerr.DiskFull, "no space")
	f.expectTimes(s, 1, 1)
	expect(t, len(f.paths(bulkSuffix)), 0)
	f.fs.Inject(nil)
	f.insert(s, 3)
	f.reopen(f.fs.Crash(nil))
	f.expectTimes(f.Stream(1), 1, 1, 3)
}

func TestAFailedSyncStopsWritesButNotReads(t *testing.T) {
	for _, sync := range []func(*fixture) error{
		func(f *fixture) error { return f.tryInsert(f.Stream(1), 2) },
		(*fixture).Checkpoint,
	} {
		f := newFixture(t, defaultLimits)
		s := f.define(1, events)
		f.insert(s, 1)
		f.fs.Inject(failing("sync", syscall.EIO))
		expectCode(t, sync(f), sqlerr.IOError, "sync")
		f.fs.Inject(nil)
		expectCode(t, f.tryInsert(s, 3), sqlerr.IOError, "sync")
		expectCode(t, f.Checkpoint(), sqlerr.IOError, "sync")
		head, err := f.Barrier()
		f.must(err)
		expect(t, head.Position, 2)
		f.expectTimes(s, 1, 1)
		f.reopen(f.fs.Crash(nil))
		f.expectTimes(f.Stream(1), 1, 1)
	}
}
