package main

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/vfs"
)

type backupCommand struct {
	Dir string `arg:"" help:"Where to put the copy: a directory that is new or empty."`
	connection
}

func (*backupCommand) Help() string {
	return `Writers go on meanwhile. It takes a superuser.

Example:

  aurora-sql backup /backups/aurora-monday`
}

func (c *backupCommand) Run(ctx context.Context) error {
	if entries, _ := os.ReadDir(c.Dir); len(entries) > 0 {
		return fmt.Errorf("directory %s is not empty", c.Dir)
	}
	conn, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := (vfs.OS{}).MkdirAll(c.Dir); err != nil {
		return err
	}
	files, err := receiveBackup(ctx, conn, c.Dir)
	if err != nil {
		for _, path := range files {
			_ = os.Remove(path) // without its manifest, which comes last, no server takes it for a backup
		}
		return err
	}
	fmt.Printf("Copied %d files. To use them: aurora-sql serve --data %s\n", len(files), c.Dir)
	return nil
}

// receiveBackup gives the files that it has made, even if it fails.
func receiveBackup(ctx context.Context, conn *pgconn.PgConn, dir string) (files []string, err error) {
	stream, sink := io.Pipe()
	copied := make(chan struct{})
	defer func() {
		stream.Close()
		<-copied
	}()
	go func() {
		defer close(copied)
		_, err := conn.CopyTo(ctx, sink, "BACKUP TO STDOUT")
		sink.CloseWithError(err)
	}()
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, stream) // for the statement's own verdict
			return files, errors.Join(err, vfs.OS{}.SyncDir(dir))
		} else if err != nil {
			return files, err
		}
		files = append(files, filepath.Join(dir, filepath.Base(header.Name)))
		if err := writeDurably(files[len(files)-1], archive); err != nil {
			return files, err
		}
	}
}

func writeDurably(path string, contents io.Reader) error {
	file, err := vfs.OS{}.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.NewOffsetWriter(file, 0), contents)
	return errors.Join(err, file.Sync(), file.Close())
}
