package vfs

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBothBehaveAlike(t *testing.T) {
	for _, disk := range []FS{OS{}, new(Memory)} {
		dir := filepath.Join(t.TempDir(), "a", "b")
		must(t, disk.MkdirAll(dir))
		lock, err := disk.Lock(dir)
		must(t, err)
		if _, err := disk.Lock(dir); err == nil || !strings.Contains(err.Error(), "in use") {
			t.Errorf("%T: a second lock gave %v", disk, err)
		}
		must(t, lock.Close())
		lock, err = disk.Lock(dir)
		must(t, err)
		must(t, lock.Close())

		must(t, WriteFile(disk, dir+"/old", []byte("abcdef")))
		must(t, disk.Rename(dir+"/old", dir+"/new"))
		file, err := disk.Open(dir + "/new")
		must(t, err)
		must(t, file.Truncate(2))
		_, err = file.WriteAt([]byte("z"), 3)
		must(t, errors.Join(err, file.Close(), disk.SyncDir(dir)))
		data, err := ReadFile(disk, dir+"/new")
		must(t, err)
		names, err := disk.List(dir)
		must(t, err)
		names = slices.DeleteFunc(names, func(name string) bool { return name == LockName })
		if string(data) != "ab\x00z" || !slices.Equal(names, []string{"new"}) {
			t.Errorf("%T: read %q from %v", disk, data, names)
		}
		must(t, disk.Remove(dir+"/new"))
		if _, err := disk.Open(dir + "/new"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%T: a removed file gave %v", disk, err)
		}
	}
}

func TestACrashLosesOrTearsOnlyWhatIsUnsynced(t *testing.T) {
	var disk Memory
	must(t, WriteFile(&disk, "/d/kept", []byte("synced")))
	must(t, disk.SyncDir("/d"))
	must(t, WriteFile(&disk, "/d/unnamed", nil))
	file, err := disk.Open("/d/kept")
	must(t, err)
	_, err = file.WriteAt(bytes.Repeat([]byte("x"), 500), 6)
	must(t, err)

	outcomes, listings := map[int]bool{}, map[int]bool{}
	for seed := range uint64(50) {
		after := disk.Crash(rand.New(rand.NewPCG(seed, 0)))
		data, err := ReadFile(after, "/d/kept")
		if err != nil || !bytes.HasPrefix(data, []byte("synced")) {
			t.Fatalf("seed %d left %q, %v", seed, data, err)
		}
		names, _ := after.List("/d")
		outcomes[bytes.Count(data, []byte("x"))], listings[len(names)] = true, true
	}
	if !outcomes[0] || !outcomes[500] || len(outcomes) < 3 || len(listings) != 2 {
		t.Errorf("bytes that survived: %v; names: %v", outcomes, listings)
	}
}

func TestAFailedSyncCannotBeMadeGood(t *testing.T) {
	var disk Memory
	file, err := disk.Create("/d/f")
	must(t, errors.Join(err, disk.SyncDir("/d")))
	disk.FailCalls(2, 1, syscall.EIO)
	_, err = file.WriteAt([]byte("lost"), 0)
	must(t, err)
	if err := file.Sync(); !errors.Is(err, syscall.EIO) {
		t.Fatalf("the second call gave %v", err)
	}
	must(t, file.Sync())
	if data, err := ReadFile(disk.Crash(nil), "/d/f"); err != nil || len(data) > 0 {
		t.Errorf("the crash left %q, %v", data, err)
	}
}

// NFS shares only the lock on the file, and the last release takes only that on the directory.
func TestEitherLockKeepsASecondServerOut(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, LockName)} {
		lock, err := OS{}.Lock(dir)
		must(t, err)
		other, err := os.Open(path)
		must(t, err)
		if err := flock(other); !errors.Is(err, syscall.EWOULDBLOCK) {
			t.Errorf("locking %s gave %v", path, err)
		}
		must(t, errors.Join(lock.Close(), flock(other)))
		if _, err := (OS{}).Lock(dir); err == nil || !strings.Contains(err.Error(), "in use") {
			t.Errorf("with %s locked, got %v", path, err)
		}
		must(t, other.Close())
	}
}

func TestAFileKeepsItsIdentityAndACopyHasAnother(t *testing.T) {
	for _, disk := range []FS{OS{}, new(Memory)} {
		dir := t.TempDir()
		identity := func(name string) string {
			file, err := disk.Open(dir + name)
			must(t, err)
			defer file.Close()
			id, err := file.Identity()
			must(t, err)
			return id
		}
		must(t, WriteFile(disk, dir+"/a", []byte("x")))
		before := identity("/a")
		must(t, errors.Join(disk.Rename(dir+"/a", dir+"/b"), WriteFile(disk, dir+"/a", []byte("x"))))
		if identity("/b") != before || identity("/a") == before {
			t.Errorf("%T: %s became %s, and its copy is %s", disk, before, identity("/b"), identity("/a"))
		}
	}
}
