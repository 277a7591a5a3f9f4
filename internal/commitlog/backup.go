package commitlog

import (
	"bytes"
	"errors"
	"io"
	"io/fs"

	"aurora-sql/internal/vfs"
)

// Backup is the log as it was at one moment. Until it is closed, no file of it is deleted.
type Backup struct {
	log      *Log
	manifest *manifest
}

// SendFile takes one file of a backup.
type SendFile func(name string, size int64, contents io.Reader) error

// Backup fixes the commits that are visible now. Others go on meanwhile.
func (l *Log) Backup() *Backup {
	l.files.pin()
	m, _ := l.snapshot() // a log that takes no more writes is all the more worth copying
	return &Backup{l, m}
}

// Close lets go of the files.
func (b *Backup) Close() { b.log.files.unpin() }

// SendStreams sends the files that hold rows.
func (b *Backup) SendStreams(send SendFile) error {
	for _, stored := range b.manifest.Streams {
		for i, seg := range stored.Segments {
			end := stored.End
			if i+1 < len(stored.Segments) {
				end = stored.Segments[i+1].Start
			}
			for _, id := range stored.stream.filesOf([]segment{seg}) {
				if err := b.sendFile(send, id, fileHeaderSize+end.Offset-seg.Start.Offset); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// sendFile sends the whole of a bulk file, or so much of a segment.
func (b *Backup) sendFile(send SendFile, id fileID, size int64) error {
	path := b.log.files.path(id)
	err := b.log.files.with(id, func(file vfs.File) error {
		switch actual, err := file.Size(); {
		case err != nil:
			return err
		case id.bulk:
			size = actual
		case actual < size:
			return damaged(path, actual)
		}
		return send(id.name(), size, io.NewSectionReader(file, 0, size))
	})
	if errors.Is(err, fs.ErrNotExist) {
		return missing(path)
	}
	return vfs.Explain(err)
}

// SendManifest sends the files that make the others a log. They go last, so that half a backup cannot be opened.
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
