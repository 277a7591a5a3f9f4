package catalog

import (
	"cmp"
	"slices"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
)

// Policy returns the roles, and the owners and privileges of the relations.
func (s *Snapshot) Policy() *access.Policy { return cmp.Or(s.policy, access.Initial) }

// WithPolicy returns a snapshot that has another policy.
func (s *Snapshot) WithPolicy(policy *access.Policy) *Snapshot {
	next := *s
	next.policy = policy
	return &next
}

// Object identifies the relation in a policy. An index or a constraint stands for its relation there.
func (r *Relation) Object() access.Object {
	if r.IsIndexOrConstraint() {
		return access.Object{Class: access.RelationClass, ID: r.Of}
	}
	switch r.Kind {
	case Secret:
		return access.Object{Class: access.SecretClass, ID: r.ID}
	case Sequence:
		return access.Object{Class: access.SequenceClass, ID: r.ID}
	case Schema:
		return access.Object{Class: access.SchemaClass, ID: r.ID}
	}
	return access.Object{Class: access.RelationClass, ID: r.ID}
}

// Target is Object with the words by which error messages name the relation.
func (r *Relation) Target() access.Target {
	noun := r.Kind
	if r.IsStream() {
		noun = Stream
	}
	return access.Target{Object: r.Object(), Noun: string(noun), Label: r.Name}
}

// Owner is the role that owns a relation.
func (s *Snapshot) Owner(r *Relation) access.RoleID { return s.Policy().Permissions(r.Object()).Owner }

// MayInspect reports whether a role may see how a relation is defined, and how its query is doing.
func (s *Snapshot) MayInspect(role access.RoleID, r *Relation) bool {
	held, options := s.Policy().Held(role, r.Object())
	return held|options != 0 || r.Routine != nil || r.Kind == RowType || s.Policy().HasRightsOf(role, access.ReadAllStats)
}

// Check makes sure that a role may name a relation, and has some privileges on it.
func (s *Snapshot) Check(role access.RoleID, r *Relation, wanted access.Privileges) error {
	if err := s.CheckUsage(role, cmp.Or(s.ByID(r.ID), r).Schema); err != nil {
		return err
	}
	return s.check(role, r, wanted)
}

func (s *Snapshot) check(role access.RoleID, r *Relation, wanted access.Privileges) error {
	err := s.Policy().Check(role, r.Target(), wanted)
	if err != nil && s.ByID(r.ID) == nil {
		return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" has been dropped`, r.Name)
	}
	return err
}

// CheckRead makes sure that a role still has the privileges to run a query that was planned in an earlier snapshot.
// named lists the relations in the query's text. A view or a persistent query reads its own inputs with its owner's
// privileges, and needs no USAGE of their schemas.
func (s *Snapshot) CheckRead(role access.RoleID, named []uint64, planned *Snapshot) error {
	if len(named) == 0 {
		return nil
	}
	for _, id := range named {
		if r := s.ByID(id); r != nil {
			if err := s.CheckUsage(role, r.Schema); err != nil {
				return err
			}
		}
	}
	return s.checkRead(role, named, planned, map[*Relation]bool{})
}

// OutdatedView finds a plain view or a superbox, used by a planned query, that has since been redefined and whose
// inputs the role may not read directly. The old plan could show the role rows that the new definition hides.
func (s *Snapshot) OutdatedView(role access.RoleID, named []uint64, planned *Snapshot) *Relation {
	if s == planned {
		return nil
	}
	for _, view := range planned.Expanded(named) {
		if !view.IsStored() && s.redefines(view, planned) && s.CheckRead(role, view.Uses(), planned) != nil {
			return view
		}
	}
	return nil
}

// redefines reports whether a view of an earlier snapshot, or a function or superbox that it calls, now means something
// else.
func (s *Snapshot) redefines(view *Relation, earlier *Snapshot) bool {
	blocks := slices.DeleteFunc(slices.Clone(view.Uses()), func(id uint64) bool {
		used := earlier.ByID(id)
		return used == nil || !used.IsBlock()
	})
	return slices.ContainsFunc(append(earlier.Expanded(blocks), view), func(r *Relation) bool { return !r.IsCompatibleWith(s.ByID(r.ID)) })
}

// CheckInputs makes sure that the owner of a view or a persistent query may still read all its inputs.
func (s *Snapshot) CheckInputs(r *Relation) error {
	return s.checkRead(s.Owner(r), r.Query.Uses, s, map[*Relation]bool{})
}

func (s *Snapshot) checkRead(role access.RoleID, named []uint64, planned *Snapshot, cleared map[*Relation]bool) error {
	for _, id := range named {
		r, definitions := planned.ByID(id), planned
		if r == nil {
			continue // an input of a query that has been dropped with it
		}
		if r.Routine != nil || r.Kind == RowType || r.Kind == Secret {
			continue // these have no rows, and read none
		}
		if err := s.check(role, r, access.Select); err != nil {
			return err
		}
		if r.IsStored() {
			// A plain view is checked as it was planned, but stored rows come from the current query. That query keeps
			// running if its owner loses access to an input, so its rows are withheld from all but superusers.
			if r, definitions = s.ByID(id), s; r == nil || s.Policy().IsSuperuser(role) {
				continue
			}
		}
		if r.Query == nil || cleared[r] {
			continue
		}
		cleared[r] = true
		if err := s.checkRead(s.Owner(r), r.Query.Uses, definitions, cleared); err != nil {
			if fault := sqlerr.From(err); fault.Detail == "" {
				return fault.WithDetail(`It is read by %s "%s", with the rights of role "%s".`, r.Target().Noun, r.Name, s.Policy().Name(s.Owner(r)))
			}
			return err
		}
	}
	return nil
}
