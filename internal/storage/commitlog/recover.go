package commitlog

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/storage/retention"
)

// Open locks a directory and recovers the log in it, or starts one. It changes nothing in a
// directory that is of a newer format, and deletes nothing from one whose manifest or journal is damaged.
func Open(fs vfs.FS, dir string, clk clock.Clock, logger *slog.Logger) (*Log, error) {
	return open(fs, dir, clk, logger, defaultLimits)
}

func open(fs vfs.FS, dir string, clk clock.Clock, logger *slog.Logger, limits limits) (*Log, error) {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return nil, sqlerr.Unsupported("a big-endian processor")
	}
	if err := fs.MkdirAll(dir); err != nil {
		return nil, vfs.Explain(err)
	}
	lock, err := fs.Lock(dir)
	if err != nil {
		return nil, sqlerr.New(sqlerr.ObjectInUse, "%w", err)
	}
	l := &Log{
		clock: clk, logger: logger, limits: limits, lock: lock,
		files: &files{fs: fs, dir: dir, logger: logger, format: Format, open: map[fileID]*handle{}, cache: newPageCache(limits.page)},
	}
	l.flushed.L, l.journal.limits = &l.mu, &l.limits
	l.reserve.files, l.reserve.step = l.files, int64(limits.write)
	l.head.Store(&Stamp{})
	l.holds.Store(new(retention.Holds))
	if err := l.recover(); err != nil {
		_ = l.release()
		return nil, vfs.Explain(err)
	}
	return l, nil
}

// recover loads or initializes the log. It ends with a checkpoint under a new salt, which invalidates every frame in
// the journal.
func (l *Log) recover() error {
	names, err := l.files.fs.List(l.files.dir)
	if err != nil {
		return err
	}
	stale := &tails{}
	if slices.Contains(names, manifestName) || slices.ContainsFunc(names, isStreamFile) {
		stale, err = l.load(names)
	} else {
		err = l.initialize()
	}
	if err != nil {
		return err
	}
	l.journal.salt = make([]byte, saltSize)
	rand.Read(l.journal.salt)
	err = l.Checkpoint()
	if sqlerr.Is(err, sqlerr.DiskFull) {
		l.removeOrphans(names)
		err = l.WithDiskReserve(l.Checkpoint)
	}
	if err == nil {
		err = stale.erase(l)
	}
	if err != nil {
		return err
	}
	l.removeOrphans(names)
	return l.journal.open(l.files)
}

func isStreamFile(name string) bool {
	return strings.HasSuffix(name, segmentSuffix) || strings.HasSuffix(name, bulkSuffix)
}

func (l *Log) initialize() error {
	for i := range l.journal.files {
		if err := vfs.WriteFile(l.files.fs, l.files.join(journalName(i)), fileHeader(Format)); err != nil {
			return err
		}
	}
	return nil
}

// load restores the manifest and redoes the later commits. It returns the segment tails that are still to be erased.
func (l *Log) load(names []string) (*tails, error) {
	m, err := readManifest(l.files)
	if err != nil {
		return nil, err
	}
	frames, cut, err := readJournal(l.files, m.Salt, m.Head.Position)
	if err != nil {
		return nil, err
	}
	l.restore(m)
	l.files.recovering = true
	defer func() { l.files.recovering = false }()
	for _, f := range frames {
		if err := l.redo(f); err != nil {
			return nil, err
		}
	}
	t, err := l.readTails(names)
	if err == nil {
		err = l.salvage(t, cut, names)
	}
	if err != nil {
		return nil, err
	}
	if m.isCopy(names) {
		l.noteRestore(m.Written)
	}
	if m.isCopy(names) || cut != nil { // readers may have seen later positions
		l.startTimeline()
	}
	return t, nil
}

func (l *Log) restore(m *manifest) {
	l.files.format, l.last = m.format, m.Head
	l.journal.salt, l.gaps = m.Salt, m.Gaps
	l.head.Store(&m.Head)
	l.holds.Store(&m.Holds)
	l.lastBulk.Store(m.LastBulk)
	for key, value := range m.Metadata {
		l.metadata.Set(key, value)
	}
	for _, stored := range m.Streams {
		l.restoreStream(stored)
	}
}

// restoreStream adds a stream whose files are durable.
func (l *Log) restoreStream(stored storedStream) {
	s := newStream(l, stored.ID, stored.Definition)
	s.segments, s.start, s.tip, s.synced = stored.Segments, stored.End, stored.End, stored.End.Offset
	if len(s.segments) > 0 {
		s.start = s.segments[0].Start
	}
	s.visible.Store(stored.End)
	s.erasures.Store(stored.Erasures)
	l.streams.Store(s.id, s)
}

// redo replays a frame's commits, through the same stage and publish as a live commit.
func (l *Log) redo(f frame) error {
	rest := fieldDecoder{data: f.commits}
	for position := f.first; position < f.first+f.count; position++ {
		c, ok := l.parseCommit(&rest, position)
		if !ok {
			return damaged(f.path, f.offset)
		}
		if err := l.redoCommit(c); err != nil {
			return err
		}
	}
	return nil
}

func (l *Log) redoCommit(c *commit) error {
	if err := l.stage(c); err != nil {
		return err
	}
	for _, w := range c.writes {
		l.lastBulk.Store(max(l.lastBulk.Load(), w.entry.bulk))
	}
	l.publish(l.staged)
	l.staged = nil
	return nil
}

func (l *Log) parseCommit(f *fieldDecoder, position int64) (c *commit, ok bool) {
	c = &commit{stamp: Stamp{Position: position, Time: f.int()}}
	if changes := f.sized(); len(changes) > 0 && json.Unmarshal(changes, &c.changes) != nil {
		return nil, false
	}
	for range f.count(int64(len(f.data))) {
		w := write{stream: l.streamFor(c, uint64(f.int()))}
		rest := memoryWindow(l.files, f.data)
		end, err := w.entry.read(&rest, 0)
		if err != nil || w.stream == nil {
			return nil, false
		}
		end += w.entry.inline()
		w.data, f.data = f.data[:end], f.data[end:]
		c.writes = append(c.writes, w)
	}
	return c, !f.malformed
}

// removeOrphans deletes the files of dropped streams and of writes that were never committed.
func (l *Log) removeOrphans(names []string) {
	live := map[string]bool{}
	for _, value := range l.streams.Range {
		s := value.(*Stream)
		for _, id := range s.filesOf(s.segments) {
			live[id.name()] = true
		}
	}
	for _, name := range names {
		if isStreamFile(name) && !live[name] || name == acceptLossName {
			l.files.delete(name)
		}
	}
}
