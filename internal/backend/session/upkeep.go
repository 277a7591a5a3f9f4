package session

import (
	"archive/tar"
	"context"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
)

func (s *Session) checkpoint(ctx context.Context) error {
	if !s.policy().HasRightsOf(s.settings.identity.Current, access.Checkpoint) {
		return sqlerr.New(sqlerr.InsufficientPrivilege, "must be superuser or have privileges of pg_checkpoint to do CHECKPOINT")
	}
	return s.Database.Engine.Checkpoint(ctx)
}

// backup sends a data directory as a tar archive, in the manner of COPY TO STDOUT.
func (s *Session) backup(ctx context.Context) error {
	if !s.policy().IsSuperuser(s.settings.identity.Current) { // it has the verifiers of passwords too
		return sqlerr.New(sqlerr.InsufficientPrivilege, "must be superuser to take a backup")
	}
	s.client.BeginCopyOut(1, true)
	archive := tar.NewWriter(copyData{ctx, s})
	err := s.Database.Engine.Backup(ctx, func(name string, size int64, contents io.Reader) error {
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: s.Clock.Now()}); err != nil {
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
	s.client.EndCopyOut()
	return nil
}

// copyData sends each write as a message.
type copyData struct {
	ctx     context.Context
	session *Session
}

func (c copyData) Write(data []byte) (n int, err error) {
	if c.ctx.Err() != nil {
		return 0, context.Cause(c.ctx)
	}
	s := c.session
	if s.buffer, err = (&pgproto3.CopyData{Data: data}).Encode(s.buffer[:0]); err != nil {
		return 0, err
	}
	return len(data), s.client.Send(s.buffer)
}
