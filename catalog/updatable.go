package catalog

import (
	"slices"

	"aurora-sql/catalog/access"
)

// CheckOption says whether a row that is written through a view must be one that the view shows. The values are stored.
type CheckOption string

// The values of the option check_option.
const (
	NoCheck       CheckOption = ""
	LocalCheck    CheckOption = "local"
	CascadedCheck CheckOption = "cascaded" // and so must the views beneath it
)

// CheckWriteThrough makes sure that a role may write to a target through some views, each of which reads the next. It needs
// the privileges on the first, and each view's owner needs them on that view's input.
func (s *Snapshot) CheckWriteThrough(role access.RoleID, views []*Relation, target *Relation, wanted access.Privileges) error {
	chain := append(slices.Clip(views), target)
	err := s.Check(role, chain[0], wanted)
	for i := 0; i < len(views) && err == nil; i++ {
		owner, input := s.Owner(views[i]), chain[i+1]
		if err = s.check(owner, input, wanted); err == nil {
			others := slices.DeleteFunc(slices.Clone(views[i].Query.Uses), func(id uint64) bool { return id == input.ID })
			err = s.checkRead(owner, others, s, map[*Relation]bool{})
		}
	}
	return err
}
