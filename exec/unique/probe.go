package unique

import (
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// probe is some rows of a train, whose keys are being looked up.
type probe struct {
	train   *train.Train
	columns []int
	rows    []int32
	hashes  []uint64 // for each of rows
	keyless []int32  // the rows that take left out
	ids     []int32  // scratch
}

// take starts with the rows of a train that have keys. A NULL equals nothing, and a row that was written before a column was
// added has no value in it.
func (p *probe) take(t *train.Train, columns []int) {
	p.train, p.columns, p.rows, p.hashes, p.keyless = t, columns, p.rows[:0], p.hashes[:0], p.keyless[:0]
	switch {
	case slices.Max(columns) >= len(t.Columns):
		p.keyless = lists.AppendUpTo(p.keyless, t.Len)
		return
	case slices.ContainsFunc(columns, func(column int) bool { return t.Columns[column].MayHaveNulls() }):
		for row := range t.Len {
			if slices.ContainsFunc(columns, func(column int) bool { return t.Columns[column].IsNull(row) }) {
				p.keyless = append(p.keyless, int32(row))
			} else {
				p.rows = append(p.rows, int32(row))
			}
		}
	default:
		p.rows = lists.AppendUpTo(p.rows, t.Len)
	}
	p.hashes = keys.Hash(p.hashes, t, columns, p.rows)
}

// find gives the id that a table has for each row's key, or keys.Missing. It only reads the table.
func (p *probe) find(table *keys.Table) []int32 {
	if p.ids = p.ids[:0]; len(p.rows) > 0 {
		p.ids = table.FindHashed(p.ids, p.train, p.columns, p.rows, p.hashes)
	}
	return p.ids
}

// meets reports whether a table has any of the keys.
func (p *probe) meets(table *keys.Table) bool {
	return slices.ContainsFunc(p.find(table), func(id int32) bool { return id != keys.Missing })
}

// strike removes the rows whose keys are in a table, under ids that count.
func (p *probe) strike(table *keys.Table, counts func(id int32) bool) {
	left := 0
	for i, id := range p.find(table) {
		if id == keys.Missing || !counts(id) {
			p.rows[left], p.hashes[left] = p.rows[i], p.hashes[i]
			left++
		}
	}
	p.rows, p.hashes = p.rows[:left], p.hashes[:left]
}

// insert adds the keys to a table, and gives their ids.
func (p *probe) insert(table *keys.Table) []int32 {
	if p.ids = p.ids[:0]; len(p.rows) > 0 {
		p.ids = table.InsertHashed(p.ids, p.train, p.columns, p.rows, p.hashes)
	}
	return p.ids
}
