// Package pgcatalog describes the server in PostgreSQL's terms: the relations of pg_catalog and
// information_schema, and the functions that go with them.
//
// Nothing here is stored. A relation's columns are listed in relations.txt, and its rows are made when
// a query reads it, from the definitions and the sessions of that moment. The relations of features
// that the server lacks, such as triggers, have no rows.
package pgcatalog

import (
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate"
)

// Server is what the catalogs show that is not in the definitions.
type Server struct {
	Started int64 // a timestamp
	// Views has the columns of the views of schema aurora, by name.
	Views map[string][]graph.Column
	// SystemView is as in a translate.Env.
	SystemView func(schema, name string) []graph.Column
	// Options lists the options that a relation was given, as name=value.
	Options func(*catalog.Relation, translate.Reader) []string
	// Size is the bytes that a relation has on disk.
	Size func(*catalog.Relation) int64
	// Rows counts the rows that a relation has, and RowsEver all that a stream has ever had.
	Rows     func(*catalog.Relation) (count int64, ok bool)
	RowsEver func(*catalog.Relation) int64
	// IndexScans counts the scans that have read by an index.
	IndexScans func(*catalog.Relation) int64
}

// Index is the objects of one snapshot under their OIDs. It may be shared, and is built when first needed.
type Index struct {
	Snapshot  *catalog.Snapshot
	server    *Server
	policy    *access.Policy
	objects   func() *objects
	updatable sync.Map // the translate.Updatability of each class by OID, so that a view is not translated for each of its columns
}

// NewIndex describes a snapshot.
func NewIndex(snapshot *catalog.Snapshot, server *Server) *Index {
	build := func() *objects { return newObjects(snapshot, server.Views) }
	return &Index{Snapshot: snapshot, server: server, policy: snapshot.Policy(), objects: sync.OnceValue(build)}
}

// Catalog is an index as one session sees it. It implements builtin.Catalog.
type Catalog struct {
	*Index
	Role    access.RoleID
	Path    catalog.Path
	Zone    *datetime.Zone
	Session Session

	// standardColumns keeps materialized views out of information_schema.columns. See Read.
	standardColumns bool
}

// mayInspect reports whether the role may see a relation's query and size.
func (c *Catalog) mayInspect(r *class) bool {
	return r.relation == nil || c.Snapshot.MayInspect(c.Role, r.relation)
}
