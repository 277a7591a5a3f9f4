package pgcatalog

import (
	"strconv"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/value/types"
)

// information_schema shows a role only what it has some privilege on.

var accessible = where(classesOfKind(tableKind, viewKind, materializedKind), func(c *Catalog, r *class) bool {
	held, options := c.policy.Held(c.Role, r.object())
	return held|options != 0 && isNotOthers(c, r)
})

func yesOrNo(yes bool) string { return choose(yes, "YES", "NO") }

// naming gives the three columns, with some prefix, that name a relation.
func naming[T any](prefix string, of func(T) *class) fields[T] {
	return fields[T]{
		prefix + "_catalog": always[T](access.Database.Name),
		prefix + "_schema":  func(_ *Catalog, thing T) any { return of(thing).schema },
		prefix + "_name":    func(_ *Catalog, thing T) any { return of(thing).name },
	}
}

func itself(r *class) *class        { return r }
func (a attribute) inClass() *class { return a.of }

func informationSources() map[string]source {
	const no = "NO"
	tableTypes := map[string]string{tableKind: "BASE TABLE", viewKind: "VIEW", materializedKind: "MATERIALIZED VIEW"}
	views := where(accessible, func(_ *Catalog, r *class) bool { return r.kind == viewKind })
	described := where(accessible, func(c *Catalog, r *class) bool { return r.kind != materializedKind || !c.standardColumns })
	usable := where((*Catalog).namespaces, func(c *Catalog, n namespace) bool {
		held, options := c.policy.Held(c.Role, n.object())
		return held|options != 0
	})
	viewInputs := within(where(classesOfKind(viewKind), isUsers), ownedInputsOf)
	inView := naming("view", func(u usage) *class { return u.view }).plus(naming("table", func(u usage) *class { return u.input }))
	return map[string]source{
		"information_schema_catalog_name": fixedRows(constants{"catalog_name": access.Database.Name}),
		"character_sets": fixedRows(constants{
			"character_set_name": "UTF8", "character_repertoire": "UCS", "form_of_use": "UTF8", "default_collate_catalog": access.Database.Name,
		}),
		"schemata": list(usable, fields[namespace]{
			"catalog_name": always[namespace](access.Database.Name),
			"schema_name":  func(_ *Catalog, n namespace) any { return n.name },
			"schema_owner": func(c *Catalog, n namespace) any { return c.policy.Name(c.policy.Permissions(n.object()).Owner) },
		}),
		"tables": list(accessible, naming("table", itself).plus(fields[*class]{
			"table_type": func(_ *Catalog, r *class) any {
				return choose(catalog.IsTemporarySchema(r.schema), "LOCAL TEMPORARY", tableTypes[r.kind])
			},
			"is_insertable_into": classIsInsertable,
			"is_typed":           always[*class](no),
		})),
		"views": list(views, naming("table", itself).plus(updatableViewFields()).plus(fields[*class]{
			"view_definition": func(c *Catalog, r *class) any { return when(classDefinition(c, r), c.policy.Owns(c.Role, r.object())) },
		}).with(constants{
			"is_trigger_updatable": no, "is_trigger_deletable": no, "is_trigger_insertable_into": no,
		})),
		"view_table_usage":  list(viewInputs, inView),
		"view_column_usage": list(within(viewInputs, columnsRead), inView.plus(fields[usage]{"column_name": func(_ *Catalog, u usage) any { return u.column }})),
		"columns":           list(within(described, attributesOf), columnFields()),
		"routines": list(functionsOfKind(plainFunction, aggregateFunction, windowFunction), specificFields(func(f *function) *function { return f }).plus(fields[*function]{
			"routine_name":      func(_ *Catalog, f *function) any { return f.Name },
			"routine_schema":    func(_ *Catalog, f *function) any { return f.schema() },
			"routine_body":      func(_ *Catalog, f *function) any { return choose(f.isSQL(), "SQL", "EXTERNAL") },
			"external_language": func(_ *Catalog, f *function) any { return choose(f.isSQL(), "SQL", "INTERNAL") },
			"routine_type":      func(_ *Catalog, f *function) any { return when("FUNCTION", f.kind == plainFunction) },
			"data_type":         func(_ *Catalog, f *function) any { return f.result.standardName() },
			"type_udt_schema":   func(_ *Catalog, f *function) any { return f.result.schema() },
			"type_udt_name":     func(_ *Catalog, f *function) any { return f.result.name },
			"is_deterministic":  func(_ *Catalog, f *function) any { return yesOrNo(f.Volatility == 0) },
		}).with(constants{
			"routine_catalog": access.Database.Name, "type_udt_catalog": access.Database.Name,
			"security_type": "INVOKER",
		})),
		"parameters": list(within(functionsOfKind(plainFunction, aggregateFunction, windowFunction), parametersOf),
			specificFields(func(p parameter) *function { return p.of }).plus(fields[parameter]{
				"ordinal_position": func(_ *Catalog, p parameter) any { return p.index + 1 },
				"data_type":        func(_ *Catalog, p parameter) any { return p.of.args[p.index].standardName() },
				"udt_schema":       func(_ *Catalog, p parameter) any { return p.of.args[p.index].schema() },
				"udt_name":         func(_ *Catalog, p parameter) any { return p.of.args[p.index].name },
			}).with(constants{"parameter_mode": "IN", "is_result": no, "as_locator": no, "udt_catalog": access.Database.Name})),
	}
}

func (t *pgType) standardName() string {
	return choose(t.category() == "A", "ARRAY", choose(t.defined.IsNamed(), "USER-DEFINED", t.longName))
}

func specificFields[T any](of func(T) *function) fields[T] {
	return fields[T]{
		"specific_name":   func(_ *Catalog, thing T) any { return of(thing).Name + "_" + strconv.Itoa(int(of(thing).oid)) },
		"specific_schema": func(_ *Catalog, thing T) any { return of(thing).schema() },
	}.with(constants{"specific_catalog": access.Database.Name})
}

type parameter struct {
	of    *function
	index int
}

func parametersOf(_ *Catalog, f *function) (list []parameter) {
	for i := range f.args {
		list = append(list, parameter{f, i})
	}
	return list
}

// usage is a relation that a view reads, and perhaps one of its columns.
type usage struct {
	view, input *class
	column      string
}

func columnsRead(_ *Catalog, u usage) (list []usage) {
	for _, column := range u.view.relation.Query.Reads(u.input.relation) {
		list = append(list, usage{u.view, u.input, u.input.relation.Columns[column].Name})
	}
	return list
}

func ownedInputsOf(c *Catalog, view *class) (list []usage) {
	for _, id := range view.relation.Query.Uses {
		if input := c.class(catalog.OID(id)); input != nil && c.policy.Owns(c.Role, input.object()) {
			list = append(list, usage{view: view, input: input})
		}
	}
	return list
}

func columnFields() fields[attribute] {
	const bytesInCharacter, longestText = 4, 1 << 30
	bits := map[types.Kind]int{types.Int2: 16, types.Int4: 32, types.Int8: 64, types.Float4: 24, types.Float8: 53}
	return naming("table", attribute.inClass).plus(identityFields()).plus(fields[attribute]{
		"column_name": attributeName, "ordinal_position": attributeNumber,
		"column_default":           func(c *Catalog, a attribute) any { return orNull(c.expression(a.Default, a.of.relation, false)) },
		"is_generated":             func(_ *Catalog, a attribute) any { return choose(a.IsGenerated(), "ALWAYS", "NEVER") },
		"generation_expression":    func(c *Catalog, a attribute) any { return orNull(c.expression(a.Generated, a.of.relation, false)) },
		"is_nullable":              func(_ *Catalog, a attribute) any { return yesOrNo(!a.NotNull) },
		"is_updatable":             attributeIsUpdatable,
		"data_type":                func(_ *Catalog, a attribute) any { return describeType(a.Type).standardName() },
		"udt_schema":               func(_ *Catalog, a attribute) any { return describeType(a.Type).schema() },
		"udt_name":                 func(_ *Catalog, a attribute) any { return a.Type.ShortName() },
		"dtd_identifier":           func(_ *Catalog, a attribute) any { return strconv.Itoa(a.number) },
		"character_maximum_length": func(_ *Catalog, a attribute) any { return when(a.Type.MaxLength()) },
		"character_octet_length": func(_ *Catalog, a attribute) any {
			length, limited := a.Type.MaxLength()
			return when(choose(limited, length*bytesInCharacter, longestText), !a.Type.IsArray() && collationOf(a.Type.Kind) == defaultCollation)
		},
		"numeric_precision": func(_ *Catalog, a attribute) any {
			precision, _, declared := a.Type.Digits()
			return orNull(choose(declared, precision, bits[a.Type.Kind]))
		},
		"numeric_precision_radix": func(_ *Catalog, a attribute) any {
			return choose(a.Type.Kind == types.Numeric, 10, when(2, bits[a.Type.Kind] != 0))
		},
		"numeric_scale": func(_ *Catalog, a attribute) any {
			_, scale, declared := a.Type.Digits()
			return when(choose(declared, scale, 0), declared || a.Type.IsInteger())
		},
		"datetime_precision": func(_ *Catalog, a attribute) any { return secondDigits(a.Type) },
		"interval_type": func(_ *Catalog, a attribute) any {
			fields, isInterval := strings.CutPrefix(a.Type.String(), "interval ")
			return when(strings.ToUpper(fields), isInterval && !a.Type.IsArray())
		},
	}).plus(collationFields()).with(constants{
		"udt_catalog":         access.Database.Name,
		"is_self_referencing": "NO",
	})
}

func secondDigits(t types.Type) any {
	const most = 6
	switch {
	case t.Kind == types.Date:
		return 0
	case t.IsTimestamp() || t.Kind == types.Time || t.Kind == types.Interval:
		return min(uint16(t.Mod()), most) // an interval's fields are in the high bits
	}
	return nil
}
