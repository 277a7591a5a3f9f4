package commitlog

import (
	"slices"

	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/value/train"
)

// Txn gathers the writes of one commit, in bounded memory however many they are. None is visible until Commit. After a
// method fails, only RollbackTo or Abort may be called.
type Txn struct {
	log           *Log
	changes       []change
	spools        []*spool
	seq           int // of the next block
	ended         bool
	drafts        map[*Stream]*Definition // the streams that it creates or redefines
	reserved      int64                   // the position that Reserve has promised it, or 0
	beforeVisible func()                  // see BeforeVisible

	// Consecutive small appends to one stream, that of latest, are coalesced into one block. The first is encoded at
	// once, since it is usually the only one.
	latest    *spool
	coalesced *train.Train
}

// change is a commit's change to the metadata, to the set of streams or to their erased rows, as the journal has it.
type change struct {
	Op         string      `json:"op"`
	Key        string      `json:"key,omitempty"`
	Value      []byte      `json:"value,omitempty"`
	Stream     uint64      `json:"stream,omitempty"`
	Definition *Definition `json:"definition,omitempty"`
	Rows       RowSet      `json:"rows,omitempty"`
	Prefilled  *prefilled  `json:"prefilled,omitempty"`

	created *Stream // the stream that a define creates, if the commit has rows for it
}

const (
	opPut    = "put"
	opDelete = "delete"
	opDefine = "define"
	opDrop   = "drop"
	opErase  = "erase"
)

func (c change) isToStream() bool { return c.Op == opDefine || c.Op == opDrop }

// Begin starts a transaction, which must end with Commit or Abort.
func (l *Log) Begin() *Txn { return &Txn{log: l} }

// Put sets a key of the metadata.
func (t *Txn) Put(key string, value []byte) {
	t.changes = append(t.changes, change{Op: opPut, Key: key, Value: slices.Clone(value)})
}

// Delete removes a key of the metadata.
func (t *Txn) Delete(key string) { t.changes = append(t.changes, change{Op: opDelete, Key: key}) }

// BeforeVisible registers a function to call once the commit is durable, and before any reader can see it. It is not
// called if the commit fails. It runs under the log's lock, so it must neither block nor use the log.
func (t *Txn) BeforeVisible(f func()) { t.beforeVisible = f }

// Empty reports whether there is nothing to commit.
func (t *Txn) Empty() bool { return len(t.changes) == 0 && len(t.spools) == 0 }

// Append adds rows, with their diffs, to an input stream. It does not keep the train.
func (t *Txn) Append(s *Stream, rows *train.Train) error {
	def := t.definition(s)
	if err := def.checkTrain(rows, false); err != nil || rows.Len == 0 {
		return err
	}
	sp, err := t.spoolFor(s)
	if err != nil {
		return err
	}
	switch {
	case sp.held:
		t.appendHeld(sp, def, rows)
	case def.MaxStep != 0:
		t.appendInSteps(sp, def, rows)
	default:
		t.appendRun(sp, def, rows, t.clockHorizon(def))
	}
	return sp.spillIfFull()
}

// appendRun adds rows that share one horizon.
func (t *Txn) appendRun(sp *spool, def *Definition, rows *train.Train, horizon int64) {
	b := block{times: noTimes, horizon: noHorizon}
	var ahead int64
	if def.EventTime >= 0 {
		var greatest int64
		b.times, greatest, ahead = measure(rows.Columns[def.EventTime], horizon)
		sp.greatest, sp.ahead = max(sp.greatest, greatest), sp.ahead+ahead
		if ahead > 0 {
			b.horizon = horizon
		}
	}
	if sp == t.latest && ahead == 0 && rows.Len < train.TargetRows/4 {
		t.coalesce(rows)
	} else {
		t.flushCoalesced()
		t.encode(sp, &b, rows)
	}
}

// Advance raises an input stream's watermark, unless it is already higher. It is stored as a train of no rows.
func (t *Txn) Advance(s *Stream, watermark int64) error {
	mark := noTimes
	mark.advance = watermark
	return t.addMark(s, mark)
}

// addMark adds a train of no rows that acts on the watermark.
func (t *Txn) addMark(s *Stream, mark timeSummary) error {
	if s.def.Load().Derived {
		return errNotInput
	}
	sp, err := t.spoolFor(s)
	if err != nil {
		return err
	}
	t.flushCoalesced()
	t.encode(sp, &block{times: mark, horizon: noHorizon}, &train.Train{})
	sp.reached = mark.after(sp.reached, watermarkRule{})
	return sp.spillIfFull()
}

// Tick adds a train of no rows, which tells the stream's readers the time of the commit.
func (t *Txn) Tick(s *Stream) error { return t.Advance(s, train.NoWatermark) }

func (t *Txn) find(s *Stream) *spool {
	for _, sp := range t.spools {
		if sp.stream == s {
			return sp
		}
	}
	return nil
}

func (t *Txn) spoolFor(s *Stream) (*spool, error) {
	switch {
	case t.ended:
		return nil, errEnded
	case s.dropped.Load():
		return nil, s.errDropped()
	}
	sp := t.find(s)
	if sp == nil {
		sp = newSpool(s, t.drafts[s])
		t.spools = append(t.spools, sp)
	}
	return sp, nil
}

func (t *Txn) encode(sp *spool, b *block, rows *train.Train) {
	b.seq = t.seq
	sp.add(b, rows)
	t.seq, t.latest = t.seq+1, sp
}

func (t *Txn) coalesce(rows *train.Train) {
	sameLayout := func(a, b *train.Vector) bool { return a.Type.Layout() == b.Type.Layout() }
	if t.coalesced == nil || !slices.EqualFunc(t.coalesced.Columns, rows.Columns, sameLayout) {
		t.flushCoalesced()
		t.coalesced = train.New(rows.Types())
	}
	if t.coalesced.AppendRange(rows, 0, rows.Len); t.coalesced.Full() {
		t.flushCoalesced()
	}
}

// flushCoalesced encodes the coalesced rows as one block. None of them is past its horizon.
func (t *Txn) flushCoalesced() {
	if t.coalesced == nil || t.coalesced.Len == 0 {
		return
	}
	b := block{times: noTimes, horizon: noHorizon}
	if column := t.latest.stream.def.Load().EventTime; column >= 0 {
		b.times, _, _ = measure(t.coalesced.Columns[column], noHorizon)
	}
	t.encode(t.latest, &b, t.coalesced)
	t.coalesced.Reset()
}

// Savepoint is a state of a transaction to which it can roll back.
type Savepoint struct {
	changes int
	totals  []totals
}

// Savepoint marks the present state.
func (t *Txn) Savepoint() Savepoint {
	t.flushCoalesced()
	mark := Savepoint{changes: len(t.changes), totals: make([]totals, len(t.spools))}
	for i, sp := range t.spools {
		mark.totals[i] = sp.totals
	}
	return mark
}

// RollbackTo undoes all that followed a savepoint. That one stays valid; later ones, and readers
// made since, do not.
func (t *Txn) RollbackTo(mark Savepoint) {
	if t.ended {
		return
	}
	for i, sp := range t.spools {
		if i < len(mark.totals) {
			sp.rewind(mark.totals[i])
		} else {
			sp.discard()
		}
	}
	t.changes, t.spools = t.changes[:mark.changes], t.spools[:len(mark.totals)]
	t.latest, t.coalesced = nil, nil
}

// Abort undoes everything. After Commit it does nothing.
func (t *Txn) Abort() {
	t.RollbackTo(Savepoint{})
	t.ended = true
	t.cancelReservation()
	t.endDrafts()
}

// NewReader reads the rows that the transaction has so far added to a stream, as if they were committed now. The
// reader's Peek ignores its limit.
func (t *Txn) NewReader(s *Stream, columns []int) *Reader {
	t.flushCoalesced()
	sp := t.find(s)
	if sp == nil {
		sp = newSpool(s, t.drafts[s])
	}
	var err error
	if sp.writer != nil {
		err = vfs.Explain(sp.writer.flush())
	}
	head := t.log.Head()
	e := sp.entry(Stamp{Position: head.Position + 1, Time: max(head.Time, t.log.now())}, s.visible.Load())
	r := s.entryReader(t.definition(s), e, slices.Clone(sp.buffer.data), columns)
	if err != nil {
		r.err = err
	}
	return r
}
