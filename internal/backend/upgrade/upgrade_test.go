package upgrade

import (
	"errors"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/storage/commitlog"
)

const (
	dataDir  = "data"
	released = "../../../conformance/simulation/testdata/format-1/data"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func releasedDisk(t *testing.T) *vfs.Memory {
	disk := &vfs.Memory{}
	entries, err := os.ReadDir(released)
	check(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(released, entry.Name()))
		check(t, err)
		check(t, vfs.WriteFile(disk, filepath.Join(dataDir, entry.Name()), data))
	}
	check(t, disk.SyncDir(dataDir))
	return disk
}

func withSteps(t *testing.T, list ...step) {
	usual := steps
	t.Cleanup(func() { steps = usual })
	steps = list
}

// mark shows how often it has run, in the comment of stream a.
func mark(snapshot *catalog.Snapshot, _ *slog.Logger) (*catalog.Snapshot, error) {
	stream := snapshot.Lookup(catalog.PublicSchema, "a").Copy()
	stream.Comment += "upgraded"
	return snapshot.With(stream), nil
}

// start opens and upgrades a directory, and gives the comment of stream a.
func start(disk vfs.FS) (comment string, err error) {
	log, err := commitlog.Open(disk, dataDir, clock.System{}, slog.New(slog.DiscardHandler))
	if err != nil {
		return "", err
	}
	defer log.Close()
	storedAs := func(r *catalog.Relation) commitlog.Definition {
		return commitlog.Definition{Columns: r.StoredTypes(), EventTime: r.Time}
	}
	if err := Run(log, storedAs, slog.New(slog.DiscardHandler)); err != nil {
		return "", err
	}
	snapshot, err := catalog.Load(log.Metadata())
	if err != nil {
		return "", err
	}
	return snapshot.Lookup(catalog.PublicSchema, "a").Comment, nil
}

func TestACrashAtAnyCallLeavesOneUpgrade(t *testing.T) {
	withSteps(t, mark)
	for crashAt, crashed := 1, true; crashed; crashAt++ {
		disk, calls := releasedDisk(t), 0
		disk.Inject(func(string, string) error {
			if calls++; calls >= crashAt {
				return syscall.EIO
			}
			return nil
		})
		_, _ = start(disk) // it fails once the disk has stopped
		crashed = calls >= crashAt
		for seed := range uint64(4) {
			comment, err := start(disk.Crash(rand.New(rand.NewPCG(seed, uint64(crashAt)))))
			if err != nil || comment != "upgraded" {
				t.Fatalf("after a crash at call %d: %q, %v", crashAt, comment, err)
			}
		}
	}
}

func TestOnlyAnUpgradeThatSucceedsRaisesTheFormat(t *testing.T) {
	disk, failure := releasedDisk(t), errors.New("the step failed")
	expectFormat := func(want byte) {
		t.Helper()
		manifest, err := vfs.ReadFile(disk, filepath.Join(dataDir, "MANIFEST"))
		if check(t, err); manifest[len("AURORLOG")] != want {
			t.Fatalf("the manifest begins %q, want format %d", manifest[:12], want)
		}
	}
	withSteps(t, mark, func(*catalog.Snapshot, *slog.Logger) (*catalog.Snapshot, error) { return nil, failure })
	if _, err := start(disk); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	expectFormat(1)
	withSteps(t, mark)
	if comment, err := start(disk); err != nil || comment != "upgraded" {
		t.Fatalf("got %q, %v", comment, err)
	}
	expectFormat(2)
}
