package commitlog

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

// Receipt describes a commit.
type Receipt struct {
	Stamp
	Streams []Written // in the order of their first writes
}

// Written is what a commit did to one stream.
type Written struct {
	Stream *Stream
	Late   int64 // rows that arrived behind the watermark
	Ahead  int64 // rows dated further ahead of the clock than MaxAhead
}

// commit is a transaction that has been given a position.
type commit struct {
	stamp         Stamp
	changes       []change
	writes        []write
	beforeVisible func() // see Txn.BeforeVisible; may be nil
	undone        error  // why the commit was rolled back after it had a position
}

// write is a commit's entry for one stream.
type write struct {
	stream *Stream
	entry  entry
	data   []byte // the encoded entry; valid only until the commit is staged
	end    *point
}

// Commit ends the transaction. It waits until the commit is on disk and visible if durable is set, or if the
// transaction changes metadata or definitions. Otherwise both follow soon after it returns.
//
// If Commit fails, nothing was committed, unless the journal itself could not be written. In that case the next Open
// decides the outcome, and until then the log takes no more commits.
func (t *Txn) Commit(durable bool) (Receipt, error) {
	if t.ended {
		return Receipt{}, errEnded
	}
	defer t.Abort()
	t.flushCoalesced()
	c, err := t.store(durable || len(t.changes) > 0)
	if err != nil {
		return Receipt{}, t.log.reserve.noteFull(err)
	}
	receipt := Receipt{Stamp: c.stamp, Streams: make([]Written, len(t.spools))}
	for i, sp := range t.spools {
		receipt.Streams[i] = Written{Stream: sp.stream, Late: sp.countLate(c.writes[i].entry), Ahead: sp.ahead}
		sp.release()
	}
	t.spools, t.changes = nil, nil
	return receipt, nil
}

// store syncs the transaction's bulk files and submits it. After the disk has been full, a transaction that adds rows
// must first refill the disk reserve, while one that drops or trims a stream may use the reserve.
func (t *Txn) store(wait bool) (c *commit, err error) {
	l := t.log
	submit := func() (err error) {
		if err = t.syncBulk(); err == nil {
			c, err = l.submit(t, wait)
		}
		return err
	}
	switch {
	case slices.ContainsFunc(t.spools, func(sp *spool) bool { return sp.rows > 0 }):
		if err = l.reserve.refill(); err == nil {
			err = submit()
		}
	case slices.ContainsFunc(t.changes, func(c change) bool { return l.Stream(c.Stream) != nil }): // a drop, an erasure or a new retention
		err = l.WithDiskReserve(submit)
	default:
		err = submit()
	}
	return c, err
}

func (t *Txn) syncBulk() error {
	synced := false
	for _, sp := range t.spools {
		if sp.writer != nil {
			if err := sp.sync(); err != nil {
				return err
			}
			synced = true
		}
	}
	if !synced {
		return nil
	}
	return t.log.syncDir()
}

// submit gives a transaction its position, appends it to its segments, and adds it to the journal's next group commit.
func (l *Log) submit(t *Txn, wait bool) (*commit, error) {
	var changes []byte
	if len(t.changes) > 0 {
		var err error
		if changes, err = json.Marshal(t.changes); err != nil {
			return nil, err
		}
	}
	record := newBuffer()
	defer record.release()

	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.validate(t); err != nil {
		return nil, err
	}
	c := &commit{
		stamp:   Stamp{Position: l.last.Position + 1, Time: max(l.last.Time, l.now())},
		changes: t.changes, writes: make([]write, len(t.spools)), beforeVisible: t.beforeVisible,
	}
	record.data = appendSized(appendInts(record.data, c.stamp.Time), changes)
	record.data = appendInts(record.data, int64(len(t.spools)))
	for i, sp := range t.spools {
		w := &c.writes[i]
		w.stream, w.entry = sp.stream, sp.entry(c.stamp, sp.stream.tip)
		if w.entry.peers = int64(len(t.spools) - 1); len(changes) > 0 {
			w.entry.peers = withChanges
		}
		record.data = appendInts(record.data, int64(sp.stream.id))
		start := len(record.data)
		record.data = append(w.entry.appendTo(record.data), sp.buffer.data...)
		w.data = record.data[start:]
	}
	if err := l.journal.preallocate(len(record.data), l.checkpointed); err != nil {
		return nil, vfs.Explain(err)
	}
	if err := l.stage(c); err != nil {
		for _, w := range c.writes {
			w.stream.mu.Lock()
			w.stream.eraseFailed(w.stream.tip)
			w.stream.mu.Unlock()
		}
		return nil, err
	}
	l.journal.add(c.stamp.Position, record.data)
	l.releaseReservation(t)
	for _, sp := range t.spools {
		sp.logged = true
	}
	if wait || l.journal.backlog() > l.limits.backlog {
		err := l.awaitDurable(c.stamp.Position)
		return c, cmp.Or(c.undone, err)
	}
	l.acknowledged.Store(c.stamp.Position)
	l.flushAsync()
	return c, nil
}

// validate checks a transaction against the commits before it. The caller holds l.mu.
func (l *Log) validate(t *Txn) error {
	// Defines and drops are checked against the visible state, so earlier ones must become visible first. Changes to
	// metadata are not checked, and can join a group commit as rows do.
	for l.awaitReservation(t); slices.ContainsFunc(t.changes, change.isToStream) && l.lastChange > l.Head().Position; l.awaitReservation(t) {
		if err := l.awaitDurable(l.lastChange); err != nil {
			return err
		}
	}
	switch {
	case l.failure != nil:
		return l.failure
	case l.closed:
		return errClosed
	case t.reserved != 0 && t.reserved != l.last.Position+1: // its first attempt was undone, and it has lost its reserved position
		return errStillFull
	}
	if err := t.checkRows(); err != nil {
		return err
	}
	var earlier map[uint64]change // the transaction's last define or drop of each stream
	for _, c := range t.changes {
		if c.Op != opDefine && c.Op != opDrop {
			continue
		}
		if c.Op == opDefine {
			if err := l.checkDefine(c, earlier[c.Stream]); err != nil {
				return err
			}
		}
		if earlier == nil {
			earlier = map[uint64]change{}
		}
		earlier[c.Stream] = c
	}
	return nil
}

func (l *Log) checkDefine(c, earlier change) error {
	if earlier.Op == opDrop {
		return sqlerr.New(sqlerr.InternalError, "stream %d is defined after it is dropped", c.Stream)
	}
	old := earlier.Definition
	if s := l.Stream(c.Stream); old == nil && s != nil {
		old = s.def.Load()
	}
	return c.Definition.check(old)
}

// stage appends a commit's entries to its streams, all or none. They stay invisible until publish. The caller holds
// l.mu.
func (l *Log) stage(c *commit) error {
	for _, w := range c.writes {
		w.stream.mu.Lock()
		err := w.stream.write(w.data, c.stamp.Position)
		w.stream.mu.Unlock()
		if err != nil {
			return err
		}
	}
	for i := range c.writes {
		w := &c.writes[i]
		w.stream.mu.Lock()
		w.end = w.stream.tip.after(&w.entry, len(w.data))
		w.stream.advance(w.end)
		w.stream.mu.Unlock()
	}
	for _, change := range c.changes {
		if change.isToStream() {
			l.lastChange = c.stamp.Position
		}
		if s := l.Stream(change.Stream); change.Op == opDrop && s != nil {
			s.dropPending = true
		} else if change.Op == opDefine && s != nil {
			s.pendingDef = change.Definition
		}
	}
	l.last, l.staged = c.stamp, append(l.staged, c)
	return nil
}

// awaitDurable returns once a position is durable or undone. If no flush is in progress, the caller leads the group
// commit. The caller holds l.mu, which is released while it waits.
func (l *Log) awaitDurable(position int64) error {
	for l.Head().Position < min(position, l.last.Position) {
		switch {
		case l.failure != nil:
			return l.failure
		case l.flushing:
			l.flushed.Wait()
		default:
			l.flushGroup()
		}
	}
	return nil
}

// flushAsync starts a goroutine to flush the asynchronous commits, unless one is running. The caller holds l.mu.
func (l *Log) flushAsync() {
	if l.flusherRunning {
		return
	}
	l.flusherRunning = true
	l.background.Go(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		for l.failure == nil && l.Head().Position < l.acknowledged.Load() {
			// An I/O error is kept for the next commit or Barrier. A panic stops the log, since what is durable is then
			// unknown.
			if err := guard.Run(nil, "flushing the journal", func() error { return l.awaitDurable(l.acknowledged.Load()) }); sqlerr.Is(err, sqlerr.InternalError) {
				l.fail(err)
			}
		}
		l.flusherRunning = false
	})
}

// flushGroup is the group commit: it writes and syncs the staged commits as one frame, and publishes them. The caller
// holds l.mu, which is released during the I/O so that the next group can gather.
func (l *Log) flushGroup() {
	group, frame := l.staged, l.journal.take()
	l.staged, l.flushing = nil, true
	l.mu.Unlock()
	err := guard.Run(nil, "writing the journal", frame.write)
	l.mu.Lock()
	l.flushing = false
	l.flushed.Broadcast()
	if lost, ok := errors.AsType[unwrittenError](err); ok {
		if err = lost.error; l.acknowledged.Load() <= l.Head().Position { // an asynchronous commit has been acknowledged, and cannot be undone
			l.undo(frame, group, err)
			return
		}
	}
	if err != nil {
		l.fail(err)
		return
	}
	touched := l.publish(group)
	l.checkpointIfDue()
	l.mu.Unlock()
	defer l.mu.Lock()
	for _, s := range touched {
		if s.dropped.Load() {
			s.discard()
		}
		s.wake()
	}
}

// publish makes durable commits visible, and returns the streams that they touched. The head moves last, so that a
// reader that sees it finds all that it covers. The caller holds l.mu.
func (l *Log) publish(group []*commit) (touched []*Stream) {
	head := l.Head().Position
	for _, c := range group {
		if c.beforeVisible != nil {
			c.beforeVisible()
		}
		l.resumeRetention(c)
		l.publishErasures(c)
		for _, w := range c.writes {
			if w.entry.bulk != 0 {
				w.stream.listBulk(w.entry.bulk, w.end)
			}
			if w.stream.visible.Swap(w.end).Last.Position <= head {
				touched = append(touched, w.stream)
			}
		}
		for _, change := range c.changes {
			if dropped := l.apply(change); dropped != nil {
				touched = append(touched, dropped)
			}
		}
	}
	stamp := group[len(group)-1].stamp
	l.head.Store(&stamp)
	return touched
}

// apply makes a change to the metadata or the set of streams. It returns the stream that was dropped, if any.
func (l *Log) apply(c change) (dropped *Stream) {
	switch s := l.Stream(c.Stream); {
	case c.Op == opPut:
		l.metadata.Set(c.Key, c.Value)
	case c.Op == opDelete:
		l.metadata.Delete(c.Key)
	case c.Op == opDefine && s == nil && c.created != nil:
		l.streams.Store(c.Stream, c.created)
	case c.Op == opDefine && s == nil && c.Prefilled != nil:
		l.restoreStream(storedStream{ID: c.Stream, Definition: c.Definition, Segments: slices.Clone(c.Prefilled.Segments), End: c.Prefilled.End})
	case c.Op == opDefine && s == nil:
		l.streams.Store(c.Stream, newStream(l, c.Stream, c.Definition))
	case c.Op == opDefine:
		s.def.Store(c.Definition)
	case c.Op == opDrop && s != nil:
		s.dropPending = true
		s.dropped.Store(true)
		l.streams.Delete(c.Stream)
		return s
	}
	return nil
}

// Metadata is a snapshot of the keys and values as of Head. The values must not be changed.
func (l *Log) Metadata() map[string][]byte { return l.MetadataUnder("") }

// MetadataUnder is Metadata for the keys that have a prefix. It costs what it finds.
func (l *Log) MetadataUnder(prefix string) map[string][]byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.metadataUnder(prefix)
}

func (l *Log) metadataUnder(prefix string) map[string][]byte {
	found := map[string][]byte{}
	l.metadata.Ascend(prefix, func(key string, value []byte) bool {
		if !strings.HasPrefix(key, prefix) {
			return false
		}
		found[key] = value
		return true
	})
	return found
}

// Value gives one entry of the metadata, or nil.
func (l *Log) Value(key string) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	value, _ := l.metadata.Get(key)
	return value
}
