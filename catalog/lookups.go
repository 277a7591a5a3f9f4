package catalog

// Lookups says which joins of a materialized view are lookups even without LOOKUP JOIN. The values are stored.
type Lookups string

// The values of the option lookups.
const (
	NoLookups   Lookups = ""
	JoinLookups Lookups = "joins" // each join of a stream to a table, also inside a view or a superbox
	AllLookups  Lookups = "all"   // subqueries too
)
