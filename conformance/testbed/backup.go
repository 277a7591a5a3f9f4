package testbed

import (
	"os"
	"testing"

	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/server"
)

// Restorable is a server whose data directory is on disk, so that it can be copied.
type Restorable struct {
	*Server
	t      testing.TB
	config *server.Config
}

// StartRestorable is Start for a test of backups.
func StartRestorable(t testing.TB) *Restorable {
	r := &Restorable{t: t}
	r.Server = Start(t, func(c *server.Config) { r.config, c.FS, c.DataDir = c, vfs.OS{}, t.TempDir() })
	return r
}

// BackUp stops the server, copies its data directory, and lets it go on. The result starts it from the copy instead.
func (r *Restorable) BackUp() (restore func()) {
	r.Stop()
	copied := r.t.TempDir()
	Check(r.t, os.CopyFS(copied, os.DirFS(r.config.DataDir)))
	r.Resume()
	return func() {
		r.Stop()
		r.config.DataDir = copied
		r.Resume()
	}
}
