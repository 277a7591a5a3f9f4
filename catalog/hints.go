package catalog

// Hints are PostgreSQL's settings of a table or a column that tune its storage and its statistics, and change no result. They
// are kept so that a dump or a migration finds what it has set.
type Hints struct {
	Options    []string `json:"options,omitempty"`    // as name=value
	Statistics *int     `json:"statistics,omitempty"` // of a column
	// Storage is a column's, among StorageCodes, and ReplicaIdentity a table's relreplident. They are "" for the default.
	Storage         string `json:"storage,omitempty"`
	ReplicaIdentity string `json:"replica_identity,omitempty"`
}

// StorageCodes has the attstorage of each way in which PostgreSQL can store a column.
var StorageCodes = map[string]string{"plain": "p", "external": "e", "extended": "x", "main": "m"}
