package catalog

// IndexDefinition is the definition of an index, which may also be a primary key or a unique constraint. The Columns of
// the index are its keys and then what it includes.
type IndexDefinition struct {
	Keys    []IndexKey `json:"keys"`
	Include []int      `json:"include,omitempty"` // the numbers of the columns of INCLUDE
	Where   *Query     `json:"where,omitempty"`   // the predicate of a partial index
	Unique  bool       `json:"unique,omitempty"`
	// NullsNotDistinct makes a unique index count one NULL as equal to another.
	NullsNotDistinct bool          `json:"nulls_not_distinct,omitempty"`
	Constraint       KeyConstraint `json:"constraint,omitempty"`
	Timing           Timing        `json:"timing,omitempty"`
	// ConstraintComment is that of a key as a constraint. The Comment of the relation is that of its index.
	ConstraintComment string `json:"constraint_comment,omitempty"`
	// Hash and Options are only shown: every index is an ordered tree in memory.
	Hash    bool     `json:"hash,omitempty"`
	Options []string `json:"options,omitempty"` // as name=value
}

// The access methods.
const (
	BTree = "btree"
	Hash  = "hash"
)

// Method is the access method that the index was declared with.
func (x *IndexDefinition) Method() string {
	if x.Hash {
		return Hash
	}
	return BTree
}

// IndexKey is a column or an expression by which an index orders its rows.
type IndexKey struct {
	Column     int    `json:"column,omitempty"` // see Relation.Number; 0 for an expression
	Expression *Query `json:"expression,omitempty"`
	Descending bool   `json:"descending,omitempty"`
	NullsFirst bool   `json:"nulls_first,omitempty"`
	// Collation and Class are empty for the defaults. They are only shown, since all that are accepted order alike.
	Collation string `json:"collation,omitempty"`
	Class     string `json:"class,omitempty"`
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

// KeyColumns lists the numbers of the columns that are its keys, with 0 for an expression.
func (x *IndexDefinition) KeyColumns() []int {
	numbers := make([]int, len(x.Keys))
	for i, key := range x.Keys {
		numbers[i] = key.Column
	}
	return numbers
}

// IsKey is true of an index that is a primary key or a unique constraint.
func (r *Relation) IsKey() bool { return r.Index != nil && r.Index.Constraint != NoConstraint }

// PrimaryKey finds the index that is a table's primary key, or gives nil.
func (s *Snapshot) PrimaryKey(table *Relation) *Relation {
	for _, part := range s.Parts(table) {
		if part.Kind == Index && part.Index.Constraint == PrimaryKey {
			return part
		}
	}
	return nil
}
