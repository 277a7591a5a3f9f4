package unique

import (
	"iter"
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// Batches that have no key in common commit together, and share a sync of the journal. One that has a key of an earlier
// batch waits to learn whether that has succeeded. A transaction prepares its batches in the order of their streams' ids, so
// the waits form no cycle.

// Prepare takes out of the transaction the rows whose keys others have committed since it wrote them, and counts those rows.
// No other transaction can commit the remaining keys until End.
func (b *Batch) Prepare(txn *commitlog.Txn) (lost int64, err error) {
	s := b.set
	s.mu.Lock()
	s.withdraw(b)
	earlier := lists.Filter(s.claims, func(other *Batch) bool { return other.committing })
	s.claims, b.committing, b.after = append(s.claims, b), true, s.config.Log.Head().Position
	isAlone := len(earlier) == 0 && b.checked == s.commits
	s.mu.Unlock()
	if isAlone {
		return 0, nil
	}
	taken := false
	for p, ids := range b.trains() {
		b.strikeCommitted(p, earlier)
		left := p.rows
		for row, id := range ids {
			if len(left) > 0 && int(left[0]) == row {
				left = left[1:]
			} else {
				b.firstRows[id], taken = noRow, true
			}
		}
	}
	if !taken && b.checked != unchecked {
		return 0, nil
	}
	before := txn.Rows(s.stored)
	err = txn.FilterRows(s.stored, b.keepFirstRows())
	return before - txn.Rows(s.stored), err
}

// noRow is the first row of a key that another transaction has taken.
const noRow = -1

// strikeCommitted removes the keys that have been stored, once the earlier batches that have any of them have ended.
func (b *Batch) strikeCommitted(p *probe, earlier []*Batch) {
	s := b.set
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, other := range earlier {
		if !other.ended && p.meets(other.keys) {
			s.mu.Unlock()
			<-other.over
			s.mu.Lock()
		}
	}
	s.strikeStored(p)
}

// keepFirstRows gives the filter that leaves one row for each key that the batch still has.
func (b *Batch) keepFirstRows() func(*train.Train) []int32 {
	var count int64
	return func(t *train.Train) []int32 {
		p := &b.probe
		p.take(t, b.set.rule.Key)
		b.kept = append(b.kept[:0], p.keyless...)
		for i, id := range p.find(b.keys) {
			if b.firstRows[id] == count+int64(p.rows[i]) {
				b.kept = append(b.kept, p.rows[i])
			}
		}
		count += int64(t.Len)
		slices.Sort(b.kept)
		return b.kept
	}
}

// Committed adds the keys to the set, with the time of their commit.
func (b *Batch) Committed(time int64) {
	s := b.set
	for p := range b.trains() {
		s.mu.Lock()
		s.add(p, time)
		s.commits++
		s.mu.Unlock()
	}
}

// trains gives the keys that no other transaction has taken, a train at a time, with the id of each.
func (b *Batch) trains() iter.Seq2[*probe, []int32] {
	return func(yield func(*probe, []int32) bool) {
		t, columns := train.New(b.set.types), lists.UpTo[int](len(b.set.types))
		var ids []int32
		for next := 0; next < len(b.firstRows); {
			for ids = ids[:0]; next < len(b.firstRows) && len(ids) < train.TargetRows; next++ {
				if b.firstRows[next] != noRow {
					ids = append(ids, int32(next))
				}
			}
			t.Reset()
			b.keys.AppendKeys(t.Columns, ids)
			t.Len = len(ids)
			if b.probe.take(t, columns); !yield(&b.probe, ids) {
				return
			}
		}
	}
}
