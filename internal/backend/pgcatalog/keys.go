package pgcatalog

import (
	"slices"

	"aurora-sql/internal/base/lists"
)

// keySources describes primary keys, which are the only indexes and the only named constraints.
func keySources() map[string]source {
	keyed := where((*Catalog).classes, func(_ *Catalog, r *class) bool { return r.hasKey() })
	index := func(_ *Catalog, r *class) any { return r.oid + indexOffset }
	width := func(_ *Catalog, r *class) any { return len(r.relation.Key) }
	zeros := func(_ *Catalog, r *class) any { return slices.Repeat([]int{0}, len(r.relation.Key)) }
	numbers := func(_ *Catalog, r *class) any { return lists.Map(r.relation.Key, func(i int) int { return i + 1 }) }
	statistics := list(keyed, fields[*class]{
		"relid": classNumber, "indexrelid": index, "schemaname": classSchema, "relname": className, "indexrelname": keyName,
	})
	return map[string]source{
		"pg_index": list(keyed, fields[*class]{
			"indexrelid": index, "indrelid": classNumber, "indnatts": width, "indnkeyatts": width,
			"indkey": numbers, "indclass": zeros, "indoption": zeros,
			"indcollation": func(_ *Catalog, r *class) any {
				return lists.Map(r.relation.Key, func(i int) int { return columnCollation(&r.columns[i]) })
			},
		}.with(constants{"indisunique": true, "indisprimary": true, "indimmediate": true, "indisvalid": true, "indisready": true, "indislive": true})),
		"pg_constraint": list(keyed, fields[*class]{
			"oid":          func(_ *Catalog, r *class) any { return r.oid + constraintOffset },
			"connamespace": func(c *Catalog, r *class) any { return c.namespaceOID(r.schema) },
			"conname":      keyName, "conrelid": classNumber, "conindid": index, "conkey": numbers,
		}.with(constants{
			"contype": "p", "convalidated": true, "conislocal": true, "connoinherit": true,
			"confupdtype": " ", "confdeltype": " ", "confmatchtype": " ",
		})),
		"pg_indexes": list(keyed, fields[*class]{
			"schemaname": classSchema, "tablename": className, "indexname": keyName,
			"indexdef": func(c *Catalog, r *class) any { return when(c.IndexDefinition(r.oid+indexOffset, 0)) },
		}),
		"pg_stat_all_indexes":    statistics,
		"pg_stat_user_indexes":   statistics,
		"pg_statio_all_indexes":  statistics,
		"pg_statio_user_indexes": statistics,
	}
}

func keyName(c *Catalog, r *class) any { return c.Snapshot.PrimaryKey(r.relation).Name }
