package catalog

import (
	"cmp"
	"slices"
	"strings"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
)

// SearchPath is a value of the setting search_path. Its schemas need not exist. Nil stands for the default.
type SearchPath []string

const userSchema = "$user"

var (
	defaultSearchPath = SearchPath{userSchema, PublicSchema}
	defaultListed     = []string{PublicSchema}
	defaultSearched   = []string{SystemSchema, PublicSchema}
)

// Path is what a SearchPath means to one session in one snapshot. The zero value has schema public, and may use any schema.
type Path struct {
	listed, searched []string
	role             access.RoleID // access.Public if privileges do not matter
	temp             string
}

// Path keeps the schemas of a setting that exist and that a role may use. temp names the session's temporary schema, which
// may not exist yet, and is empty if there is no session.
func (s *Snapshot) Path(setting SearchPath, role access.RoleID, temp string) Path {
	if setting == nil {
		setting = defaultSearchPath
	}
	listed, hasTemp := []string{}, s.Schema(temp) != nil
	for _, name := range setting {
		if name == userSchema {
			if name = s.Policy().Name(role); IsBuiltInSchema(name) {
				continue // the first superuser shares its name with schema aurora
			}
		}
		usable := IsBuiltInSchema(name) || !IsTemporarySchema(name) && s.Schema(name) != nil && s.CheckUsage(role, name) == nil
		if temp != "" && (name == TempSchema || name == temp) {
			name, usable = temp, hasTemp || len(listed) == 0 // at the front, it is where objects are to be created
		}
		if usable && !slices.Contains(listed, name) {
			listed = append(listed, name)
		}
	}
	path := Path{listed: listed, role: role, temp: temp}
	if hasTemp && !slices.Contains(listed, temp) {
		path.searched = append(path.searched, temp)
	}
	if !slices.Contains(listed, SystemSchema) {
		path.searched = append(path.searched, SystemSchema)
	}
	path.searched = append(path.searched, listed...)
	return path
}

// Listed gives the schemas that the path names. New objects go in the first.
func (p Path) Listed() []string {
	if p.listed == nil {
		return defaultListed
	}
	return p.listed
}

// Searched gives the schemas in which a relation or a type is looked for. The temporary schema and pg_catalog come first
// unless they are listed.
func (p Path) Searched() []string {
	if p.searched == nil {
		return defaultSearched
	}
	return p.searched
}

// Temp names the session's temporary schema, whether or not that exists.
func (p Path) Temp() string { return p.temp }

// IsOthers reports whether a schema is the temporary one of another session.
func (p Path) IsOthers(schema string) bool { return IsTemporarySchema(schema) && schema != p.temp }

// Equal reports whether two paths give every name the same meaning.
func (p Path) Equal(other Path) bool {
	return p.role == other.role && slices.Equal(p.Searched(), other.Searched())
}

// Actual gives the schema that a written name stands for, which differs only for pg_temp.
func (p Path) Actual(written string) string {
	if written == TempSchema {
		return cmp.Or(p.temp, written)
	}
	return written
}

// Candidates lists the schemas that a name may be in, given the one written before it, if any.
func (p Path) Candidates(written string) []string {
	if written == "" {
		return p.Searched()
	}
	return []string{p.Actual(written)}
}

// CheckSchema makes sure that a schema which is written before a name exists, and may be used by the role of a path.
func (s *Snapshot) CheckSchema(path Path, written string) error {
	switch schema := path.Actual(written); {
	case schema == "" || IsBuiltInSchema(schema):
		return nil
	case s.Schema(schema) == nil:
		return ErrNoSchema(written)
	case path.role == access.Public:
		return nil
	case path.IsOthers(schema):
		return ErrOthersTemporary()
	default:
		return s.CheckUsage(path.role, schema)
	}
}

// ErrOthersTemporary is the error for using what is in another session's temporary schema.
func ErrOthersTemporary() error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "cannot access temporary tables of other sessions")
}

// ErrNoSchema is the error for a schema that does not exist.
func ErrNoSchema(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

// Find gives the object that a name means, or nil. The schema is the one written, if any. See also CheckSchema.
func (s *Snapshot) Find(path Path, schema, name string) *Relation {
	for _, candidate := range path.Candidates(schema) {
		if found := s.Lookup(candidate, name); found != nil {
			return found
		}
	}
	return nil
}

// FindSecret is Find for a secret.
func (s *Snapshot) FindSecret(path Path, schema, name string) *Relation {
	for _, candidate := range path.Candidates(schema) {
		if found := s.LookupSecret(candidate, name); found != nil {
			return found
		}
	}
	return nil
}

// FindRoutines lists the overloads that a name may mean. One hides those of the same signature that come later on the path.
// As in PostgreSQL, a temporary routine is found only by its qualified name.
func (s *Snapshot) FindRoutines(path Path, schema, name string) (found []*Relation) {
	overloads := s.Routines(name)
	if len(overloads) == 0 {
		return nil
	}
	for _, candidate := range path.Candidates(schema) {
		for _, r := range overloads {
			hides := func(earlier *Relation) bool { return earlier.Name == r.Name }
			if r.Schema == candidate && (schema != "" || !r.IsTemporary()) && !slices.ContainsFunc(found, hides) {
				found = append(found, r)
			}
		}
	}
	return found
}

// Qualifier gives the schema that has to be written before the name of an object, or "" if the path finds the object without.
func (s *Snapshot) Qualifier(path Path, r *Relation) string {
	lookup := s.Lookup
	if r.Kind == Secret {
		lookup = s.LookupSecret
	}
	for _, schema := range path.Searched() {
		if schema == r.Schema && (r.Routine == nil || !r.IsTemporary()) {
			return ""
		}
		mayHaveView := IsBuiltInSchema(schema) && (schema != SystemSchema || strings.HasPrefix(r.Name, "pg_"))
		if mayHaveView || lookup(schema, r.Name) != nil {
			break
		}
	}
	return r.Schema
}
