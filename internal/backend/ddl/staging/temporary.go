package staging

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
)

// A temporary object is an ordinary one in a schema that belongs to a session. The schema comes with its first object, and goes
// with all of them when the session ends.

// ErrNotTemporarySchema refuses CREATE TEMP with the name of an ordinary schema.
var ErrNotTemporarySchema = sqlerr.New(sqlerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")

func (c *Change) chooseTempSchema(name *pg.RangeVar) (string, error) {
	switch own := c.caller.TempSchema; {
	case own == "":
		return "", sqlerr.Unsupported("a temporary object outside a session")
	case name.Schemaname != "" && c.Path().Actual(name.Schemaname) != own:
		return "", sqlerr.New(sqlerr.InvalidTableDefinition, "cannot create relations in temporary schemas of other sessions")
	case name.Relpersistence == "u":
		return "", sqlerr.New(sqlerr.InvalidTableDefinition, "only temporary relations may be created in temporary schemas")
	default:
		return own, nil
	}
}

// HasTempSchema reports whether the caller may have temporary objects.
func (c *Change) HasTempSchema() bool { return c.catalog.Schema(c.caller.TempSchema) != nil }

// provideTempSchema adds the schema of a new temporary object, if that is its first. As in PostgreSQL it belongs to the first
// superuser, since the session may change its role.
func (c *Change) provideTempSchema(object *catalog.Relation) {
	if object.IsTemporary() && !c.HasTempSchema() {
		c.Put(&catalog.Relation{ID: c.NewID(object.ID + 1), Name: object.Schema, Kind: catalog.Schema})
	}
}

// DropTemporary drops temporary objects, and all that uses them. That needs no privilege, and sends no notice.
func (c *Change) DropTemporary(objects []*catalog.Relation) error {
	notices := len(c.notices)
	defer func() { c.notices = c.notices[:notices] }()
	return c.Drop(objects, true)
}

// checkLifetimes makes sure that, of what a statement has defined, nothing will outlast what it needs, and that nothing which
// runs by itself is temporary.
func (c *Change) checkLifetimes(before *catalog.Snapshot) error {
	if !c.HasTempSchema() {
		return nil
	}
	changed, _ := c.catalog.Since(before)
	for _, r := range changed {
		if r.IsTemporary() && (r.IsStream() || r.IsPersistent() || r.IsConnector() || r.Kind == catalog.Secret) {
			return sqlerr.Unsupported("a temporary %s", r.Kind).WithHint("Tables, views, sequences, routines and types can be temporary.")
		}
		uses := r.Uses()
		i := slices.IndexFunc(uses, func(id uint64) bool { return c.catalog.ByID(id).IsTemporary() != r.IsTemporary() })
		switch {
		case i < 0:
		case r.Kind == catalog.ForeignKey && r.IsTemporary():
			return sqlerr.New(sqlerr.InvalidTableDefinition, "constraints on temporary tables may reference only temporary tables")
		case r.Kind == catalog.ForeignKey:
			return sqlerr.New(sqlerr.InvalidTableDefinition, "constraints on permanent tables may reference only permanent tables")
		case r.Kind == catalog.MaterializedView:
			return sqlerr.New(sqlerr.FeatureNotSupported, "materialized views must not use temporary tables or views")
		case !r.IsTemporary():
			used := c.catalog.ByID(uses[i])
			return sqlerr.New(sqlerr.FeatureNotSupported, `%s "%s" cannot use temporary %s "%s"`, r.Kind, r.Name, used.Kind, used.Name).
				WithDetail("It would outlast the session.")
		}
	}
	return nil
}
