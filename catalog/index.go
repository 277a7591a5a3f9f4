package catalog

// IndexDefinition is the definition of an index, which may also be a primary key or a unique constraint.
type IndexDefinition struct {
	Keys    []IndexKey `json:"keys"`
	Include []int      `json:"include,omitempty"` // the numbers of the columns of INCLUDE
	Where   *Query     `json:"where,omitempty"`   // the predicate of a partial index
	Unique  bool       `json:"unique,omitempty"`
	// NullsNotDistinct makes a unique index count one NULL as equal to another.
	NullsNotDistinct bool          `json:"nulls_not_distinct,omitempty"`
	Constraint       KeyConstraint `json:"constraint,omitempty"`
	Timing           Timing        `json:"timing,omitempty"`
}

// IndexKey is a column or an expression by which an index orders its rows.
type IndexKey struct {
	Column     int    `json:"column,omitempty"` // see Relation.Number; 0 for an expression
	Expression *Query `json:"expression,omitempty"`
	Descending bool   `json:"descending,omitempty"`
	NullsFirst bool   `json:"nulls_first,omitempty"`
}

// KeyConstraint says which constraint an index was declared as, if any. The values are stored.
type KeyConstraint string

// The constraints that are indexes.
const (
	NoConstraint     KeyConstraint = ""
	UniqueConstraint KeyConstraint = "unique"
	PrimaryKey       KeyConstraint = "primary key"
)

// IsClustered reports whether the index is the order in which the table itself is held, its Key, and so needs no tree of its
// own.
func (x *IndexDefinition) IsClustered() bool {
	return x.Constraint == PrimaryKey && x.Timing == NotDeferrable
}

// Expressions lists the stored texts of the index.
func (x *IndexDefinition) Expressions() (list []*Query) {
	for _, key := range x.Keys {
		if key.Expression != nil {
			list = append(list, key.Expression)
		}
	}
	if x.Where != nil {
		list = append(list, x.Where)
	}
	return list
}
