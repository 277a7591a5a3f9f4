package commitlog

import (
	"bytes"
	"fmt"
	"slices"

	"aurora-sql/internal/base/vfs"
)

// A frame's header has the salt, a checksum of all that follows it, the length of the commits, the
// position of the first, and their number.
const (
	saltSize        = 8
	frameHeaderSize = 32
)

// firstFrame is the offset of a journal file's first frame, which follows the file header and the size record.
const firstFrame = fileHeaderSize + 12

// journal is the write-ahead log. Its two files are preallocated with zeros and overwritten in turn, so that a sync has
// only data to flush, and a full disk is detected before a commit has a position. It is guarded by Log.mu.
type journal struct {
	limits *limits
	salt   []byte // marks the frames written since Open
	files  [2]journalFile
	active int
	// switchDue has it change files before the active one is full.
	switchDue bool

	offset  int64   // of the next frame
	pending *buffer // the next frame, as it is gathered, or nil
	first   int64   // the position of its first commit
}

type journalFile struct {
	vfs.File
	size         int64
	recordedSize int64 // the size in its size record
	last         int64 // the newest position in it
}

func journalName(i int) string { return fmt.Sprintf("journal-%d", i) }

// open opens and empties the files. They must hold no commit that the manifest lacks.
func (j *journal) open(f *files) error {
	for i := range j.files {
		file, err := f.fs.Open(f.join(journalName(i)))
		if err != nil {
			return err
		}
		j.files[i] = journalFile{File: file, size: fileHeaderSize}
	}
	j.offset = firstFrame
	return j.empty()
}

func (j *journal) empty() error {
	for _, file := range j.files {
		if err := file.Truncate(fileHeaderSize); err != nil {
			return err
		}
	}
	return nil
}

func (j *journal) close() {
	for _, file := range j.files {
		if file.File != nil {
			file.Close()
		}
	}
}

// backlog is the size of the frame that is being gathered.
func (j *journal) backlog() int {
	if j.pending == nil {
		return 0
	}
	return len(j.pending.data)
}

// checkpointNeeded is the position that a checkpoint must reach before the inactive file can be overwritten.
func (j *journal) checkpointNeeded() int64 { return j.files[1-j.active].last }

// preallocate makes room for a commit of the given size, switching files if the active one is full and the other is
// covered by the last checkpoint.
func (j *journal) preallocate(size int, checkpointed int64) error {
	if j.pending == nil && (j.offset >= j.limits.journal || j.switchDue) && j.checkpointNeeded() <= checkpointed {
		j.active, j.offset, j.switchDue = 1-j.active, firstFrame, false
	}
	file := &j.files[j.active]
	end := j.offset + int64(max(j.backlog(), frameHeaderSize)+size+frameHeaderSize)
	for file.size < end {
		zeros := make([]byte, j.limits.write)
		if _, err := file.WriteAt(zeros, file.size); err != nil {
			return err
		}
		file.size += int64(len(zeros))
	}
	return nil
}

// add appends a commit to the pending frame. preallocate must have made room for it.
func (j *journal) add(position int64, record []byte) {
	if j.pending == nil {
		j.pending, j.first = newBuffer(), position
		j.pending.data = resized(j.pending.data, frameHeaderSize)
	}
	j.pending.data = append(j.pending.data, record...)
	j.files[j.active].last = position
}

// take detaches the pending frame, so that it can be written without the lock.
func (j *journal) take() outgoingFrame {
	file := &j.files[j.active]
	out := outgoingFrame{file.File, j.active, j.offset, j.salt, j.pending, j.first, file.last - j.first + 1, 0}
	if file.size > file.recordedSize {
		out.grownTo, file.recordedSize = file.size, file.size
	}
	j.offset, j.pending = j.offset+int64(j.backlog()), nil
	return out
}

type outgoingFrame struct {
	file         vfs.File
	index        int // of the file
	offset       int64
	salt         []byte
	buffer       *buffer
	first, count int64
	grownTo      int64 // the file's size if its size record is out of date, or else 0
}

// write writes and syncs the frame. It then appends an empty frame, which the next overwrites. The empty frame shows
// that this one was synced, so recovery does not mistake damage to it for a torn write.
func (f outgoingFrame) write() error {
	defer f.buffer.release()
	data := f.buffer.data
	if _, err := f.file.WriteAt(finishFrame(data, f.salt, f.first, f.count), f.offset); err != nil {
		return f.invalidate(err)
	}
	if err := f.file.Sync(); err != nil {
		return err
	}
	// The commits are durable now, whether or not these writes succeed.
	if f.grownTo > 0 {
		_, _ = f.file.WriteAt(sizeRecord(f.grownTo, f.salt), fileHeaderSize)
	}
	_, _ = f.file.WriteAt(finishFrame(data[:frameHeaderSize], f.salt, f.first+f.count, 0), f.offset+int64(len(data)))
	return nil
}

// sizeRecord encodes a size that a journal file has reached. It is written only once that size is durable, so a shorter
// file has been truncated from outside.
func sizeRecord(size int64, salt []byte) []byte {
	note := le.AppendUint64(nil, uint64(size))
	return le.AppendUint32(note, checksum(slices.Concat(salt, note)))
}

// truncation describes a journal file that is shorter than it once was.
type truncation struct {
	path    string
	was, is int64
}

// findTruncation returns nil if a file is as long as its size record says, or has no such record.
func findTruncation(path string, data, salt []byte) *truncation {
	if len(data) < firstFrame {
		return nil
	}
	note := data[fileHeaderSize:firstFrame]
	if size := int64(le.Uint64(note)); size > int64(len(data)) && bytes.Equal(note, sizeRecord(size, salt)) {
		return &truncation{path, size, int64(len(data))}
	}
	return nil
}

func finishFrame(data, salt []byte, first, count int64) []byte {
	copy(data, salt)
	le.PutUint64(data[12:], uint64(len(data)-frameHeaderSize))
	le.PutUint64(data[20:], uint64(first))
	le.PutUint32(data[28:], uint32(count))
	le.PutUint32(data[saltSize:], checksum(data[12:]))
	return data
}

// frame is a group of commits that recovery found intact.
type frame struct {
	path         string
	offset       int64
	first, count int64
	commits      []byte
}

func (f *frame) end() int64 { return f.offset + frameHeaderSize + int64(len(f.commits)) }

// findFrames returns a file's intact frames. It searches for the salt rather than following the frames' lengths, so
// that it finds those beyond damage too.
func findFrames(path string, data, salt []byte) (frames []frame) {
	for offset := 0; ; {
		skipped := bytes.Index(data[offset:], salt)
		if offset += skipped; skipped < 0 || len(data)-offset < frameHeaderSize {
			return frames
		}
		rest := data[offset:]
		size := le.Uint64(rest[12:])
		if size > uint64(len(rest)-frameHeaderSize) || checksum(rest[12:frameHeaderSize+size]) != le.Uint32(rest[saltSize:]) {
			offset++
			continue
		}
		f := frame{path, int64(offset), int64(le.Uint64(rest[20:])), int64(le.Uint32(rest[28:])), rest[frameHeaderSize:][:size]}
		frames, offset = append(frames, f), int(f.end())
	}
}

// readJournal returns, in order, the frames that follow a checkpoint. A frame is written only once the one before is
// synced, so a missing frame in the middle is damage, while a bad last frame is a torn write. It also reports a
// truncated file, unless the truncation cannot have removed a frame.
func readJournal(f *files, salt []byte, checkpointed int64) (frames []frame, cut *truncation, err error) {
	var found []frame
	var cuts []*truncation
	for i := range 2 {
		path := f.join(journalName(i))
		data, err := readVersioned(f.fs, path)
		if err != nil {
			return nil, nil, err
		}
		found, cuts = append(found, findFrames(path, data, salt)...), append(cuts, findTruncation(path, data, salt))
	}
	slices.SortFunc(found, func(a, b frame) int { return int(a.first - b.first) })
	next := checkpointed + 1
	for _, candidate := range found {
		switch {
		case candidate.first > next:
			return nil, nil, gapBefore(candidate, found)
		case candidate.first == next && candidate.count > 0:
			frames, next = append(frames, candidate), next+candidate.count
		}
	}
	for _, c := range cuts {
		// If the trailing empty frame is there, nothing was lost: any later frame would have overwritten it.
		if c != nil && !slices.ContainsFunc(found, func(f frame) bool { return f.path == c.path && f.first == next }) {
			cut = c
		}
	}
	return frames, cut, nil
}

// gapBefore returns the error for a frame that is missing before the given one, with the offset of the damage.
func gapBefore(after frame, found []frame) error {
	at := frame{path: after.path, offset: firstFrame}
	for _, f := range found {
		sameFile := f.path == after.path && f.offset < after.offset
		if f.count > 0 && f.first < after.first && (sameFile || after.offset <= firstFrame) {
			at = frame{path: f.path, offset: f.end()}
		}
	}
	return damaged(at.path, at.offset)
}
