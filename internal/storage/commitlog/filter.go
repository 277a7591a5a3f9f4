package commitlog

import (
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/train"
)

// Rows counts those that the transaction has so far added to a stream.
func (t *Txn) Rows(s *Stream) int64 {
	sp := t.find(s)
	switch {
	case sp == nil:
		return 0
	case sp == t.latest && t.coalesced != nil:
		return sp.rows + int64(t.coalesced.Len)
	}
	return sp.rows
}

// FilterRows takes back some of the rows that the transaction has added to a stream, as if they had never come. It shows
// each train to keep, which lists the rows that are to stay. No savepoint is valid afterwards.
func (t *Txn) FilterRows(s *Stream, keep func(*train.Train) []int32) error {
	old := t.find(s)
	if old == nil {
		return nil
	}
	def := t.definition(s)
	r := t.NewReader(s, lists.UpTo[int](len(def.Columns)))
	defer r.Close()
	sp, kept := newSpool(s, old.draft), r.NewTrain()
	t.spools[slices.Index(t.spools, old)], t.latest = sp, nil
	defer old.discard()
	var stillErased RowSet
	erased := t.Erased(s)
	for {
		rows, err := r.Next()
		if err != nil {
			return err
		} else if rows == nil {
			break
		}
		kept.Reset()
		staying := keep(rows)
		for i, row := range staying {
			if number := firstUncommitted + sp.rows + int64(i); erased.has(r.last.first + int64(row)) {
				stillErased = stillErased.extended(run{number, number + 1})
			}
		}
		if kept.AppendRows(rows, staying); kept.Len > 0 || rows.Len == 0 {
			sp.addFiltered(r.last.block, kept, def)
		}
		if err := sp.spillIfFull(); err != nil {
			return err
		}
	}
	if t.replaceOwnErased(s, stillErased); sp.size == 0 {
		t.DiscardRows(s)
	}
	return nil
}

// addFiltered adds what is left of a block, in the same place of the commit. A block with no rows acts on the watermark as
// it did before.
func (sp *spool) addFiltered(was block, rows *train.Train, def *Definition) {
	b := block{seq: was.seq, times: was.times, horizon: was.horizon}
	if rows.Len > 0 && def.EventTime >= 0 {
		var greatest, ahead int64
		b.times, greatest, ahead = measure(rows.Columns[def.EventTime], b.horizon)
		if sp.greatest = max(sp.greatest, greatest); b.horizon != heldHorizon {
			sp.ahead += ahead
		}
	}
	sp.add(&b, &train.Train{Columns: rows.Columns[:len(was.columns)], Len: rows.Len})
}
