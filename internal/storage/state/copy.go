package state

import (
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"aurora-sql/internal/base/vfs"
)

// Copy is a snapshot of a store's files, for a backup. There may be more files than the process can have open, so it
// opens each only to send it, or when Preserve says that the file is about to change.
type Copy struct {
	store Store
	names []string

	mu     sync.Mutex
	unsent map[string]vfs.File // nil until it is opened
	err    error               // from the first file that could not be opened
}

// Copy lists the files. It fails if one that is required is missing.
func (s Store) Copy(required []string) (*Copy, error) {
	files, err := s.FS.List(s.Dir)
	if err != nil {
		return nil, vfs.Explain(err)
	}
	c := &Copy{store: s, unsent: map[string]vfs.File{}}
	for _, file := range files {
		if name, isState := strings.CutSuffix(file, suffix); isState {
			c.unsent[name] = nil
		}
	}
	for _, name := range required {
		if _, found := c.unsent[name]; !found {
			return nil, s.ErrMissing(name)
		}
	}
	c.names = slices.Sorted(maps.Keys(c.unsent))
	return c, nil
}

// Preserve must be called before a file is replaced or removed. Any goroutine may call it.
func (c *Copy) Preserve(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if file, wanted := c.unsent[name]; wanted && file == nil && c.err == nil {
		c.unsent[name], c.err = c.store.FS.Open(c.store.path(name + suffix))
	}
}

// Send hands over each file, once its checksums have been verified.
func (c *Copy) Send(send func(name string, size int64, contents io.Reader) error) error {
	for _, name := range c.names {
		if err := c.sendFile(name, send); err != nil {
			return vfs.Explain(err)
		}
	}
	return nil
}

func (c *Copy) sendFile(name string, send func(name string, size int64, contents io.Reader) error) error {
	file, err := c.take(name)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Size()
	if err != nil {
		return err
	}
	if err := Verify(io.NewSectionReader(file, 0, size), size, c.store.path(name+suffix)); err != nil {
		return err
	}
	return send(name+suffix, size, io.NewSectionReader(file, 0, size))
}

func (c *Copy) take(name string) (vfs.File, error) {
	c.Preserve(name)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return nil, c.err
	}
	defer delete(c.unsent, name)
	return c.unsent[name], nil
}

// Close closes the files that have not been sent.
func (c *Copy) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, file := range c.unsent {
		if file != nil {
			file.Close()
		}
	}
	clear(c.unsent)
}
