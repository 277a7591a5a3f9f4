package database

// relationIDs gives ids to the relations that a statement creates: the same ones each time that it is staged,
// since rows may have been written under them, and none that another open transaction has.
type relationIDs struct {
	allotted *[]uint64
	used     int
}

// next takes the least id that the statement's own catalog would allow.
func (r *relationIDs) next(db *Database, least uint64) uint64 {
	for r.used == len(*r.allotted) {
		last := db.lastID.Load()
		if id := max(least, last+1); db.lastID.CompareAndSwap(last, id) {
			*r.allotted = append(*r.allotted, id)
		}
	}
	r.used++
	return (*r.allotted)[r.used-1]
}
