package commitlog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

// A commit's entries reach their segments before the journal has it. So after a crash a segment may have a
// tail: entries that follow the last commit in the journal. Usually they were never acknowledged. But if the
// journal has lost its end, they are the only copy of commits that were.

// tails holds the entries that the segments of input streams have beyond the head.
type tails struct {
	files   []fileID // the segments that have a tail
	commits map[int64][]tailEntry
}

type tailEntry struct {
	write
	file   fileID
	intact bool // its blocks match their checksums
}

// readTails collects the tails of the segments among the named files. The journal must have been redone.
func (l *Log) readTails(names []string) (*tails, error) {
	t := &tails{commits: map[int64][]tailEntry{}}
	v := newVerifier(l.files)
	defer v.release()
	for _, name := range names {
		id, isSegment := parseSegmentName(name)
		if !isSegment {
			continue
		}
		if known, mayGrow := l.knownSize(id); mayGrow {
			if err := t.read(l, v, id, known); err != nil && !isDamage(err) {
				return nil, err
			}
		}
	}
	return t, nil
}

func parseSegmentName(name string) (id fileID, ok bool) {
	_, err := fmt.Sscanf(name, "%d-%d"+segmentSuffix, &id.stream, &id.number)
	return id, err == nil && id.name() == name
}

func isDamage(err error) bool {
	return sqlerr.Is(err, sqlerr.DataCorrupted) || errors.Is(err, fs.ErrNotExist)
}

// knownSize is how much of a segment's file the log knows of. It also says whether an input can have written
// to the file since the last checkpoint.
func (l *Log) knownSize(id fileID) (size int64, mayGrow bool) {
	s := l.Stream(id.stream)
	if s == nil {
		return fileHeaderSize, true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	size, end := fileHeaderSize, id.number
	byOffset := func(seg segment, offset int64) int { return cmp.Compare(seg.Start.Offset, offset) }
	if i, listed := slices.BinarySearchFunc(s.segments, id.number, byOffset); listed && s.segments[i].Revision == nil {
		end = s.segmentEnd(i).Offset
	}
	return size + end - id.number, !s.def.Load().Derived && end >= s.synced
}

// read collects the entries of a segment from an offset on, up to the first whose header is torn.
func (t *tails) read(l *Log, v *verifier, id fileID, offset int64) error {
	size, err := l.files.size(id)
	if err != nil || size <= offset {
		return err
	}
	t.files = append(t.files, id)
	for v.entries.setFile(id, size); offset < size; {
		found := tailEntry{write: write{stream: l.Stream(id.stream)}, file: id}
		body, err := found.entry.read(&v.entries, offset)
		if err != nil {
			return err
		}
		start, position := offset, found.entry.stamp.Position
		if offset = body + found.entry.inline(); position <= l.last.Position {
			continue
		}
		if err = v.body(&found.entry, body); err != nil && !isDamage(err) {
			return err
		}
		found.intact, found.data = err == nil, make([]byte, offset-start)
		if err := l.files.read(id, found.data, start); err != nil {
			return err
		}
		// A recovery that was interrupted may have written the entry again, in another segment.
		if !slices.ContainsFunc(t.commits[position], func(other tailEntry) bool {
			return other.file.stream == id.stream && slices.Equal(other.data, found.data)
		}) {
			t.commits[position] = append(t.commits[position], found)
		}
	}
	return nil
}

// take removes and returns the commit at a position, or returns nil unless all its entries are there and intact.
func (t *tails) take(position int64) *commit {
	entries := t.commits[position]
	if len(entries) == 0 {
		return nil
	}
	c := &commit{stamp: Stamp{Position: position, Time: entries[0].entry.stamp.Time}}
	for _, e := range entries {
		if !e.intact || e.stream == nil || e.entry.peers != int64(len(entries)-1) {
			return nil
		}
		c.writes = append(c.writes, e.write)
	}
	delete(t.commits, position)
	return c
}

// erase durably truncates the tails, so that no later recovery mistakes them for the commits that reuse their
// positions.
func (t *tails) erase(l *Log) error {
	for _, id := range t.files {
		size, _ := l.knownSize(id)
		if err := l.files.truncate(id, size); err != nil && !isDamage(err) {
			return err
		}
	}
	return nil
}

// eraseFailed durably truncates the stream's segments to a point, removing the entries of a failed commit. If it
// cannot, the log stops. The caller holds l.mu and s.mu.
func (s *Stream) eraseFailed(after *point) {
	for _, seg := range slices.Backward(s.segments) {
		if seg.Revision != nil {
			return
		}
		if err := s.log.files.truncate(s.segmentFile(seg), fileHeaderSize+max(after.Offset-seg.Start.Offset, 0)); err != nil && !isDamage(err) {
			s.log.fail(err)
		}
		if seg.Start.Offset < after.Offset {
			return
		}
	}
}

func (f *files) size(id fileID) (size int64, err error) {
	err = f.with(id, func(file vfs.File) (err error) {
		size, err = file.Size()
		return err
	})
	return size, err
}

// truncate durably shortens a file to size, if it is longer.
func (f *files) truncate(id fileID, size int64) error {
	return f.with(id, func(file vfs.File) error {
		if actual, err := file.Size(); err != nil || actual <= size {
			return err
		}
		if err := file.Truncate(size); err != nil {
			return err
		}
		return file.Sync()
	})
}
