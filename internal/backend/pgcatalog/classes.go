package pgcatalog

import (
	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
)

func classSources() map[string]source {
	tables := classesOfKind(tableKind)
	return map[string]source{
		"pg_class":     list((*Catalog).classes, classFields()),
		"pg_attribute": list(within((*Catalog).classes, allAttributesOf), attributeFields()),
		"pg_attrdef": list(within(where(tables, isUsers), defaultsOf), fields[attribute]{
			"oid":     func(_ *Catalog, a attribute) any { return a.defaultOID() },
			"adrelid": attributeClass, "adnum": attributeNumber,
			"adbin": func(c *Catalog, a attribute) any { return c.nodeTree(a.expression(), a.of.relation) },
		}),
		"pg_rewrite": list(where(classesOfKind(viewKind, materializedKind), isUsers), fields[*class]{
			"oid":       func(_ *Catalog, r *class) any { return r.oid + ruleOffset },
			"ev_class":  classNumber,
			"ev_action": func(c *Catalog, r *class) any { sql, _ := c.ViewDefinition(r.oid); return sql },
		}.with(constants{"rulename": "_RETURN", "ev_type": "1", "ev_enabled": "O", "is_instead": true, "ev_qual": "<>"})),
		"pg_depend":      list((*Catalog).dependencies, dependencyFields()),
		"pg_description": list((*Catalog).descriptions, descriptionFields()),
		"pg_tables": list(tables, fields[*class]{
			"schemaname": classSchema, "tablename": className, "tableowner": classOwnerName,
			"hasindexes": classHasIndex, "hastriggers": classHasTriggers,
		}.with(constants{"hasrules": false, "rowsecurity": false})),
		"pg_views": list(classesOfKind(viewKind), fields[*class]{
			"schemaname": classSchema, "viewname": className, "viewowner": classOwnerName, "definition": classDefinition,
		}),
		"pg_matviews": list(classesOfKind(materializedKind), fields[*class]{
			"schemaname": classSchema, "matviewname": className, "matviewowner": classOwnerName, "definition": classDefinition, "hasindexes": classHasIndex,
			"ispopulated": classIsPopulated,
		}),
	}
}

func isUsers(_ *Catalog, r *class) bool { return r.relation != nil }

func classNumber(_ *Catalog, r *class) any     { return r.oid }
func className(_ *Catalog, r *class) any       { return r.name }
func classSchema(_ *Catalog, r *class) any     { return r.schema }
func classOwnerName(c *Catalog, r *class) any  { return c.policy.Name(c.owner(r)) }
func classDefinition(c *Catalog, r *class) any { return when(c.ViewDefinition(r.oid)) }

func classFields() fields[*class] {
	methods := map[string]int{tableKind: heapOID, materializedKind: heapOID}
	return fields[*class]{
		"oid": classNumber, "relname": className, "relhasindex": classHasIndex, "relhastriggers": classHasTriggers,
		"relispopulated": classIsPopulated,
		"relchecks":      func(c *Catalog, r *class) any { return c.countParts(r, catalog.Check) },
		"relnamespace":   func(c *Catalog, r *class) any { return c.namespaceOID(r.schema) },
		"relowner":       func(c *Catalog, r *class) any { return c.owner(r) },
		"relam": func(_ *Catalog, r *class) any {
			if r.kind == indexKind {
				return methodOIDs[r.relation.Index.Method()]
			}
			return choose(r.isOwn() && r.relation.IsStream(), streamMethodOID, methods[r.kind])
		},
		"relpersistence": (*Catalog).persistence,
		"reltype":        func(_ *Catalog, r *class) any { return choose(r.isOwn() && r.relation.HasType(), r.oid, 0) },
		"relkind":        func(_ *Catalog, r *class) any { return r.kind },
		"relnatts":       func(_ *Catalog, r *class) any { return len(r.columns) + len(r.dropped()) },
		"relhasrules":    func(_ *Catalog, r *class) any { return r.kind == viewKind || r.kind == materializedKind },
		"relreplident":   func(_ *Catalog, r *class) any { return choose(methods[r.kind] == heapOID, r.replicaIdentity(), "n") },
		"relacl": func(c *Catalog, r *class) any {
			permissions := c.policy.Permissions(r.object())
			return when(c.acl(permissions), r.kind != indexKind && !isDefaultACL(permissions))
		},
		"reloptions": func(c *Catalog, r *class) any {
			if r.kind == indexKind {
				return nonEmpty(r.relation.Index.Options)
			}
			if !r.isOwn() || !c.mayInspect(r) {
				return nil
			}
			return nonEmpty(c.server.Options(r.relation, c.reader()))
		},
	}.with(constants{"reltuples": -1.0})
}

// isDefaultACL is true while a relation has only its owner's initial privileges, which PostgreSQL shows as NULL.
func isDefaultACL(p *access.Permissions) bool {
	return len(p.Grants) == 1 && p.Grants[0] == access.Grant{Grantee: p.Owner, Grantor: p.Owner, Privileges: p.Object.Class.All()}
}

// replicaIdentity gives the relreplident of a class that has rows of its own.
func (r *class) replicaIdentity() string {
	if r.isOwn() && r.relation.Options.Hints.ReplicaIdentity != "" {
		return r.relation.Options.Hints.ReplicaIdentity
	}
	return "d"
}
