package catalog

import "slices"

// The schemas, which are the same on every server.
const (
	PublicSchema      = "public"  // holds users' relations
	HistorySchema     = "history" // has the retained rows of each stream
	AuroraSchema      = "aurora"
	SystemSchema      = "pg_catalog"
	InformationSchema = "information_schema"
)

// Path is the schemas of a search path that exist, in order. The nil Path is the default one.
type Path []string

// NewPath makes a Path of some names. It skips duplicates, and schemas that do not exist.
func NewPath(names []string) Path {
	path := Path{}
	for _, name := range names {
		exists := slices.Contains([]string{PublicSchema, HistorySchema, AuroraSchema, SystemSchema, InformationSchema}, name)
		if exists && !slices.Contains(path, name) {
			path = append(path, name)
		}
	}
	if slices.Equal(path, Path{PublicSchema}) {
		return nil
	}
	return path
}

// Listed gives the schemas that the path names.
func (p Path) Listed() []string {
	if p == nil {
		return []string{PublicSchema}
	}
	return p
}

// Searched gives the schemas in which a name is looked for. pg_catalog comes first unless it is listed.
func (p Path) Searched() []string {
	if slices.Contains(p, SystemSchema) {
		return p
	}
	return append([]string{SystemSchema}, p.Listed()...)
}
