package pgcatalog

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Users' enums and composite types, the row types of their relations, and the arrays of all those. Each but an array has the
// OID of the object that defines it.

// compositeKind is the relkind of the class that holds the attributes of a composite type.
const compositeKind = "c"

// describeType gives the row of pg_type for any type.
func describeType(t types.Type) *pgType {
	if !t.IsNamed() {
		return typesByOID()[t.OID()]
	}
	return &pgType{oid: t.OID(), name: t.ShortName(), longName: t.String(), size: t.Size(), kind: t.Kind, defined: t}
}

// typeOwners lists the objects that define types.
func (c *Catalog) typeOwners() []*catalog.Relation {
	return lists.Filter(c.Snapshot.Objects(), (*catalog.Relation).HasType)
}

func (c *Catalog) types() []*pgType {
	list := slices.Clone(allTypes())
	for _, owner := range c.typeOwners() {
		t := owner.Type()
		list = append(list, describeType(t), describeType(t.Array()))
	}
	return list
}

// typeByOID gives nil if there is none.
func (c *Catalog) typeByOID(oid uint32) *pgType {
	if c.Snapshot.TypeOwner(oid) == nil {
		return typesByOID()[oid]
	}
	t, _ := c.Snapshot.TypeByOID(oid)
	return describeType(t)
}

func (t *pgType) schema() string {
	if !t.defined.IsNamed() {
		return catalog.SystemSchema
	}
	return t.defined.Definition().Schema
}

func (t *pgType) arrayOID() uint32 {
	if t.defined.IsNamed() {
		return t.defined.Array().OID()
	}
	return t.kind.Array().OID()
}

// sort is typtype.
func (t *pgType) sort() string {
	switch {
	case t.isPseudo():
		return "p"
	case t.kind == types.Enum || t.kind == types.Record:
		return strings.ToLower(t.category())
	}
	return "b"
}

func (c *Catalog) typeOwnerRole(t *pgType) access.RoleID {
	if owner := c.Snapshot.TypeOwner(t.oid); owner != nil {
		return c.Snapshot.Owner(owner)
	}
	return access.BootstrapSuperuser
}

// isTypeVisible reports whether a type's name means it without a schema.
func (c *Catalog) isTypeVisible(t *pgType) bool {
	owner := c.Snapshot.TypeOwner(t.oid)
	if owner == nil {
		return true
	}
	_, isShadowed := types.ByName(owner.Name)
	return !isShadowed && c.Snapshot.Find(c.Path, "", owner.Name) == owner
}

// typeName is the name of a type as the session has to write it.
func (c *Catalog) typeName(t *pgType) string {
	if !t.defined.IsNamed() {
		return t.longName
	}
	return sqlfront.QuoteName(choose(c.isTypeVisible(t), "", t.schema()), t.defined.Definition().Name) + choose(t.kind.IsArray(), "[]", "")
}

// findUserType finds a type by its name in pg_type, and gives its OID or 0.
func (c *Catalog) findUserType(schema, name string, isArray bool) uint32 {
	owner := c.Snapshot.Find(c.Path, schema, name)
	switch element, hasPrefix := strings.CutPrefix(name, "_"); {
	case owner != nil && owner.HasType():
		return choose(isArray, owner.Type().Array(), owner.Type()).OID()
	case hasPrefix && !isArray:
		return c.findUserType(schema, element, true)
	}
	return 0
}

// typeDependencies ties an array to its elements, and a type to its schema or its relation. pg_dump orders types by those.
func (c *Catalog) typeDependencies(owner *catalog.Relation) []dependency {
	oid := catalog.OID(owner.ID)
	list := []dependency{{"pg_type", owner.Type().Array().OID(), "pg_type", oid, 0, internal}}
	if owner.Kind != catalog.RowType {
		return append(list, dependency{"pg_type", oid, "pg_class", oid, 0, internal})
	}
	if owner.IsComposite() {
		list = append(list, dependency{"pg_class", oid, "pg_type", oid, 0, internal})
	}
	return append(list, dependency{"pg_type", oid, "pg_namespace", c.namespaceOID(owner.Schema), 0, normal})
}

// label is a row of pg_enum.
type label struct {
	types.Label
	of uint32
}

func labelsOf(_ *Catalog, owner *catalog.Relation) []label {
	if owner.Enum == nil {
		return nil
	}
	return lists.Map(owner.Enum.Labels, func(l types.Label) label { return label{l, catalog.OID(owner.ID)} })
}

func userTypeSources() map[string]source {
	return map[string]source{
		"pg_enum": list(within((*Catalog).typeOwners, labelsOf), fields[label]{
			"oid": func(_ *Catalog, l label) any {
				return defaultOffset + (l.of*catalog.MaxLabels+uint32(l.Number))%historyOffset
			},
			"enumtypid":     func(_ *Catalog, l label) any { return l.of },
			"enumsortorder": func(_ *Catalog, l label) any { return float64(l.Order) },
			"enumlabel":     func(_ *Catalog, l label) any { return l.Text },
		}),
	}
}

func userTypeInformation() map[string]source {
	composites, column := classesOfKind(compositeKind), columnFields()
	attributes := naming("udt", attribute.inClass).plus(fields[attribute]{
		"attribute_name": attributeName, "attribute_udt_catalog": column["udt_catalog"], "attribute_udt_schema": column["udt_schema"],
		"attribute_udt_name": column["udt_name"], "is_derived_reference_attribute": always[attribute]("NO"),
	})
	for _, name := range strings.Fields(`ordinal_position is_nullable data_type character_maximum_length character_octet_length collation_catalog
		collation_schema collation_name numeric_precision numeric_precision_radix numeric_scale datetime_precision interval_type dtd_identifier`) {
		attributes[name] = column[name]
	}
	return map[string]source{
		"attributes": list(within(composites, attributesOf), attributes),
		"user_defined_types": list(composites, naming("user_defined_type", itself).with(constants{
			"user_defined_type_category": "STRUCTURED", "is_instantiable": "YES",
		})),
	}
}
