package commitlog

import (
	"bytes"
	"cmp"
	"slices"

	"aurora-sql/internal/base/vfs"
)

// Writing over the journal's zeros can still find no room: on a file system that copies on write,
// or under a limit on the size of files. Unlike a failed sync, that leaves no doubt about the disk.

// unwritten is the error of a frame that no recovery will find.
type unwritten struct{ error }

// retract follows a failed write. It gives an unwritten if it can make sure of that.
func (f outgoingFrame) retract(cause error) error {
	header, found := f.buffer.data[:frameHeaderSize], make([]byte, frameHeaderSize)
	if _, err := f.file.ReadAt(found, f.offset); err != nil || !isFull(vfs.Explain(cause)) {
		return cause
	}
	if bytes.Equal(found, header) { // the rest may match what was there before
		if _, err := f.file.WriteAt(finishFrame(header, f.salt, f.first, 0), f.offset); err != nil || f.file.Sync() != nil {
			return cause
		}
	}
	return unwritten{vfs.Explain(cause)}
}

// undo fails the commits of a frame that was not written, and those staged since. The caller holds l.mu.
func (l *Log) undo(frame outgoingFrame, group []*commit, cause error) {
	for _, c := range append(group, l.staged...) {
		for _, w := range c.writes {
			w.stream.mu.Lock()
			w.stream.eraseFailed(w.stream.visible.Load())
			w.stream.discardUnseen()
			w.stream.mu.Unlock()
			if w.entry.bulk != 0 {
				l.files.remove(w.stream.bulkFile(w.entry.bulk))
			}
		}
		c.undone = cmp.Or(l.failure, cause)
		for _, change := range c.changes {
			if s := l.Stream(change.Stream); change.Op == opDrop && s != nil {
				s.doomed = false
			} else if change.Op == opDefine && s != nil {
				s.redefined = nil
			}
		}
	}
	l.staged, l.last = nil, l.Head()
	l.lastChange = min(l.lastChange, l.last.Position)
	l.journal.rewind(frame)
}

// rewind goes back to where a frame was to be written.
func (j *journal) rewind(to outgoingFrame) {
	if j.active != to.index {
		j.files[j.active].last = 0 // all that it held is in a checkpoint
	}
	j.active, j.offset, j.pending = to.index, to.offset, nil
	j.files[j.active].last = to.first - 1
}

// discardUnseen takes the tip back to what is visible. The caller holds s.mu.
func (s *Stream) discardUnseen() {
	end, keep := s.visible.Load(), len(s.segments)
	for keep > 0 && s.segments[keep-1].Start.Offset >= end.Offset {
		keep--
	}
	s.log.files.remove(s.filesOf(s.segments[keep:])...)
	s.segments, s.tip = s.segments[:keep], end
	s.marks = slices.DeleteFunc(s.marks, func(p *point) bool { return p.Offset > end.Offset })
}
