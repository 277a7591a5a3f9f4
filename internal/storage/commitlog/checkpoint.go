package commitlog

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"

	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/storage/retention"
)

const manifestName = "MANIFEST"

// manifest is the state of the log at one position. All that it refers to is durable.
type manifest struct {
	Head     Stamp             `json:"head"`
	Salt     []byte            `json:"salt"` // marks the journal frames that follow this checkpoint
	LastBulk int64             `json:"last_bulk"`
	Metadata map[string][]byte `json:"metadata"`
	Streams  []storedStream    `json:"streams"`
	Gaps     []gap             `json:"gaps,omitempty"`
	Holds    retention.Holds   `json:"holds,omitempty"`
	Written  int64             `json:"written"` // the time of the checkpoint
	// File is the vfs Identity of the file that the manifest was written to. If it is read from another file, the
	// directory is a copy.
	File string `json:"file"`

	format  int
	foundIn string // the Identity of the file that it was read from
}

type storedStream struct {
	ID         uint64      `json:"id"`
	Definition *Definition `json:"definition"`
	Segments   []segment   `json:"segments"`
	End        *point      `json:"end"`
	Erasures   *Erasures   `json:"erasures,omitempty"`

	stream *Stream
}

// Checkpoint makes every visible commit, and the derived streams, durable without the journal. It does not block
// commits.
func (l *Log) Checkpoint() error {
	l.checkpointing.Lock()
	defer l.checkpointing.Unlock()
	return l.checkpoint()
}

// checkpointIfDue starts a background checkpoint if the inactive journal file needs one before it can be reused. If the
// checkpoint fails, the active file grows, and the next commit tries again. The caller holds l.mu.
func (l *Log) checkpointIfDue() {
	if l.checkpointerRunning || l.closed || l.journal.checkpointNeeded() <= l.checkpointed {
		return
	}
	l.checkpointerRunning = true
	l.background.Go(func() {
		err := guard.Run(l.logger, "a checkpoint of the log", l.Checkpoint)
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.checkpointerRunning = false; err != nil {
			l.checkpointFailures.Add(1)
			if !l.checkpointerFailing {
				l.logger.Error("a checkpoint of the log failed, so the journal grows until one succeeds", "error", err)
			}
		}
		l.checkpointerFailing = err != nil
	})
}

// CheckpointFailures counts the background checkpoints that have failed.
func (l *Log) CheckpointFailures() int64 { return l.checkpointFailures.Load() }

// checkpoint syncs the segments and replaces the manifest. The caller holds l.checkpointing.
func (l *Log) checkpoint() error {
	m, err := l.snapshot()
	if err != nil {
		return err
	}
	for _, stored := range m.Streams {
		if err := l.syncSegments(stored); err != nil {
			return err
		}
	}
	size, err := l.writeManifest(m)
	if err != nil {
		return vfs.Explain(err)
	}
	l.files.removeUnpinned(l.garbage...)
	l.garbage = nil
	l.reserve.growFor(size)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.checkpointed = m.Head.Position
	return nil
}

func (l *Log) snapshot() (*manifest, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	m := &manifest{Head: l.Head(), Salt: l.journal.salt, LastBulk: l.lastBulk.Load(), Metadata: l.metadataUnder(""), format: l.files.format}
	m.Gaps, m.Holds, m.Written = l.gaps, l.Holds(), l.now()
	for _, s := range l.streams.Range {
		m.Streams = append(m.Streams, s.(*Stream).snapshot())
	}
	slices.SortFunc(m.Streams, func(a, b storedStream) int { return cmp.Compare(a.ID, b.ID) })
	return m, l.failure
}

func (s *Stream) snapshot() storedStream {
	s.mu.Lock()
	defer s.mu.Unlock()
	stored := storedStream{ID: s.id, Definition: s.def.Load(), End: s.visible.Load(), Erasures: s.Erasures(), stream: s}
	for _, seg := range s.segments {
		if seg.Start.Offset < stored.End.Offset {
			stored.Segments = append(stored.Segments, seg)
		}
	}
	return stored
}

func (l *Log) syncSegments(stored storedStream) error {
	s, end := stored.stream, stored.End.Offset
	for _, seg := range slices.Backward(stored.Segments) {
		if end <= s.synced {
			break
		}
		var syncErr error
		err := l.files.with(s.segmentFile(seg), func(file vfs.File) error {
			syncErr = file.Sync()
			return nil
		})
		// The files of a dropped stream may be gone, but then the journal has the drop.
		if err != nil && !s.dropped.Load() {
			return vfs.Explain(err)
		}
		if err := l.checkSync(syncErr); err != nil {
			return err
		}
		end = seg.Start.Offset
	}
	s.synced = stored.End.Offset
	return nil
}

func (m *manifest) encode() ([]byte, error) {
	body, err := json.Marshal(m)
	return append(le.AppendUint32(fileHeader(m.format), checksum(body)), body...), err
}

func (l *Log) writeManifest(m *manifest) (size int, err error) {
	path := l.files.join(manifestName)
	if size, err = m.writeTo(l.files.fs, path+".new"); err != nil {
		return 0, err
	}
	if err := l.syncDir(); err != nil { // the segments' directory entries must be durable before the manifest lists them
		return 0, err
	}
	if err := l.files.fs.Rename(path+".new", path); err != nil {
		return 0, err
	}
	return size, l.syncDir()
}

func (m *manifest) writeTo(disk vfs.FS, path string) (size int, err error) {
	file, err := disk.Create(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if m.File, err = file.Identity(); err != nil {
		return 0, err
	}
	data, err := m.encode()
	if err != nil {
		return 0, err
	}
	if _, err := file.WriteAt(data, 0); err != nil {
		return 0, err
	}
	return len(data), file.Sync()
}

// isCopy reports whether the manifest was read from a backup or a copy of its directory. names lists that directory.
func (m *manifest) isCopy(names []string) bool {
	if m.File == "" { // no identity was recorded, but a backup has no reserve file
		return !slices.Contains(names, reserveName)
	}
	return m.File != m.foundIn
}

func readManifest(f *files) (*manifest, error) {
	path := f.join(manifestName)
	data, err := readVersioned(f.fs, path)
	if err != nil {
		return nil, err
	}
	file, err := f.fs.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m := &manifest{format: formatOf(data)}
	if m.foundIn, err = file.Identity(); err != nil {
		return nil, err
	}
	if data = data[fileHeaderSize:]; len(data) < 4 || le.Uint32(data) != checksum(data[4:]) {
		return nil, damaged(path, fileHeaderSize)
	}
	if err := json.Unmarshal(data[4:], m); err != nil {
		return nil, sqlerr.New(sqlerr.DataCorrupted, "file %q cannot be understood: %w", path, err)
	}
	return m, nil
}

// readVersioned reads a whole file, which must exist and have a known format.
func readVersioned(disk vfs.FS, path string) ([]byte, error) {
	data, err := vfs.ReadFile(disk, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missing(path)
	}
	if err != nil {
		return nil, err
	}
	return data, checkFileHeader(path, data)
}
