package catalog

import "slices"

// Uniqueness has an input stream ignore a row whose key it has stored a short time before. The zero value ignores none.
type Uniqueness struct {
	Key []int `json:"key"` // slots
	For int64 `json:"for"` // in microseconds
	// Since is the position of the commit that set the two, or 0 until there has been one.
	Since int64 `json:"since,omitempty"`
}

// IsOn reports whether there is a key.
func (u Uniqueness) IsOn() bool { return len(u.Key) > 0 }

// dated gives the options as the commit at a position leaves them, given the relation's definition before it, if any.
func (u Uniqueness) dated(old *Relation, position int64) Uniqueness {
	if old != nil && u.Equal(old.Options.Unique) {
		return old.Options.Unique
	}
	if u.IsOn() {
		u.Since = position
	}
	return u
}

// Equal reports whether both have the same key and the same period.
func (u Uniqueness) Equal(other Uniqueness) bool {
	return u.For == other.For && slices.Equal(u.Key, other.Key)
}
