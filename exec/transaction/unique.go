package transaction

import (
	"cmp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/layout"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/unique"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// This file leaves out the rows that repeat a stream's unique_key.

// keyedWrites is what a transaction has written to a stream that has a unique_key.
type keyedWrites struct {
	batch *unique.Batch
	// ownsSet says that the key is one that the transaction has changed, so that no other uses its set.
	ownsSet bool
}

func (w keyedWrites) end() {
	if w.batch.End(); w.ownsSet {
		w.batch.Set().Stop()
	}
}

// withoutDuplicates gives the rows that are to be written to a stream.
func (t *Transaction) withoutDuplicates(s *stream.Stream, relation *catalog.Relation, rows *train.Train) (*train.Train, error) {
	batch, err := t.batch(s)
	if batch == nil {
		return rows, err
	}
	if slices.Max(batch.Set().Rule().Key) >= relation.Width() {
		return nil, errKeyChanged(relation)
	}
	kept, err := batch.Filter(layout.Spread(rows, relation), t.txn.Rows(s.Stored()), t.Retriable)
	if err != nil || len(kept) == rows.Len {
		return rows, err
	}
	t.countDuplicates(s, int64(rows.Len-len(kept)))
	fresh := train.New(rows.Types())
	fresh.AppendRows(rows, kept)
	fresh.Origins = slices.Clone(kept)
	return fresh, nil
}

// errKeyChanged is the error for rows that were made before a stream had the columns of its unique_key.
func errKeyChanged(relation *catalog.Relation) error {
	return sqlerr.New(sqlerr.SerializationFailure, `could not serialize access due to a concurrent change of the unique_key of stream "%s"`, relation.Name).
		WithHint("Run the transaction again.")
}

func (t *Transaction) countDuplicates(s *stream.Stream, rows int64) {
	if t.duplicates == nil {
		t.duplicates = map[*stream.Stream]int64{}
	}
	t.duplicates[s] += rows
}

// changesKey reports whether the transaction's DDL gives a stream a unique_key or a unique_for that it does not have yet, or
// whether the transaction takes keys away by erasing rows.
func (t *Transaction) changesKey(s *stream.Stream) bool {
	relation := t.Redefined(s.Relation().ID)
	return relation != nil && !relation.Options.Unique.Equal(s.Keys().Rule()) || t.erases(s) && s.Keys() != nil
}

// definition is that of a stream as the transaction sees it.
func (t *Transaction) definition(s *stream.Stream) *catalog.Relation {
	return cmp.Or(t.Redefined(s.Relation().ID), s.Relation())
}

// batch gives the keys that have been written to a stream, under its options as the transaction now sees them. It is nil if
// those have no unique_key.
func (t *Transaction) batch(s *stream.Stream) (*unique.Batch, error) {
	set, ownsSet := s.Keys(), t.changesKey(s)
	if w, ok := t.keyed[s]; ok {
		if had := w.batch.Set(); !ownsSet && had == set || ownsSet && w.ownsSet && had.Rule().Equal(t.definition(s).Options.Unique) {
			return w.batch, nil
		}
		t.dropBatch(s)
	}
	if ownsSet {
		set = s.NewKeys(t.definition(s))
		set.Hide(t.Erased(s))
	}
	if set == nil {
		return nil, nil
	}
	var written *commitlog.Reader
	if t.txn.Rows(s.Stored()) > 0 {
		written = t.txn.NewReader(s.Stored(), set.Rule().Key)
		defer written.Close()
	}
	batch, err := set.Begin(memory.Owner(t.Role), written)
	if err != nil {
		if ownsSet {
			set.Stop()
		}
		return nil, err
	}
	if t.keyed == nil {
		t.keyed = map[*stream.Stream]keyedWrites{}
	}
	t.keyed[s] = keyedWrites{batch, ownsSet}
	return batch, nil
}

func (t *Transaction) dropBatch(s *stream.Stream) {
	if w, ok := t.keyed[s]; ok {
		w.end()
		delete(t.keyed, s)
	}
}

// prepareKeys takes out the rows whose keys others have committed first, and counts them by stream. The remaining keys are
// then the transaction's, until it ends.
func (t *Transaction) prepareKeys() (lost []Disorder, err error) {
	slices.SortFunc(t.streams, func(a, b *stream.Stream) int { return cmp.Compare(a.Relation().ID, b.Relation().ID) })
	for _, s := range t.streams {
		if t.txn.Rows(s.Stored()) == 0 && !t.tightens(s) {
			t.dropBatch(s)
			continue
		}
		t.holdKeys(s)
		if err := t.checkShapes(s); err != nil {
			return nil, err
		}
		batch, err := t.batch(s)
		var rows int64
		if batch != nil {
			rows, err = batch.Prepare(t.txn)
		}
		if err != nil {
			return nil, err
		}
		if rows > 0 {
			t.countDuplicates(s, rows)
			lost = append(lost, Disorder{Stream: s.Relation(), Duplicates: rows})
		}
	}
	return lost, nil
}

// holdKeys keeps a stream's options and columns from changing during the commit. If the commit itself changes them, it keeps other
// writers out instead, and has its own set read what they have committed so far.
func (t *Transaction) holdKeys(s *stream.Stream) {
	switch {
	case s.IsPrivate():
	case t.changesKey(s):
		t.changing = append(t.changing, keyChange{stream: s, set: s.Keys(), finish: s.ChangeKeys()})
		t.dropBatch(s)
	case t.tightens(s):
		t.release = append(t.release, s.ExcludeCommits())
	default:
		s.HoldKeys()
		t.held = append(t.held, s)
	}
}

// keyChange is a stream whose unique_key or unique_for is changed by a commit that also writes to it.
type keyChange struct {
	stream *stream.Stream
	set    *unique.Set // the one that it is to have when the transaction has ended
	finish func(*unique.Set)
}

// commitKeys is called when the rows have been committed at a time.
func (t *Transaction) commitKeys(time int64) {
	for _, w := range t.keyed {
		w.batch.Committed(time)
	}
	for i, change := range t.changing {
		t.changing[i].set = nil
		if w, ok := t.keyed[change.stream]; ok {
			t.changing[i].set, t.keyed[change.stream] = w.batch.Set(), keyedWrites{batch: w.batch}
		}
	}
	for s, rows := range t.duplicates {
		s.CountDuplicates(rows)
	}
}

func (t *Transaction) endKeys() {
	for _, w := range t.keyed {
		w.end()
	}
	for _, s := range t.held {
		s.ReleaseKeys()
	}
	for _, change := range t.changing {
		change.finish(change.set)
	}
	t.keyed, t.duplicates, t.held, t.changing = nil, nil, nil, nil
}
