package pgcatalog

import (
	"cmp"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/function/eval"
	"aurora-sql/translate"
)

// updatability says how a class can be written to. Its Target is nil if it cannot.
func (c *Catalog) updatability(r *class) translate.Updatability {
	if !r.isOwn() || r.relation.Mirror != nil || r.kind != viewKind && (r.kind != tableKind || r.relation.Query != nil) {
		return translate.Updatability{}
	}
	known, ok := c.updatable.Load(r.oid)
	if !ok {
		known, _ = translate.Updatable(r.relation, &translate.Env{Catalog: c.Snapshot, SystemView: c.server.SystemView, Eval: &eval.Env{}})
		c.updatable.Store(r.oid, known)
	}
	return known.(translate.Updatability)
}

func classIsInsertable(c *Catalog, r *class) any {
	u := c.updatability(r)
	return yesOrNo(u.Target != nil && (r.kind == tableKind || u.IsInsertable()))
}

func updatableViewFields() fields[*class] {
	return fields[*class]{
		"is_insertable_into": classIsInsertable,
		"is_updatable": func(c *Catalog, r *class) any {
			u := c.updatability(r)
			return yesOrNo(u.IsInsertable() && u.Target.Kind == catalog.Table)
		},
		"check_option": func(_ *Catalog, r *class) any {
			if r.relation == nil {
				return "NONE"
			}
			return strings.ToUpper(string(cmp.Or(r.relation.Options.CheckOption, "none")))
		},
	}
}

func attributeIsUpdatable(c *Catalog, a attribute) any {
	u := c.updatability(a.of)
	return yesOrNo(u.Target != nil && u.Columns[a.of.relation.ColumnIndex(a.Name)] >= 0)
}

func classIsPopulated(_ *Catalog, r *class) any { return r.relation == nil || !r.relation.Unpopulated }
