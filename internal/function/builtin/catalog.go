package builtin

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/charset"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Catalog is the system catalogs, as one session sees them. A sort argument is the kind that refers to such objects, as
// RegClass does to relations. A result that is not ok is NULL.
type Catalog interface {
	// Name is how an object is written, with its schema if the search path does not find it.
	Name(sort types.Kind, oid uint32) (name string, ok bool)
	Find(sort types.Kind, name string) (oid uint32, err error)
	IsVisible(sort types.Kind, oid uint32) (visible, ok bool)
	// Schemas lists those of the search path that exist and, if implicit, pg_catalog and the temporary one.
	Schemas(implicit bool) []string
	// TempSchema is the OID of the session's temporary schema, or 0 while it has none.
	TempSchema() uint32
	IsOtherTempSchema(oid uint32) bool
	// FormatType takes a modifier of -1 for none, or NoModifier if it is not known.
	FormatType(oid uint32, modifier int64) string
	RoleName(oid uint32) (name string, ok bool)
	Started() int64 // when the server started

	ViewDefinition(oid uint32) (sql string, ok bool)
	RuleDefinition(oid uint32) (sql string, ok bool)
	ConstraintDefinition(oid uint32, pretty bool) (sql string, ok bool)
	// IndexDefinition gives only the name of a column, unless that is 0.
	IndexDefinition(oid uint32, column int, pretty bool) (sql string, ok bool)
	FunctionDefinition(oid uint32) (sql string, ok bool)
	FunctionArguments(oid uint32) (sql string, ok bool)
	// FunctionIdentity is FunctionArguments without the defaults.
	FunctionIdentity(oid uint32) (sql string, ok bool)
	// FunctionBody gives a body that is not a string, but begins with RETURN or BEGIN ATOMIC.
	FunctionBody(oid uint32) (sql string, ok bool)
	FunctionResult(oid uint32) (sql string, ok bool)
	// Comment takes the name of the catalog that lists the object, if that is known, and 0 or a column.
	Comment(of string, oid uint32, column int) (comment string, ok bool)

	// Describe names a schema, a relation or a column, with its kind. of is the OID of the catalog that lists it.
	Describe(of, oid uint32, column int) (text string, ok bool, err error)

	// SerialSequence names the sequence that a column owns.
	SerialSequence(table, column string) (name string, ok bool, err error)
	RelationSize(oid uint32) (bytes int64, ok bool)
	DatabaseSize(database Key) (bytes int64, ok bool, err error)
	Holds(question PrivilegeQuestion) (holds, ok bool, err error)
	// DefaultACL lists the privileges that a new object has. Its sort is given by a letter.
	DefaultACL(sort string, owner uint32) ([]string, error)

	// These give the rows of pg_get_keywords, and those of aclexplode for one aclitem.
	Keywords() [][]train.Value
	ExplodeGrant(item string) [][]train.Value
}

// NoModifier stands for a NULL in place of a type's modifier.
const NoModifier = -1 << 32

func catalogFunctions() []function {
	const oid, name, boolean, integer = types.OID, types.Name, types.Bool, types.Int4
	list := []function{
		def("current_schema", name, kernel(currentSchema)),
		def("current_schemas", name.Array(), kernel(currentSchemas), boolean),
		def("pg_my_temp_schema", oid, nullary(func(env *Env) int64 { return int64(env.Session.Catalog().TempSchema()) })),
		def("pg_is_other_temp_schema", boolean, kernel(isOtherTempSchema), oid),
		def("pg_client_encoding", name, sessionText(clientEncoding)),
		def("pg_postmaster_start_time", types.Timestamptz, nullary(func(env *Env) int64 { return env.Session.Catalog().Started() })),
		def("format_type", text, kernel(formatType), oid, integer).nonStrict(),
		def("oidvectortypes", text, kernel(formatTypes), types.OIDVector),
		def("pg_get_userbyid", name, describing(roleNameOrUnknown), oid),
		def("pg_get_viewdef", text, describing(Catalog.ViewDefinition), oid, integer),
		def("pg_get_indexdef", text, kernel(indexDefinition), oid),
		def("pg_get_indexdef", text, kernel(indexDefinition), oid, integer, boolean),
		def("pg_get_functiondef", text, describing(Catalog.FunctionDefinition), oid),
		def("pg_get_function_arguments", text, describing(Catalog.FunctionArguments), oid),
		def("pg_get_function_identity_arguments", text, describing(Catalog.FunctionIdentity), oid),
		def("pg_get_function_sqlbody", text, describing(Catalog.FunctionBody), oid),
		def("pg_get_function_result", text, describing(Catalog.FunctionResult), oid),
		def("pg_get_serial_sequence", text, kernel(serialSequence), text, text),
		def("acldefault", types.ACLItem.Array(), kernel(defaultACL), types.Char, oid),
		def("pg_describe_object", text, kernel(describeObject), oid, oid, integer),
		def("obj_description", text, kernel(objectComment), oid),
		def("obj_description", text, kernel(objectComment), oid, name),
		def("col_description", text, describingColumn(columnComment), oid, integer),
		def("pg_table_is_visible", boolean, visibility(types.RegClass), oid),
		def("pg_type_is_visible", boolean, visibility(types.RegType), oid),
		def("pg_function_is_visible", boolean, visibility(types.RegProc), oid),
	}
	// A query is printed as it was written, whether or not it is to be pretty.
	for _, pretty := range [][]types.Kind{nil, {boolean}} {
		with := func(args ...types.Kind) []types.Kind { return append(args, pretty...) }
		list = append(list,
			def("pg_get_viewdef", text, describing(Catalog.ViewDefinition), with(oid)...),
			def("pg_get_viewdef", text, kernel(viewDefinitionByName), with(text)...),
			def("pg_get_ruledef", text, describing(Catalog.RuleDefinition), with(oid)...),
			def("pg_get_constraintdef", text, kernel(constraintDefinition), with(oid)...),
			def("pg_get_expr", text, kernel(expressionOfTree), with(types.NodeTree, oid)...),
		)
	}
	list = append(append(list, sizeFunctions()...), privilegeFunctions()...)
	for i, f := range list {
		list[i] = f.inSession()
	}
	return append(append(list, absentObjectFunctions()...), prettySizeFunctions()...)
}

// absentObjectFunctions have constant results, mostly because they ask about features that the server lacks.
func absentObjectFunctions() []function {
	const oid, name, boolean = types.OID, types.Name, types.Bool
	null, yes, no := fixed(train.Value{Null: true}), fixed(train.Bool(true)), fixed(train.Bool(false))
	list := []function{
		def("shobj_description", text, null, oid, name),
		def("pg_get_triggerdef", text, null, oid, boolean),
		def("pg_relation_filepath", text, null, types.RegClass),
		def("pg_stat_get_numscans", types.Int8, null, oid),
		def("pg_tablespace_location", text, fixed(train.Text("")), oid),
		def("pg_relation_is_publishable", boolean, no, types.RegClass),
		def("pg_is_in_recovery", boolean, no),
		def("pg_operator_is_visible", boolean, yes, oid),
		def("pg_collation_is_visible", boolean, yes, oid),
		def("getdatabaseencoding", name, fixed(train.Text(charset.UTF8.Name))),
		def("pg_char_to_encoding", types.Int4, total(encodingNumber), name),
		def("pg_encoding_to_char", name, unaryText(appendEncodingName), types.Int4),
	}
	for object := range strings.FieldsSeq("partkeydef partition_constraintdef statisticsobjdef statisticsobjdef_columns triggerdef") {
		list = append(list, def("pg_get_"+object, text, null, oid))
	}
	for object := range strings.FieldsSeq("conversion opclass opfamily statistics_obj ts_config ts_dict ts_parser ts_template") {
		list = append(list, def("pg_"+object+"_is_visible", boolean, null, oid))
	}
	for i, f := range list {
		list[i] = f.stable()
	}
	return list
}

func formatTypes(c *Call) {
	catalog := c.env.Session.Catalog()
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		separator := ""
		for oid := range array.Elements(c.args[0].TextAt(row)) {
			dst, separator = append(append(dst, separator...), catalog.FormatType(uint32(oid.Int()), NoModifier)...), ", "
		}
		return dst, nil
	})
}

func clientEncoding(s Session) string {
	encoding, _ := s.Setting("client_encoding")
	return encoding
}

func appendEncodingName(dst []byte, number int64) ([]byte, error) {
	if i := slices.IndexFunc(charset.All, func(set *charset.Charset) bool { return set.Number == number }); i >= 0 {
		dst = append(dst, charset.All[i].Name...)
	}
	return dst, nil
}

func encodingNumber(name []byte) int64 {
	if set, err := charset.Lookup(string(name)); err == nil {
		return set.Number
	}
	return -1
}

func fixed(value train.Value) kernel {
	return func(c *Call) {
		for range c.rows {
			c.out.AppendValue(value)
		}
	}
}

// catalogText is the loop of a kernel that asks the catalog for a text for each row.
func catalogText(c *Call, ask func(catalog Catalog, row int) (text string, ok bool, err error)) {
	catalog := c.env.Session.Catalog()
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		text, ok, err := ask(catalog, row)
		return append(dst, text...), nullUnless(ok, err)
	})
}

func nullUnless(ok bool, err error) error {
	if !ok && err == nil {
		return errNull
	}
	return err
}

func (o *Operand) oidAt(row int) uint32 { return uint32(o.IntAt(row)) }

func describing(describe func(Catalog, uint32) (string, bool)) kernel {
	return describingColumn(func(catalog Catalog, oid uint32, _ int) (string, bool) { return describe(catalog, oid) })
}

func describingColumn(describe func(Catalog, uint32, int) (string, bool)) kernel {
	return func(c *Call) {
		catalogText(c, func(catalog Catalog, row int) (string, bool, error) {
			column := 0
			if len(c.args) > 1 {
				column = int(c.args[1].IntAt(row))
			}
			text, ok := describe(catalog, c.args[0].oidAt(row), column)
			return text, ok, nil
		})
	}
}

func indexDefinition(c *Call) {
	catalogText(c, func(catalog Catalog, row int) (string, bool, error) {
		column, pretty := 0, false
		if len(c.args) > 1 {
			column, pretty = int(c.args[1].IntAt(row)), c.args[2].IntAt(row) != 0
		}
		sql, ok := catalog.IndexDefinition(c.args[0].oidAt(row), column, pretty)
		return sql, ok, nil
	})
}

func constraintDefinition(c *Call) {
	catalogText(c, func(catalog Catalog, row int) (string, bool, error) {
		sql, ok := catalog.ConstraintDefinition(c.args[0].oidAt(row), len(c.args) > 1 && c.args[1].IntAt(row) != 0)
		return sql, ok, nil
	})
}

func describeObject(c *Call) {
	catalogText(c, func(catalog Catalog, row int) (string, bool, error) {
		return catalog.Describe(c.args[0].oidAt(row), c.args[1].oidAt(row), int(c.args[2].IntAt(row)))
	})
}

func defaultACL(c *Call) {
	catalogText(c, func(catalog Catalog, row int) (string, bool, error) {
		items, err := catalog.DefaultACL(string(c.args[0].TextAt(row)), c.args[1].oidAt(row))
		elements := train.NewVector(types.ACLItem.Type())
		for _, item := range items {
			elements.AppendValue(train.Text(item))
		}
		return string(array.Pack(nil, elements)), true, err
	})
}

func roleNameOrUnknown(catalog Catalog, oid uint32) (string, bool) {
	if name, ok := catalog.RoleName(oid); ok {
		return name, true
	}
	return fmt.Sprintf("unknown (OID=%d)", oid), true
}

func isOtherTempSchema(c *Call) {
	catalog := c.env.Session.Catalog()
	for row := range c.rows {
		c.out.AppendValue(train.Bool(catalog.IsOtherTempSchema(c.args[0].oidAt(row))))
	}
}

func currentSchema(c *Call) {
	catalogText(c, func(catalog Catalog, _ int) (string, bool, error) {
		if schemas := catalog.Schemas(false); len(schemas) > 0 {
			return schemas[0], true, nil
		}
		return "", false, nil
	})
}

func currentSchemas(c *Call) {
	catalog := c.env.Session.Catalog()
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		names := train.NewVector(types.Name.Type())
		for _, schema := range catalog.Schemas(c.args[0].IntAt(row) != 0) {
			names.AppendText([]byte(schema))
		}
		return array.Pack(dst, names), nil
	})
}

func formatType(c *Call) {
	catalogText(c, func(catalog Catalog, row int) (string, bool, error) {
		modifier := c.args[1].IntAt(row)
		if c.args[1].NullAt(row) {
			modifier = NoModifier
		}
		return catalog.FormatType(c.args[0].oidAt(row), modifier), !c.args[0].NullAt(row), nil
	})
}

func viewDefinitionByName(c *Call) {
	catalogText(c, func(catalog Catalog, row int) (string, bool, error) {
		oid, err := catalog.Find(types.RegClass, string(c.args[0].TextAt(row)))
		sql, ok := catalog.ViewDefinition(oid)
		return sql, ok, err
	})
}

func serialSequence(c *Call) {
	catalogText(c, func(catalog Catalog, row int) (string, bool, error) {
		return catalog.SerialSequence(string(c.args[0].TextAt(row)), string(c.args[1].TextAt(row)))
	})
}

func columnComment(catalog Catalog, oid uint32, column int) (string, bool) {
	return catalog.Comment("pg_class", oid, column)
}

func objectComment(c *Call) {
	catalogText(c, func(catalog Catalog, row int) (string, bool, error) {
		var of []byte
		if len(c.args) > 1 {
			of = c.args[1].TextAt(row)
		}
		comment, ok := catalog.Comment(string(of), c.args[0].oidAt(row), 0)
		return comment, ok, nil
	})
}

func visibility(sort types.Kind) kernel {
	return func(c *Call) {
		catalog := c.env.Session.Catalog()
		eachRow(c, func(row int) (int64, error) {
			visible, ok := catalog.IsVisible(sort, c.args[0].oidAt(row))
			return truth(visible), nullUnless(ok, nil)
		})
	}
}
