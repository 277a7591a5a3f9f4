package transaction

import (
	"math/rand/v2"

	"aurora-sql/internal/backend/session/quota"
)

// RowIDs holds the values of ctid that one transaction has read. It implements builtin.RowIDs.
//
// Rows here have no address, and a tid is too short to hold a key, so each row is given a number when it is first asked for one.
type RowIDs struct {
	first int64 // the number of rows[0]
	rows  []keyedRow
	ids   map[keyedRow]int64

	memory   *quota.Account
	retained int64
}

type keyedRow struct{ table, key string }

// RowIDs returns those of the transaction, which are charged to an account until it ends.
func (t *Transaction) RowIDs(memory *quota.Account) *RowIDs {
	if t.rowIDs == nil {
		// A ctid that a client has kept from an earlier transaction should mean no row, rather than another one.
		t.rowIDs = &RowIDs{first: rand.Int64N(1 << 47), ids: map[keyedRow]int64{}, memory: memory}
	}
	return t.rowIDs
}

// ID gives the number of a row.
func (r *RowIDs) ID(table, key []byte) (int64, error) {
	const overhead = 128 // of an entry in rows and one in ids
	row := keyedRow{string(table), string(key)}
	if id, ok := r.ids[row]; ok {
		return id, nil
	}
	mark := r.memory.Mark()
	if err := r.memory.Take(len(table)+len(key)+overhead, "the values of ctid"); err != nil {
		return 0, err
	}
	r.retained += r.memory.RetainSince(mark)
	id := r.first + int64(len(r.rows))
	r.rows, r.ids[row] = append(r.rows, row), id
	return id, nil
}

// Key gives the key of the row of a table that has a number.
func (r *RowIDs) Key(table []byte, id int64) (key string, ok bool) {
	at := id - r.first
	if at < 0 || at >= int64(len(r.rows)) || r.rows[at].table != string(table) {
		return "", false
	}
	return r.rows[at].key, true
}

func (r *RowIDs) release() {
	if r != nil {
		r.memory.Free(r.retained)
	}
}
