package commitlog

import (
	"bytes"
	"io"

	"aurora-sql/internal/base/vfs"
)

// Backup is a snapshot of the log. Until it is closed, none of its files is deleted.
type Backup struct {
	log      *Log
	manifest *manifest
}

// SendFile receives one file of a backup.
type SendFile func(name string, size int64, contents io.Reader) error

// Backup takes a snapshot of the commits that are visible now. It does not block later commits.
func (l *Log) Backup() *Backup {
	l.files.pin()
	m, _ := l.snapshot() // a log that has failed can still be backed up
	m.File = "backup"
	return &Backup{l, m}
}

// Close lets the log delete the backup's files again.
func (b *Backup) Close() { b.log.files.unpin() }

// SendStreams sends the files that hold rows, each once all its checksums have been verified.
func (b *Backup) SendStreams(send SendFile) error {
	v := newVerifier(b.log.files)
	defer v.release()
	for _, stored := range b.manifest.Streams {
		for i, seg := range stored.Segments {
			end := stored.End
			if i+1 < len(stored.Segments) {
				end = stored.Segments[i+1].Start
			}
			err := v.segment(stored.stream.segmentFile(seg), fileHeaderSize+seg.size(end), func(id fileID, size int64) error {
				return b.log.files.with(id, func(file vfs.File) error { return send(id.name(), size, io.NewSectionReader(file, 0, size)) })
			})
			if err != nil {
				return vfs.Explain(err)
			}
		}
	}
	return nil
}

// SendManifest sends the manifest and empty journal files. They go last, so that half a backup cannot be opened.
func (b *Backup) SendManifest(send SendFile) error {
	data, err := b.manifest.encode()
	for i := 0; i < len(b.log.journal.files) && err == nil; i++ {
		err = send(journalName(i), fileHeaderSize, bytes.NewReader(fileHeader(b.manifest.format)))
	}
	if err != nil {
		return err
	}
	return send(manifestName, int64(len(data)), bytes.NewReader(data))
}
