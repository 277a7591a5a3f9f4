package api

// maxBacklogBytes bounds the size of a backlog, however few rows it has.
const maxBacklogBytes = 8 << 20

// backlog keeps the most recent of the rows that it is given.
type backlog struct {
	limit int
	rows  []textRow
	bytes int
}

func (b *backlog) add(rows []textRow) {
	for _, row := range rows {
		b.rows, b.bytes = append(b.rows, row), b.bytes+row.size()
	}
	for len(b.rows) > b.limit || b.bytes > maxBacklogBytes && len(b.rows) > 1 {
		b.bytes -= b.rows[0].size()
		b.rows[0], b.rows = nil, b.rows[1:]
	}
}

// size estimates a row's size in JSON.
func (r textRow) size() int {
	size := len(`[]`) + len(r)*len(`null`)
	for _, value := range r {
		if value != nil {
			size += len(*value)
		}
	}
	return size
}
