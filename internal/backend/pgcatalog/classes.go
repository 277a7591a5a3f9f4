package pgcatalog

import (
	"cmp"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
)

// maxColumns is more than any relation has.
const maxColumns = 2048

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
		"pg_depend": list((*Catalog).dependencies, fields[columnDependency]{
			"classid":     func(_ *Catalog, d columnDependency) any { return classOID(d.catalog) },
			"objid":       func(_ *Catalog, d columnDependency) any { return d.oid },
			"objsubid":    func(_ *Catalog, d columnDependency) any { return d.column },
			"refclassid":  func(_ *Catalog, d columnDependency) any { return classOID(d.onCatalog) },
			"refobjid":    func(_ *Catalog, d columnDependency) any { return d.on },
			"refobjsubid": func(_ *Catalog, d columnDependency) any { return d.onColumn },
			"deptype":     func(_ *Catalog, d columnDependency) any { return d.kind },
		}),
		"pg_description": list((*Catalog).descriptions, fields[description]{
			"objoid":      func(_ *Catalog, d description) any { return d.oid },
			"classoid":    func(_ *Catalog, d description) any { return classOID(d.catalog) },
			"objsubid":    func(_ *Catalog, d description) any { return d.column },
			"description": func(_ *Catalog, d description) any { return d.text },
		}),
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

func attributeClass(_ *Catalog, a attribute) any  { return a.of.oid }
func attributeNumber(_ *Catalog, a attribute) any { return a.number }
func attributeName(_ *Catalog, a attribute) any   { return a.Name }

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

func attributeFields() fields[attribute] {
	typeOf := func(a attribute) *pgType { return describeType(a.Type) }
	return fields[attribute]{
		"attrelid": attributeClass, "attname": attributeName, "attnum": attributeNumber,
		"atttypid":  func(_ *Catalog, a attribute) any { return choose(a.isDropped(), 0, a.Type.OID()) },
		"attlen":    func(_ *Catalog, a attribute) any { return a.Type.Size() },
		"attndims":  func(_ *Catalog, a attribute) any { return choose(a.Type.IsArray(), 1, 0) },
		"atttypmod": func(_ *Catalog, a attribute) any { return a.Type.Mod() },
		"attbyval":  func(_ *Catalog, a attribute) any { return typeOf(a).isByValue() },
		"attalign":  func(_ *Catalog, a attribute) any { return typeOf(a).alignment() },
		"attstorage": func(_ *Catalog, a attribute) any {
			return cmp.Or(catalog.StorageCodes[a.Hints.Storage], typeOf(a).storage())
		},
		"attcollation":  func(_ *Catalog, a attribute) any { return columnCollation(a.Column) },
		"attidentity":   attributeIdentity,
		"attnotnull":    func(_ *Catalog, a attribute) any { return a.NotNull },
		"atthasdef":     func(_ *Catalog, a attribute) any { return a.expression() != nil },
		"attgenerated":  func(_ *Catalog, a attribute) any { return choose(a.IsGenerated(), "s", "") },
		"attstattarget": statisticsTarget,
		"attisdropped":  func(_ *Catalog, a attribute) any { return a.isDropped() },
		"attoptions":    func(_ *Catalog, a attribute) any { return nonEmpty(a.Hints.Options) },
	}.with(constants{"attcacheoff": -1, "attislocal": true})
}

// expression is the column's default or its generation expression, which pg_attrdef holds alike.
func (a attribute) expression() *catalog.Query { return cmp.Or(a.Generated, a.Default) }

func (a attribute) defaultOID() uint32 {
	return defaultOffset + (a.of.oid*maxColumns+uint32(a.number))%historyOffset
}

func defaultsOf(c *Catalog, r *class) (list []attribute) {
	for _, a := range attributesOf(c, r) {
		if a.expression() != nil {
			list = append(list, a)
		}
	}
	return list
}

// dependency is a row of pg_depend.
type dependency struct {
	catalog   string
	oid       uint32
	onCatalog string
	on        uint32
	onColumn  int
	kind      string
}

func dependenciesOf(c *Catalog, r *class) []dependency {
	const normal, automatic, internal = "n", "a", "i"
	if r.relation == nil {
		return nil
	}
	oid := catalog.OID(r.relation.ID)
	switch {
	case r.kind == indexKind:
		return c.partDependencies(r.relation)
	case !r.isOwn():
		return []dependency{{"pg_class", r.oid, "pg_class", oid, 0, internal}}
	}
	list := []dependency{{"pg_class", oid, "pg_namespace", c.namespaceOID(r.schema), 0, normal}}
	if owned := r.relation; owned.Kind == catalog.Sequence && owned.Of != 0 {
		kind := choose(c.Snapshot.IsIdentitySequence(owned), internal, automatic)
		list = append(list, dependency{"pg_class", oid, "pg_class", catalog.OID(owned.Of), owned.Sequence.Column, kind})
	}
	if r.relation.Query == nil {
		return list
	}
	user := dependency{"pg_class", oid, "pg_class", oid, 0, internal}
	if r.kind != tableKind { // a view depends on its inputs through its rule
		user.catalog, user.oid = "pg_rewrite", oid+ruleOffset
		list = append(list, user)
	}
	for _, key := range c.keysReliedOn(r.relation) {
		list = append(list, dependency{user.catalog, user.oid, "pg_constraint", constraintOID(key), 0, normal})
	}
	return append(list, c.textDependencies(user.catalog, user.oid, r.relation.Query)...)
}

// description is a row of pg_description.
type description struct {
	catalog string
	oid     uint32
	column  int
	text    string
}

func (c *Catalog) descriptions() (list []description) {
	for _, n := range c.namespaces() {
		if n.comment != "" {
			list = append(list, description{"pg_namespace", n.oid, 0, n.comment})
		}
	}
	for _, r := range c.classes() {
		list = append(list, constraintDescriptions(c, r)...)
		for column := range len(r.columns) + len(r.dropped()) + 1 {
			if text := r.comment(column); text != "" {
				list = append(list, description{"pg_class", r.oid, column, text})
			}
		}
	}
	for _, r := range c.Snapshot.Objects() {
		if r.Comment != "" && (r.Routine != nil || r.Kind == catalog.RowType) {
			list = append(list, description{choose(r.Routine != nil, "pg_proc", "pg_type"), catalog.OID(r.ID), 0, r.Comment})
		}
	}
	return list
}

func (r *class) comment(column int) string {
	switch {
	case r.relation == nil || column != 0 && r.numbered(column) == nil:
		return ""
	case column == 0:
		return choose(r.kind == compositeKind, "", r.relation.Comment)
	}
	return r.numbered(column).Comment
}
