package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/btree"

	"aurora-sql/catalog/access"
)

// Schema is the kind of the objects that hold all the others. A schema is in none itself.
const Schema Kind = "schema"

// The schemas that a new server has. Only public is an object, which can be changed and dropped.
const (
	PublicSchema      = "public"
	HistorySchema     = "history" // has the retained rows of each stream
	AuroraSchema      = "aurora"
	SystemSchema      = "pg_catalog"
	InformationSchema = "information_schema"
)

// TempSchema is what every session calls its own schema of temporary objects. The real name has a suffix.
const TempSchema = "pg_temp"

// initialPublic is schema public until somebody changes it. It is not stored.
var initialPublic = &Relation{ID: access.PublicSchemaID, Name: PublicSchema, Kind: Schema, Comment: "standard public schema"}

// IsBuiltInSchema is true of the schemas whose contents the server provides.
func IsBuiltInSchema(name string) bool {
	return name == SystemSchema || name == InformationSchema || name == AuroraSchema || name == HistorySchema
}

// IsTemporarySchema is true of the schemas that belong to a session.
func IsTemporarySchema(name string) bool { return strings.HasPrefix(name, TempSchema+"_") }

// IsTemporary reports whether an object ends with the session that created it.
func (r *Relation) IsTemporary() bool { return IsTemporarySchema(r.Schema) }

// OnCommit says what becomes of a temporary table when a transaction commits. The values are stored.
type OnCommit string

// The actions.
const (
	PreserveRows OnCommit = ""
	DeleteRows   OnCommit = "delete rows"
	DropTable    OnCommit = "drop"
)

// Schema finds a schema that is not built in, or gives nil.
func (s *Snapshot) Schema(name string) *Relation { return s.Lookup("", name) }

// Schemas lists the schemas that are not built in, in the order of their names.
func (s *Snapshot) Schemas() []*Relation { return namedUnder(&s.byName, "") }

// Members lists all that is in a schema, oldest first.
func (s *Snapshot) Members(schema string) []*Relation {
	members := slices.Concat(namedUnder(&s.byName, schema), namedUnder(&s.secrets, schema), namedUnder(&s.constraints, schema))
	slices.SortFunc(members, func(a, b *Relation) int { return cmp.Compare(a.ID, b.ID) })
	return members
}

// StreamsNamed lists the streams that have a name, in the order of their schemas.
func (s *Snapshot) StreamsNamed(name string) []*Relation { return namedUnder(&s.streams, name) }

// namedUnder lists the objects whose nameKey has some first part.
func namedUnder(names *btree.Map[string, treeItem], first string) (list []*Relation) {
	prefix := nameKey(first, "")
	names.Ascend(prefix, func(key string, item treeItem) bool {
		if !strings.HasPrefix(key, prefix) {
			return false
		}
		list = append(list, item.relation)
		return true
	})
	return list
}

// Container is what holds an object and gives the right to create it: its schema or, for a schema or a temporary object, the
// database.
func (s *Snapshot) Container(r *Relation) (container access.Target, toCreate access.Privileges) {
	schema := s.Schema(r.Schema)
	switch {
	case r.IsTemporary():
		return access.Database, access.Temporary
	case schema == nil:
		return access.Database, access.Create
	}
	return schema.Target(), access.Create
}

// CheckUsage makes sure that a role may name what is in a schema. A temporary schema needs no privilege, since only its own
// session can name it.
func (s *Snapshot) CheckUsage(role access.RoleID, schema string) error {
	if found := s.Schema(schema); found != nil && !IsTemporarySchema(schema) {
		return s.Policy().Check(role, found.Target(), access.Usage)
	}
	return nil
}
