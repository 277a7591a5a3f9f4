package catalog

// CheckDefinition is the definition of a CHECK constraint.
type CheckDefinition struct {
	Condition *Query `json:"condition"`
	// NotValid says that the rows from before it was added have not been checked.
	NotValid  bool `json:"not_valid,omitempty"`
	NoInherit bool `json:"no_inherit,omitempty"` // only shown, since no table has descendants
}
