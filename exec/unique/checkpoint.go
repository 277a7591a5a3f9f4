package unique

import (
	"context"
	"math"
	"slices"

	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/layout"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
)

// To read the key's columns from the log costs no more than to restore a checkpoint. So a set is saved only for the sake of
// a retention or a max_bytes, which would delete rows whose keys still count.

// load fills the set, unless that has been done. The caller holds mu.
func (s *Set) load() error {
	if s.loaded {
		return nil
	}
	if _, err := s.config.Log.Barrier(); err != nil {
		return err
	}
	for {
		first, err := s.stored.First(), s.read()
		if s.loaded = err == nil; s.loaded {
			return nil
		}
		s.generations = nil
		if s.measure(); s.stored.First() == first { // otherwise rows have expired while they were being read
			return err
		}
	}
}

func (s *Set) read() error {
	if s.stored.Last().Position == 0 {
		return nil
	}
	from := s.stored.PositionAtCommitTime(s.cutoff() + 1)
	if first := s.stored.First(); from < first {
		covered, err := s.restore()
		if err != nil {
			return err
		}
		if from = max(first, covered+1); s.stored.Erasures().Last() > 0 || s.hidden != nil {
			s.keepTrimmed()
			from = first
		}
	}
	reader := layout.NewReader(s.stored, s.relation, from, s.rule.Key)
	defer reader.Close()
	reader.Hide(s.hidden)
	var p probe
	for columns := lists.UpTo[int](len(s.types)); ; {
		stamp, ok, err := reader.Peek(math.MaxInt64)
		if !ok {
			return err
		}
		t, err := layout.Read(reader, s.rule.Key, s.relation)
		if err != nil {
			return err
		}
		p.take(&t, columns)
		s.add(&p, stamp.Time)
		if err := s.checkRoom(0); err != nil {
			return err
		}
	}
}

// header begins a checkpoint. The generations follow it.
type header struct {
	position int64 // the keys of all commits up to it are there, and perhaps some later ones
	key      []int
	period   int64
}

func (h *header) archive(a *state.Archive) {
	state.Int(a, &h.position, &h.period)
	state.Each(a, &h.key, func(column *int) { state.Int(a, column) })
}

func (g *generation) archive(a *state.Archive) {
	state.Int(a, &g.first, &g.last)
	g.keys.Archive(a)
	state.Numbers(a, &g.times)
	a.Check(len(g.times) == g.keys.Len())
}

// errOtherKey ends the reading of a checkpoint that was saved before the stream's key was changed.
var errOtherKey = sqlerr.New(sqlerr.InternalError, "the checkpoint is of another key")

// restore loads the checkpoint, if there is one, and gives the last position that need not be read from the log.
func (s *Set) restore() (covered int64, err error) {
	var h header
	isOtherKey, cutoff := false, s.cutoff()
	size, err := s.config.Store.Load(checkpoint.KeysFile(s.relation.ID), func(a *state.Archive) {
		if h.archive(a); a.Err() == nil && !slices.Equal(h.key, s.rule.Key) {
			isOtherKey = true
			a.Fail(errOtherKey)
		}
		for range a.Count(0) {
			g := &generation{keys: keys.NewTable(s.types)}
			if g.archive(a); g.last > cutoff {
				s.generations = append(s.generations, g)
			}
			s.measure()
			a.Fail(s.checkRoom(0))
		}
	})
	s.setTimer()
	switch {
	case isOtherKey:
		return 0, nil
	case err == nil && size == 0 && s.mustHaveBeenSaved():
		return 0, s.config.Store.ErrMissing(checkpoint.KeysFile(s.relation.ID))
	case err != nil || h.period < s.rule.For: // the log may still have keys that a shorter period had let go
		return 0, err
	}
	s.saved.Note(h.position, size, datetime.FromTime(s.config.Clock.Now()))
	return h.position, nil
}

// mustHaveBeenSaved reports, of a stream that has deleted rows of the period, whether it had its key when it did.
func (s *Set) mustHaveBeenSaved() bool {
	options := s.relation.Options
	return s.rule.Since > 0 && s.stored.First() > s.rule.Since+1 && s.MayOutlast(options.Retention, options.MaxBytes)
}

// NeedsFrom is the first position that the set would read from the log after a restart.
func (s *Set) NeedsFrom() int64 {
	return max(s.saved.Position()+1, s.stored.SegmentAtCommitTime(s.cutoff()+1))
}

// Checkpoint implements checkpoint.Saver.
func (s *Set) Checkpoint() *checkpoint.Tracker { return &s.saved }

// MayOutlast reports whether a stream with some limits may delete rows whose keys still count.
func (s *Set) MayOutlast(period retention.Period, maxBytes int64) bool {
	cutoff := s.cutoff()
	return maxBytes > 0 || period != retention.Off && period.After(cutoff) < cutoff+s.rule.For
}

// Draft implements checkpoint.Saver. Writers wait only while the newest generation is written, since no other changes.
func (s *Set) Draft(context.Context) (d *state.Draft, position int64, err error) {
	s.mu.Lock()
	err, position = s.load(), s.stored.Last().Position
	for _, b := range s.claims {
		if b.committing { // its commit may be in the log, and its keys not yet here
			position = min(position, b.after)
		}
	}
	generations := slices.Clone(s.generations)
	s.mu.Unlock()
	if sqlerr.Is(err, sqlerr.DataCorrupted) || sqlerr.Is(err, sqlerr.OutOfMemory) {
		return nil, 0, nil // its writers are told, and it must not stop others being saved
	}
	if err != nil || s.saved.Covers(position) {
		return nil, 0, err
	}
	d, err = s.config.Store.Draft(checkpoint.KeysFile(s.relation.ID), func(a *state.Archive) {
		(&header{position, s.rule.Key, s.rule.For}).archive(a)
		a.Count(len(generations))
		for i, g := range generations {
			if i == len(generations)-1 {
				s.mu.Lock()
				defer s.mu.Unlock()
			}
			g.archive(a)
		}
	})
	if err != nil {
		return nil, 0, err
	}
	// No crash may lose a row whose key has been saved, though it was committed with synchronous_commit = off.
	if _, err := s.config.Log.Barrier(); err != nil {
		d.Discard()
		return nil, 0, err
	}
	return d, position, nil
}
