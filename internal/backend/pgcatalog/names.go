package pgcatalog

import (
	"aurora-sql/catalog/access"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Schemas implements builtin.Catalog.
func (c *Catalog) Schemas(implicit bool) []string {
	return choose(implicit, c.Path.Searched(), c.Path.Listed())
}

// RoleName implements builtin.Catalog.
func (c *Catalog) RoleName(oid uint32) (string, bool) {
	name := c.policy.Name(access.RoleID(oid))
	return name, name != ""
}

// visibleClass is the one that a name without a schema means, or nil.
func (c *Catalog) visibleClass(name string) *class {
	for _, schema := range c.Path.Searched() {
		if r := c.classNamed(schema, name); r != nil {
			return r
		}
	}
	return nil
}

// IsVisible implements builtin.Catalog.
func (c *Catalog) IsVisible(sort types.Kind, oid uint32) (visible, ok bool) {
	switch sort {
	case types.RegClass:
		r := c.class(oid)
		return r != nil && c.isVisible(r), r != nil
	case types.RegProc:
		f := c.function(oid)
		return f != nil && c.qualifierOf(f) == "", f != nil
	case types.RegType:
		t := c.typeByOID(oid)
		return t != nil && c.isTypeVisible(t), t != nil
	default:
		_, ok = c.Name(sort, oid)
		return true, ok // all are in pg_catalog
	}
}

func (c *Catalog) isVisible(r *class) bool {
	found := c.visibleClass(r.name)
	return found != nil && found.oid == r.oid
}

// qualifierOf gives the schema that a function's signature needs before it, if any.
func (c *Catalog) qualifierOf(f *function) string {
	if f.defined == nil {
		return ""
	}
	return c.Snapshot.Qualifier(c.Path, f.defined)
}

func (r *class) qualified() string { return sqlfront.QuoteName(r.schema, r.name) }

// Name implements builtin.Catalog.
func (c *Catalog) Name(sort types.Kind, oid uint32) (string, bool) {
	switch sort {
	case types.RegClass:
		if r := c.class(oid); r != nil {
			return choose(c.isVisible(r), sqlfront.QuoteIdentifier(r.name), r.qualified()), true
		}
	case types.RegType:
		if t := c.typeByOID(oid); t != nil {
			return c.typeName(t), true
		}
	case types.RegProc:
		if f := c.function(oid); f != nil {
			overloads, _ := c.functionsNamed([]string{f.Name})
			return sqlfront.QuoteName(choose(len(overloads) > 1, f.schema(), c.qualifierOf(f)), f.Name), true
		}
	case types.RegProcedure:
		if f := c.function(oid); f != nil {
			return sqlfront.QuoteName(c.qualifierOf(f), f.Name) + "(" + f.argumentList() + ")", true
		}
	case types.RegOperator:
		if f := routineByOID(oid); f != nil && f.kind == operator {
			return f.Name + "(" + choose(len(f.args) == 1, "NONE,", "") + f.argumentList() + ")", true
		}
	case types.RegNamespace:
		if n, ok := c.namespace(oid); ok {
			return sqlfront.QuoteIdentifier(n.name), true
		}
	case types.RegRole:
		name, ok := c.RoleName(oid)
		return sqlfront.QuoteIdentifier(name), ok
	}
	return "", false
}
