package files

import (
	"bufio"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

// draftName is hidden, and has an extension that no reader takes.
func draftName(name string) string { return "." + name + ".tmp" }

// checkWritable looks at the nearest directory that exists, since the rest are made with the first file.
func (d *directory) checkWritable(context.Context) error {
	for dir := d.path; ; dir = filepath.Dir(dir) {
		_, info, err := resolve(dir)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return err
		case !info.IsDir():
			return sqlerr.New(sqlerr.WrongObjectType, "%q is not a directory", dir)
		}
		if err := unix.Access(dir, unix.W_OK|unix.X_OK); err != nil {
			return explain(&fs.PathError{Op: "write to", Path: dir, Err: err})
		}
		return nil
	}
}

func (d *directory) exists(_ context.Context, name string) (bool, error) {
	_, err := os.Lstat(filepath.Join(d.path, name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, explain(err)
}

func (d *directory) firstAfter(_ context.Context, prefix, after string) (string, error) {
	entries, err := os.ReadDir(d.path) // in the order of their names
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && name > after {
			return name, nil
		}
	}
	return "", explain(err)
}

// create leaves it to the server's umask who may read the file, as files are written for other programs.
func (d *directory) create(ctx context.Context, name string) (draft, error) {
	if err := d.checkWritable(ctx); err != nil {
		return nil, err
	}
	if err := vfs.MkdirAll(d.path, 0o777); err != nil {
		return nil, explain(err)
	}
	created, err := os.OpenFile(filepath.Join(d.path, draftName(name)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, explain(err)
	}
	return &localDraft{name: name, file: created, buffer: bufio.NewWriterSize(created, 256<<10)}, nil
}

type localDraft struct {
	name   string
	file   *os.File
	buffer *bufio.Writer
}

func (d *localDraft) Write(data []byte) (int, error) {
	n, err := d.buffer.Write(data)
	return n, explain(err)
}

// finish makes sure that the draft is still there, since one that has gone is later taken to have been published.
func (d *localDraft) finish() (*intent, error) {
	for _, step := range []func() error{
		d.buffer.Flush, d.file.Sync, d.file.Close,
		func() error { return vfs.OS{}.SyncDir(filepath.Dir(d.file.Name())) },
		func() error { _, err := os.Lstat(d.file.Name()); return err },
	} {
		if err := step(); err != nil {
			return nil, explain(err)
		}
	}
	return &intent{Name: d.name}, nil
}

func (d *localDraft) abandon() {
	d.file.Close()
	os.Remove(d.file.Name())
}

func (d *directory) publish(_ context.Context, finished *intent) error {
	err := os.Rename(filepath.Join(d.path, draftName(finished.Name)), filepath.Join(d.path, finished.Name))
	if errors.Is(err, fs.ErrNotExist) {
		// A crash may have come between the renaming and the sync.
		if err = (vfs.OS{}).SyncDir(d.path); err == nil || errors.Is(err, fs.ErrNotExist) {
			return errNoDraft
		}
	} else if err == nil {
		err = vfs.OS{}.SyncDir(d.path)
	}
	return explain(err)
}

func (d *directory) discardDrafts(_ context.Context, prefix string) error {
	entries, err := os.ReadDir(d.path)
	for _, entry := range entries {
		if name := entry.Name(); err == nil && strings.HasPrefix(name, "."+prefix) && strings.HasSuffix(name, ".tmp") {
			err = os.Remove(filepath.Join(d.path, name))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return explain(err)
}
