package commitlog

import "aurora-sql/internal/base/vfs"

// A derived stream can be created with rows that no replay would give again. They are written and synced before the commit,
// whose define lists their files. So the stream is there with all of them or not at all.

// prefilled is the files with which a define creates a stream.
type prefilled struct {
	Segments []segment `json:"segments"`
	End      *point    `json:"end"`
}

// Prefill has a function write the first rows of a derived stream that the transaction is going to Define, and makes them
// durable. Their positions must be those of earlier commits.
func (t *Txn) Prefill(id uint64, def Definition, write func(*Writer) error) error {
	s := t.Draft(id, def)
	if err := write(s.Writer()); err != nil {
		return err
	}
	if err := t.log.syncSegments(s.snapshot()); err != nil {
		return err
	}
	return vfs.Explain(t.log.syncDir())
}

// prefilled gives nil unless the stream is a draft that Prefill has written to.
func (s *Stream) prefilled() *prefilled {
	if s.log.Stream(s.id) == s || s.Last().Position == 0 {
		return nil
	}
	stored := s.snapshot()
	return &prefilled{Segments: stored.Segments, End: stored.End}
}

func (l *Log) hasFailed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failure != nil
}
