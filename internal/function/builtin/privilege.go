package builtin

import (
	"slices"

	"aurora-sql/internal/value/types"
)

// Key names an object by its OID or, for a column, its number; or else by name.
type Key struct {
	Number   int64
	Name     string
	IsNumber bool
}

func (o *Operand) keyAt(row int) *Key {
	if o.Type.IsString() {
		return &Key{Name: string(o.TextAt(row))}
	}
	return &Key{Number: o.IntAt(row), IsNumber: true}
}

// PrivilegeQuestion asks whether a role has any of some privileges on an object.
type PrivilegeQuestion struct {
	Role       *Key   // nil for the current one
	Sort       string // of the object: table, column, schema, database, function, type or role
	Object     Key
	Column     *Key   // of sort column; nil for any
	Privileges string // separated by commas
}

func privilegeFunctions() (list []function) {
	const oid, name = types.OID, types.Name
	objects := [][]types.Kind{{text}, {oid}}
	for _, f := range []struct {
		name, sort string
		objects    [][]types.Kind
	}{
		{"has_table_privilege", "table", objects},
		{"has_any_column_privilege", "column", objects},
		{"has_column_privilege", "column", [][]types.Kind{{text, text}, {text, types.Int2}, {oid, text}, {oid, types.Int2}}},
		{"has_sequence_privilege", "sequence", objects},
		{"has_schema_privilege", "schema", objects},
		{"has_database_privilege", "database", objects},
		{"has_function_privilege", "function", objects},
		{"has_type_privilege", "type", objects},
		{"pg_has_role", "role", [][]types.Kind{{name}, {oid}}},
	} {
		for _, role := range [][]types.Kind{nil, {name}, {oid}} {
			for _, object := range f.objects {
				list = append(list, def(f.name, types.Bool, askPrivilege(f.sort, len(role)), slices.Concat(role, object, []types.Kind{text})...))
			}
		}
	}
	return list
}

// askPrivilege takes the place of the object among the arguments, which is 1 if a role comes first.
func askPrivilege(sort string, object int) kernel {
	return func(c *Call) {
		catalog, last := c.env.Session.Catalog(), len(c.args)-1
		eachRow(c, func(row int) (int64, error) {
			question := PrivilegeQuestion{Sort: sort, Object: *c.args[object].keyAt(row), Privileges: string(c.args[last].TextAt(row))}
			if object > 0 {
				question.Role = c.args[0].keyAt(row)
			}
			if object+1 < last {
				question.Column = c.args[object+1].keyAt(row)
			}
			holds, ok, err := catalog.Holds(question)
			return truth(holds), nullUnless(ok, err)
		})
	}
}
