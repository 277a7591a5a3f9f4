package staging

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/catalog/document"
	"aurora-sql/internal/base/sqlerr"
)

// MaxColumns is the most columns that a relation can have, as in PostgreSQL.
const MaxColumns = 1600

// NewRelation begins the definition of a relation, for Add. It returns nil and no error if the name is taken and
// ifNotExists allows that.
func (c *Change) NewRelation(kind catalog.Kind, name *pg.RangeVar, ifNotExists bool) (*catalog.Relation, error) {
	schema, err := c.CreationSchema(name)
	if err != nil {
		return nil, err
	}
	if c.catalog.Lookup(schema, name.Relname) == nil {
		return &catalog.Relation{
			ID: c.catalog.NextID(), Schema: schema, Name: name.Relname, Kind: kind, Time: catalog.ByCommitTime, Unlogged: name.Relpersistence == "u",
		}, nil
	}
	if !ifNotExists {
		return nil, sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, name.Relname)
	}
	c.Notice(sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists, skipping`, name.Relname))
	return nil, nil
}

// Add stages a new relation.
func (c *Change) Add(relation *catalog.Relation) {
	relation.ID = c.NewID(c.catalog.NextID())
	c.provideTempSchema(relation)
	if !relation.IsIndexOrConstraint() {
		c.Adopt(relation)
	}
	c.Put(relation)
}

// Adopt makes the caller the owner of a new object, in the draft of the policy. A part belongs to the owner of its relation.
func (c *Change) Adopt(relation *catalog.Relation) {
	container, _ := c.catalog.Container(relation)
	creator := c.caller.Current
	if whole := c.catalog.ByID(relation.Of); whole != nil {
		creator = c.catalog.Owner(whole)
	}
	c.EditPolicy().Adopt(relation.Object(), creator, container.ID)
}

// Put stages new or changed definitions, and the edited policy.
func (c *Change) Put(relations ...*catalog.Relation) {
	if c.sketch.Snapshot != nil {
		c.sketch.Add(relations...)
		return
	}
	if len(relations) > 0 {
		c.touch(relations...)
		c.catalog = c.catalog.With(relations...)
	}
	if c.draft != nil {
		c.catalog, c.draft = c.catalog.WithPolicy(c.draft.Policy), nil
	}
}

// Remove stages the removal of some relations, with their rows and their parts. It does not look for dependents.
func (c *Change) Remove(relations []*catalog.Relation) {
	c.touch(relations...)
	relations = c.withParts(relations)
	for _, relation := range relations {
		if !relation.IsIndexOrConstraint() {
			c.EditPolicy().Forget(relation.Object())
		}
		c.MarkRepaired(relation)
	}
	c.catalog = c.catalog.Without(relations)
	c.Put()
}

func (c *Change) withParts(relations []*catalog.Relation) []*catalog.Relation {
	all := slices.Clone(relations)
	for _, r := range relations {
		all = append(all, c.catalog.Parts(r)...)
	}
	return all
}

// EditPolicy returns a draft of the policy, which the next Put stages.
func (c *Change) EditPolicy() *access.Draft {
	if c.draft == nil {
		c.draft = c.Policy().Edit(c.caller.Identity, c.Notice)
	}
	return c.draft
}

// EditDocuments returns the edit of the editor's documents that will commit with the change. It locks out other edits
// until Unlock.
func (c *Change) EditDocuments() *document.Change {
	if c.documents == nil {
		c.documents = c.host.Documents.Begin()
	}
	c.documents.Resume()
	return c.documents
}

// Documents returns the staged change to the editor's documents, or nil.
func (c *Change) Documents() *document.Change { return c.documents }

// Unlock releases the lock that EditDocuments takes. Staging may go on afterwards.
func (c *Change) Unlock() {
	if c.documents != nil {
		c.documents.End()
	}
}
