package state

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

const (
	suffix      = ".state"
	draftSuffix = ".state.new"
)

// Store holds the checkpoint files in a data directory, each known by a name. One goroutine at a time may change it.
type Store struct {
	FS  vfs.FS
	Dir string
}

func (s Store) path(file string) string { return filepath.Join(s.Dir, file) }

// ErrMissing is the error for a file that should be there.
func (s Store) ErrMissing(name string) error {
	return sqlerr.New(sqlerr.DataCorrupted, "file %q is missing", s.path(name+suffix)).
		WithHint("Restore the data directory from a backup.")
}

// Load restores a file, and gives its size, which is 0 if there is none.
func (s Store) Load(name string, visit func(*Archive)) (size int64, err error) {
	path := s.path(name + suffix)
	file, err := s.FS.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, vfs.Explain(err)
	}
	defer file.Close()
	if size, err = file.Size(); err == nil {
		err = Load(io.NewSectionReader(file, 0, size), size, path, visit)
	}
	return size, vfs.Explain(err)
}

// Draft is a new version of a file, which takes effect only when it is published.
type Draft struct {
	Size  int64
	store Store
	name  string
}

// Draft writes a new version of a file, without syncing it.
func (s Store) Draft(name string, visit func(*Archive)) (*Draft, error) {
	file, err := s.FS.Create(s.path(name + draftSuffix))
	if err != nil {
		return nil, vfs.Explain(err)
	}
	defer file.Close()
	d := &Draft{store: s, name: name}
	if err = Save(io.NewOffsetWriter(file, 0), visit); err == nil {
		d.Size, err = file.Size()
	}
	if err != nil {
		d.Discard()
		return nil, vfs.Explain(err)
	}
	return d, nil
}

// Name is the name of the file that the draft is to replace.
func (d *Draft) Name() string { return d.name }

// Discard removes a draft, unless it has been published.
func (d *Draft) Discard() {
	_ = d.store.FS.Remove(d.store.path(d.name + draftSuffix)) // if this fails, RemoveUnused removes it
}

func (d *Draft) sync() error {
	file, err := d.store.FS.Open(d.store.path(d.name + draftSuffix))
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

// Publish syncs drafts and renames each over its older version. After an error or a crash, each file is whole in one
// version or the other.
func (s Store) Publish(drafts []*Draft) error {
	for _, d := range drafts {
		if err := d.sync(); err != nil {
			return vfs.Explain(err)
		}
		if err := s.FS.Rename(s.path(d.name+draftSuffix), s.path(d.name+suffix)); err != nil {
			return vfs.Explain(err)
		}
	}
	return vfs.Explain(s.FS.SyncDir(s.Dir))
}

// RemoveUnused removes all drafts, and the files that are not wanted.
func (s Store) RemoveUnused(wanted func(name string) bool) error {
	files, err := s.FS.List(s.Dir)
	for _, file := range files {
		if name, isState := strings.CutSuffix(file, suffix); isState && !wanted(name) || strings.HasSuffix(file, draftSuffix) {
			err = errors.Join(err, s.FS.Remove(s.path(file)))
		}
	}
	return vfs.Explain(err)
}
