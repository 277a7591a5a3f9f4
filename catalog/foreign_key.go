package catalog

import "slices"

// ForeignKeyDefinition is the definition of a foreign key. It is a part of the child, whose rows refer to those of the parent.
type ForeignKeyDefinition struct {
	Columns       []int  `json:"columns"` // see Relation.Number
	Parent        uint64 `json:"parent"`
	ParentColumns []int  `json:"parent_columns"`
	Index         uint64 `json:"index"` // the parent's unique index on those columns, in any order
	MatchFull     bool   `json:"match_full,omitempty"`
	OnUpdate      Action `json:"on_update"`
	OnDelete      Action `json:"on_delete"`
	// SetOnDelete has the columns that ON DELETE SET NULL or SET DEFAULT lists, if it lists any.
	SetOnDelete []int  `json:"set_on_delete,omitempty"`
	Timing      Timing `json:"timing,omitempty"`
	// NotValid says that the rows from before it was added have not been checked.
	NotValid bool `json:"not_valid,omitempty"`
}

// Action says what happens to the children of a row that is deleted, or whose key changes. The values are stored, and are
// those of pg_constraint.
type Action string

// The actions.
const (
	NoAction   Action = "a"
	Restrict   Action = "r"
	Cascade    Action = "c"
	SetNull    Action = "n"
	SetDefault Action = "d"
)

var actionKeywords = map[Action]string{
	NoAction: "NO ACTION", Restrict: "RESTRICT", Cascade: "CASCADE", SetNull: "SET NULL", SetDefault: "SET DEFAULT",
}

// Keyword is the action as SQL spells it.
func (a Action) Keyword() string { return actionKeywords[a] }

// Writes is true of the actions that change or delete the children.
func (a Action) Writes() bool { return a != NoAction && a != Restrict }

// References lists the foreign keys that refer to a table, its own included, oldest first.
func (s *Snapshot) References(parent *Relation) (list []*Relation) {
	for _, user := range s.Users(parent) {
		if user.Kind == ForeignKey && user.ForeignKey.Parent == parent.ID {
			list = append(list, user)
		}
	}
	return list
}

// Referrers is References without those of streams, which ask nothing of the parent.
func (s *Snapshot) Referrers(parent *Relation) []*Relation {
	return slices.DeleteFunc(s.References(parent), func(r *Relation) bool { return s.ByID(r.Of).IsStream() })
}
