package catalog

// Lookups says by which means a materialized view looks tables up without a LOOKUP JOIN. The values are stored.
type Lookups string

// The values of the option lookups.
const (
	NoLookups   Lookups = ""
	JoinLookups Lookups = "joins" // each join of a stream to a table, also inside a view or a superbox
	AllLookups  Lookups = "all"   // subqueries too
)
