package builtin

import (
	"bytes"

	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// catalogSetFunctions has the set-returning functions that go with the system catalogs.
func catalogSetFunctions() []function {
	const record, oid, boolean = types.Record, types.OID, types.Bool
	notPartitioned := materialized(func(*SetCall, int, []*train.Vector) error { return nil })
	return []function{
		defSet("pg_get_keywords", record, materialized(listKeywords)).inSession().
			column("word", text).column("catcode", types.Char).column("barelabel", boolean).column("catdesc", text).column("baredesc", text),
		defSet("aclexplode", record, materialized(explodeACL), types.ACLItem.Array()).inSession().
			column("grantor", oid).column("grantee", oid).column("privilege_type", text).column("is_grantable", boolean),
		defSet("pg_options_to_table", record, materialized(splitOptions), text.Array()).column("option_name", text).column("option_value", text),
		defSet("pg_partition_ancestors", types.RegClass, notPartitioned, types.RegClass).column("relid", types.RegClass),
		defSet("pg_partition_tree", record, notPartitioned, types.RegClass).
			column("relid", types.RegClass).column("parentrelid", types.RegClass).column("isleaf", boolean).column("level", types.Int4),
		defSet("generate_subscripts", types.Int4, materialized(vectorSubscripts), types.Int2Vector, types.Int4),
		defSet("generate_subscripts", types.Int4, materialized(vectorSubscripts), types.OIDVector, types.Int4),
	}
}

func appendRows(out []*train.Vector, rows ...[]train.Value) {
	for _, row := range rows {
		for i, v := range out {
			v.AppendValue(row[i])
		}
	}
}

func listKeywords(s *SetCall, _ int, out []*train.Vector) error {
	appendRows(out, s.env.Session.Catalog().Keywords()...)
	return nil
}

func explodeACL(s *SetCall, row int, out []*train.Vector) error {
	catalog := s.env.Session.Catalog()
	for item := range array.Elements(s.args[0].TextAt(row)) {
		appendRows(out, catalog.ExplodeGrant(string(item))...)
	}
	return nil
}

func splitOptions(s *SetCall, row int, out []*train.Vector) error {
	for option := range array.Elements(s.args[0].TextAt(row)) {
		name, value, found := bytes.Cut(option, []byte("="))
		appendRows(out, []train.Value{{Text: string(name)}, {Text: string(value), Null: !found}})
	}
	return nil
}

func vectorSubscripts(s *SetCall, row int, out []*train.Vector) error {
	err := subscripts(s, row, out)
	for i := range out[0].Ints {
		out[0].Ints[i]--
	}
	return err
}
