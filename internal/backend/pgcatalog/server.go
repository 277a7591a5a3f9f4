package pgcatalog

import "aurora-sql/catalog/access"

const (
	utf8Encoding = 6
	// Locale is the order and the case mapping of text.
	Locale = "C.UTF-8"
)

// serverSources describes the database, and the other things that a server has a fixed set of.
func serverSources() map[string]source {
	theDatabase := func(c *Catalog) []*access.Permissions {
		return []*access.Permissions{c.policy.Permissions(access.Database.Object)}
	}
	return map[string]source{
		"pg_namespace": list((*Catalog).namespaces, fields[namespace]{
			"oid":      func(_ *Catalog, n namespace) any { return n.oid },
			"nspname":  func(_ *Catalog, n namespace) any { return n.name },
			"nspowner": func(c *Catalog, n namespace) any { return c.policy.Permissions(n.object()).Owner },
			"nspacl": func(c *Catalog, n namespace) any {
				permissions := c.policy.Permissions(n.object())
				return when(c.acl(permissions), !isDefaultACL(permissions))
			},
		}),
		"pg_database": list(theDatabase, fields[*access.Permissions]{
			"datdba": func(_ *Catalog, p *access.Permissions) any { return p.Owner },
			"datacl": func(c *Catalog, p *access.Permissions) any { return c.acl(p) },
		}.with(constants{
			"oid": databaseOID, "datname": access.Database.Name, "encoding": utf8Encoding, "datlocprovider": "c", "datallowconn": true,
			"datconnlimit": access.NoLimit, "dattablespace": tablespaceOID, "datcollate": Locale, "datctype": Locale,
		})),
		"pg_tablespace": fixedRows(constants{"oid": tablespaceOID, "spcname": "pg_default", "spcowner": access.BootstrapSuperuser}),
		"pg_language": fixedRows(
			constants{"oid": internalOID, "lanname": "internal", "lanowner": access.BootstrapSuperuser},
			constants{"oid": sqlOID, "lanname": "sql", "lanowner": access.BootstrapSuperuser},
		),
		"pg_am": fixedRows(
			constants{"oid": heapOID, "amname": "heap", "amtype": "t"},
			constants{"oid": streamMethodOID, "amname": "stream", "amtype": "t"},
			constants{"oid": btreeOID, "amname": "btree", "amtype": "i"},
			constants{"oid": hashOID, "amname": "hash", "amtype": "i"},
		),
	}
}

// Started implements builtin.Catalog.
func (c *Catalog) Started() int64 { return c.server.Started }
