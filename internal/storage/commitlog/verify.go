package commitlog

import (
	"errors"
	"io/fs"
)

// verifier checks stored entries against their checksums, from the disk and without decoding them.
type verifier struct {
	entries, bulk fileWindow
	block         block
	chunk         []byte
}

func newVerifier(files *files) *verifier {
	return &verifier{entries: fileWindow{files: files}, bulk: fileWindow{files: files, uncached: true}}
}

func (v *verifier) release() {
	v.entries.release()
	v.bulk.release()
}

// segment verifies the first size bytes of a segment, and the bulk files that they refer to. It calls sound for each
// file that passes.
func (v *verifier) segment(id fileID, size int64, sound func(id fileID, size int64) error) error {
	if err := v.begin(&v.entries, id, size); err != nil {
		return err
	}
	var e entry
	for offset := int64(fileHeaderSize); offset < size; {
		body, err := e.read(&v.entries, offset)
		if err == nil {
			err = v.body(&e, body)
		}
		if err == nil && e.bulk != 0 {
			err = sound(v.bulk.file, v.bulk.end)
		}
		if err != nil {
			return err
		}
		offset = body + e.inline()
	}
	return sound(id, size)
}

// begin points a window at a file, and checks the file's header.
func (*verifier) begin(w *fileWindow, id fileID, size int64) error {
	w.setFile(id, size)
	header, path := make([]byte, fileHeaderSize), w.files.path(id)
	if err := w.files.read(id, header, 0); errors.Is(err, fs.ErrNotExist) {
		return missing(path)
	} else if err != nil {
		return err
	}
	return checkFileHeader(path, header)
}

// body checks the blocks of an entry, whose header ends at an offset of the present segment.
func (v *verifier) body(e *entry, offset int64) error {
	w := &v.entries
	if e.bulk != 0 {
		w, offset = &v.bulk, fileHeaderSize
		if err := v.begin(w, fileID{stream: v.entries.file.stream, number: e.bulk, bulk: true}, offset+e.size); err != nil {
			return err
		}
	}
	for end := offset + e.size; offset < end; {
		next, err := v.block.read(w, offset, end)
		if err == nil {
			err = v.check(w, v.block.diffs)
		}
		if err == nil {
			err = v.check(w, v.block.left)
		}
		for i := 0; i < len(v.block.columns) && err == nil; i++ {
			err = v.check(w, v.block.columns[i])
		}
		if err != nil {
			return err
		}
		offset = next
	}
	return nil
}

func (v *verifier) check(w *fileWindow, c chunk) error {
	v.chunk = resized(v.chunk, int(c.size))
	return w.fetch(v.chunk, c.offset, c.sum)
}
