package statement

import (
	"archive/tar"
	"context"
	"io"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
)

// backup sends the client a copy of the data directory, as a tar archive.
func (c *Compiler) backup(ctx context.Context) error {
	if !c.session.Transactions.Policy().IsSuperuser(c.session.Env.Role()) { // the archive includes the password verifiers
		return sqlerr.New(sqlerr.InsufficientPrivilege, "must be superuser to take a backup")
	}
	out, err := c.session.Client.Archive()
	if err != nil {
		return err
	}
	archive := tar.NewWriter(cancelableWriter{ctx, out})
	err = c.session.Database.Maintenance().Backup(ctx, func(name string, size int64, contents io.Reader) error {
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: datetime.ToTime(c.session.Env.Now())}); err != nil {
			return err
		}
		_, err := io.Copy(archive, contents)
		return err
	})
	if err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return out.Close()
}

// cancelableWriter fails once its context has ended.
type cancelableWriter struct {
	ctx context.Context
	to  io.Writer
}

func (w cancelableWriter) Write(data []byte) (int, error) {
	if w.ctx.Err() != nil {
		return 0, context.Cause(w.ctx)
	}
	return w.to.Write(data)
}
