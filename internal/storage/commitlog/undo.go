package commitlog

import (
	"bytes"
	"cmp"
	"slices"

	"aurora-sql/internal/base/vfs"
)

// Overwriting the journal's preallocated zeros can still fail for lack of space: on a copy-on-write file system, or
// under a limit on the size of files. Unlike a failed sync, that leaves no doubt about what is on disk, so the commits
// can be undone and the log can go on.

// unwrittenError is the failure of a frame that recovery is certain not to find.
type unwrittenError struct{ error }

// invalidate makes sure that recovery will not find a frame whose write has failed for lack of space, and returns an
// unwrittenError. If it cannot be sure, it returns cause.
func (f outgoingFrame) invalidate(cause error) error {
	header, found := f.buffer.data[:frameHeaderSize], make([]byte, frameHeaderSize)
	if _, err := f.file.ReadAt(found, f.offset); err != nil || !isFull(vfs.Explain(cause)) {
		return cause
	}
	if bytes.Equal(found, header) { // the header was written, and the old bytes after it may happen to complete the frame
		if _, err := f.file.WriteAt(finishFrame(header, f.salt, f.first, 0), f.offset); err != nil || f.file.Sync() != nil {
			return cause
		}
	}
	return unwrittenError{vfs.Explain(cause)}
}

// undo fails the commits of a frame that was not written, and those staged since. The caller holds l.mu.
func (l *Log) undo(frame outgoingFrame, group []*commit, cause error) {
	for _, c := range append(group, l.staged...) {
		for _, w := range c.writes {
			w.stream.mu.Lock()
			w.stream.eraseFailed(w.stream.visible.Load())
			w.stream.discardInvisible()
			w.stream.mu.Unlock()
			if w.entry.bulk != 0 {
				l.files.remove(w.stream.bulkFile(w.entry.bulk))
			}
		}
		c.undone = cmp.Or(l.failure, cause)
		for _, change := range c.changes {
			if s := l.Stream(change.Stream); change.Op == opDrop && s != nil {
				s.dropPending = false
			} else if change.Op == opDefine && s != nil {
				s.pendingDef = nil
			}
		}
	}
	l.staged, l.last = nil, l.Head()
	l.lastChange = min(l.lastChange, l.last.Position)
	l.journal.rewind(frame)
}

// rewind moves the journal back to the start of a frame that was not written.
func (j *journal) rewind(to outgoingFrame) {
	if j.active != to.index {
		j.files[j.active].last = 0 // all that it held is in a checkpoint
	}
	j.active, j.offset, j.pending = to.index, to.offset, nil
	j.files[j.active].last = to.first - 1
}

// discardInvisible moves the tip back to the visible end, and removes any later segments. The caller holds s.mu.
func (s *Stream) discardInvisible() {
	end, keep := s.visible.Load(), len(s.segments)
	for keep > 0 && s.segments[keep-1].Start.Offset >= end.Offset {
		keep--
	}
	s.log.files.remove(s.filesOf(s.segments[keep:])...)
	s.segments, s.tip = s.segments[:keep], end
	s.seekPoints = slices.DeleteFunc(s.seekPoints, func(p *point) bool { return p.Offset > end.Offset })
}
