package files

import (
	"context"
	"errors"
	"fmt"
	"hash/crc64"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"syscall"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/storage/commitlog"
)

// directory is a store on the server's machine. Its own path may lead through symbolic links, but none within it is
// followed: whoever may put files there could otherwise have the server read any other.
type directory struct {
	path string
	root *os.Root // of the last listing; the parent, if the path names one file
}

func (d *directory) close() {
	if d.root != nil {
		d.root.Close()
	}
}

// explain gives an error of the file system the SQLSTATE that PostgreSQL does.
func explain(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return sqlerr.New(sqlerr.UndefinedFile, "could not %w", err)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return sqlerr.New(sqlerr.InsufficientPrivilege, "could not %w", err)
	case errors.Is(err, syscall.ENOTDIR):
		return sqlerr.New(sqlerr.WrongObjectType, "could not %w", err)
	}
	return vfs.Explain(err)
}

// resolve follows the links in a path, and keeps connectors out of data directories. A source would find every secret
// there, and a sink could do damage.
func resolve(name string) (string, fs.FileInfo, error) {
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", nil, explain(err)
	}
	for dir := resolved; ; dir = filepath.Dir(dir) {
		if commitlog.IsDataDirectory(dir) {
			return "", nil, sqlerr.New(sqlerr.InsufficientPrivilege, "%q is in a server's data directory", name)
		}
		if dir == "/" {
			info, err := os.Stat(resolved)
			return resolved, info, explain(err)
		}
	}
}

// reopen opens the root again, since the path may have come to name another. It gives the name of the file if there is only one.
func (d *directory) reopen() (only string, err error) {
	resolved, info, err := resolve(d.path)
	switch {
	case err != nil:
		return "", err
	case info.Mode().IsRegular():
		resolved, only = filepath.Split(resolved)
	case !info.IsDir():
		return "", sqlerr.New(sqlerr.WrongObjectType, "%q is neither a directory nor a regular file", d.path)
	}
	d.close()
	d.root, err = os.OpenRoot(resolved)
	return only, explain(err)
}

func (d *directory) checkReadable(context.Context) error {
	_, err := d.reopen()
	return err
}

func (d *directory) list(ctx context.Context, selected selection) (*listing, error) {
	only, err := d.reopen()
	if err != nil {
		return nil, err
	}
	found := &listing{}
	if only == "" {
		return found, d.walk(ctx, ".", selected, found)
	}
	info, err := d.root.Lstat(only)
	if err != nil {
		return nil, explain(err)
	}
	return found, found.add(file{only, versionOf(info)})
}

func (d *directory) walk(ctx context.Context, dir string, selected selection, found *listing) error {
	opened, err := d.root.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	switch {
	case dir != "." && errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return explain(err)
	}
	defer opened.Close()
	for ctx.Err() == nil {
		entries, err := opened.Readdir(1024)
		switch {
		case errors.Is(err, io.EOF), dir != "." && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return explain(err)
		}
		for _, info := range entries {
			if err := d.visit(ctx, path.Join(dir, info.Name()), info, selected, found); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (d *directory) visit(ctx context.Context, name string, info fs.FileInfo, selected selection, found *listing) error {
	switch {
	case info.IsDir() && (!selected.enters(name) || name == "lost+found"):
	case info.IsDir() && commitlog.IsDataDirectory(filepath.Join(d.root.Name(), name)):
		found.passedOver = fmt.Sprintf("%q is a server's data directory", name)
	case info.IsDir():
		return d.walk(ctx, name, selected, found)
	case !selected.takes(name):
	case !info.Mode().IsRegular():
		found.passedOver = fmt.Sprintf("%q is a symbolic link or a special file", name)
	default:
		return found.add(file{name, versionOf(info)})
	}
	return nil
}

func versionOf(info fs.FileInfo) version {
	return version{Size: info.Size(), Modified: info.ModTime().UnixNano(), Inode: info.Sys().(*syscall.Stat_t).Ino}
}

func (d *directory) open(_ context.Context, f file) (contents, error) {
	// If a FIFO has taken the file's place, opening it must not wait for a writer.
	opened, err := d.root.OpenFile(f.name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, explain(err)
	}
	local := &localFile{File: opened}
	info, err := opened.Stat()
	if err == nil && (!info.Mode().IsRegular() || versionOf(info).Inode != f.Inode) {
		err = &fs.PathError{Op: "open", Path: f.name, Err: fs.ErrNotExist}
	}
	if err == nil {
		local.opened = versionOf(info)
		local.id, err = vfs.Identity(opened)
	}
	if err != nil {
		opened.Close()
		return nil, explain(err)
	}
	return local, nil
}

type localFile struct {
	*os.File
	opened version
	id     string
}

func (f *localFile) version() version { return f.opened }

func (f *localFile) identity() string { return f.id }

// sampled is how much of each end of a file makes its fingerprint, so that a large one which grows is not read again each time.
const sampled = 64 << 10

func (f *localFile) fingerprint(size int64) (string, error) {
	sum, tail := crc64.New(crc64.MakeTable(crc64.ECMA)), max(sampled, size-sampled)
	ends := io.MultiReader(io.NewSectionReader(f, 0, min(size, sampled)), io.NewSectionReader(f, tail, max(size-tail, 0)))
	_, err := io.Copy(sum, ends)
	return strconv.FormatUint(sum.Sum64(), 36), explain(err)
}
