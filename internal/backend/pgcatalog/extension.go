package pgcatalog

import (
	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
)

// The schemas history and aurora, and all that is in them, belong to a built-in extension, as plpgsql's objects do in
// PostgreSQL. That is how pg_dump and other tools tell that no user has made them.

const (
	extensionOID    = 14002
	streamMethodOID = 14003
)

func extensionSources() map[string]source {
	return map[string]source{
		"pg_extension": fixedRows(constants{
			"oid": extensionOID, "extname": catalog.AuroraSchema, "extowner": access.BootstrapSuperuser, "extnamespace": systemOID, "extversion": "1.0",
		}),
		"pg_init_privs": list((*Catalog).initialACLs, initialACLFields()),
	}
}

func isExtensionSchema(name string) bool {
	return name == catalog.HistorySchema || name == catalog.AuroraSchema
}

func (c *Catalog) extensionMembers() (list []dependency) {
	for _, n := range builtInNamespaces {
		if isExtensionSchema(n.name) {
			list = append(list, dependency{"pg_namespace", n.oid, "pg_extension", extensionOID, 0, extensionMember})
		}
	}
	for _, r := range c.classes() {
		if isExtensionSchema(r.schema) {
			list = append(list, dependency{"pg_class", r.oid, "pg_extension", extensionOID, 0, extensionMember})
		}
	}
	return list
}
