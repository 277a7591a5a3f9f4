package staging

import "aurora-sql/catalog"

// SentRows is the history with which a new derived stream begins.
type SentRows struct {
	Stream     uint64        // the input stream that has the rows
	Watermarks map[int]int64 // by the places of the time columns
}

// SetSentRows gives a new derived stream its history, or none if that is nil.
func (c *Change) SetSentRows(r *catalog.Relation, sent *SentRows) { c.sentRows[r.ID] = sent }

// SentRows gives what SetSentRows was given.
func (c *Change) SentRows(r *catalog.Relation) *SentRows { return c.sentRows[r.ID] }
