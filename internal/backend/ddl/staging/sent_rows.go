package staging

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/value/types"
)

// SentRows is the history with which a new derived stream begins.
type SentRows struct {
	Stream uint64 // the input stream that has the rows, in columns of the SentRowsTypes
	// Check fails if later statements have changed either stream.
	Check func() error
}

// SentRowsTypes gives the columns in which an input stream can hold the history of a derived one. They are that stream's own
// and, if it has time columns, a boolean and then a bigint for each of those. Where the boolean is true there is no row, but a
// mark, and the bigints are the watermarks from there on. Elsewhere they are the arrival watermarks of a late row, or NULL.
func SentRowsTypes(r *catalog.Relation) []types.Type {
	list := r.Types()
	for i := range stored.TimeColumns(r) {
		if i == 0 {
			list = append(list, types.Bool.Type())
		}
		list = append(list, types.Int8.Type())
	}
	return list
}

// SetSentRows gives a new derived stream its history, or none if that is nil.
func (c *Change) SetSentRows(r *catalog.Relation, sent *SentRows) { c.sentRows[r.ID] = sent }

// SentRows gives what SetSentRows was given.
func (c *Change) SentRows(r *catalog.Relation) *SentRows { return c.sentRows[r.ID] }
