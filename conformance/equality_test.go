package conformance

import (
	"fmt"
	"strings"
	"testing"
)

// comparableValues has values of each type that has equality. The first two are equal, and differ in
// their spelling if the type allows that.
var comparableValues = map[string][]string{
	"boolean":     {"t", "t", "f"},
	"smallint":    {"1", "1", "-2"},
	"bigint":      {"1", "1", "-2"},
	"real":        {"0", "-0", "NaN"},
	"float8":      {"0", "-0", "NaN"},
	"numeric":     {"1.0", "1.00", "NaN"},
	"text":        {"a", "a", ""},
	"varchar(3)":  {"a", "a", "b"},
	"char(3)":     {"a", "a ", "b"},
	"bpchar":      {"a", "a ", "b"},
	"name":        {"a", "a", "b"},
	"oid":         {"1", "1", "2"},
	"bytea":       {"a", "a", ""},
	"uuid":        {strings.Repeat("a", 32), strings.Repeat("A", 32), strings.Repeat("0", 32)},
	"date":        {"2030-01-01", "2030-01-01", "infinity"},
	"time":        {"10:00", "10:00", "24:00"},
	"timestamp":   {"2030-01-01", "2030-01-01", "-infinity"},
	"timestamptz": {"2030-01-01", "2030-01-01 01:00+01", "infinity"},
	"interval":    {"1 day", "24 hours", "1 mon"},
	"jsonb":       {`{"a": [1.0]}`, `{"a": [1.00]}`, "null"},
}

// Each query shows only what does not depend on which of two equal values stands for both.
var queriesOnEquality = []string{
	"SELECT count(*), min(id) FROM t GROUP BY v",
	"SELECT id, n FROM t JOIN (SELECT v, count(*) AS n FROM t GROUP BY v) g USING (v)",
	"SELECT count(v) FROM (SELECT DISTINCT v FROM t) d",
	"SELECT count(DISTINCT v), cardinality(array_agg(DISTINCT v::text)) FROM t",
	"SELECT count(*), grouping(v) FROM t GROUP BY ROLLUP (v)",
	"SELECT a.id, b.id AS other FROM t a FULL JOIN t b ON a.v = b.v AND a.id < b.id",
	"SELECT DISTINCT ON (v) id FROM t ORDER BY v, id",
	"SELECT id, count(*) OVER (PARTITION BY v), rank() OVER (ORDER BY v) FROM t",
	"SELECT id FROM t ORDER BY v DESC, id LIMIT 2",
	"SELECT id FROM t WHERE v IN (SELECT v FROM t WHERE id > 1)",
	"SELECT id, (SELECT count(*) FROM t b WHERE b.v <= a.v) FROM t a",
	"SELECT id FROM t WHERE v = (SELECT v FROM t WHERE id = 2)",
	"SELECT id FROM t WHERE v = (SELECT mode() WITHIN GROUP (ORDER BY v) FROM t)",
	"SELECT count(v) FROM (SELECT v FROM t UNION SELECT v FROM t) u",
	"SELECT count(v) FROM (SELECT v FROM t EXCEPT SELECT v FROM t WHERE id = 1) u",
	"SELECT count(v) FROM (SELECT v FROM t INTERSECT ALL SELECT v FROM t WHERE id > 1) u",
}

func TestViewsOverTablesCompareEveryType(t *testing.T) {
	for name, values := range comparableValues {
		for typ, wrap := range map[string]string{name: "'%s'::" + name, name + "[]": "ARRAY['%s'::" + name + "]"} {
			t.Run(typ, func(t *testing.T) { compareViewsOf(t, typ, wrap, values) })
		}
	}
}

func compareViewsOf(t *testing.T, typ, wrap string, values []string) {
	s := startServer(t)
	db := &network{testServer: s, t: t, conn: connectPgx(t, s, "CREATE TABLE t (id int, v "+typ+")")}
	queries := queriesOnEquality
	const extremes = "SELECT id FROM t WHERE v IN (SELECT min(v) FROM t UNION ALL SELECT max(v) FROM t)"
	if _, err := db.conn.Exec(bounded(t), extremes); err == nil { // as in PostgreSQL, some types have none
		queries = append([]string{extremes}, queries...)
	}
	for i, query := range queries {
		db.run("CREATE MATERIALIZED VIEW v%d AS %s", i, query)
	}
	changes := []string{"INSERT INTO t VALUES (0, NULL)"}
	for i, value := range values {
		changes = append(changes, fmt.Sprintf("INSERT INTO t VALUES (%d, "+wrap+")", i+1, value))
	}
	for _, change := range append(changes, "DELETE FROM t WHERE id = 1", "DELETE FROM t WHERE id < 3") {
		db.run("%s", change)
		for i, query := range queries {
			const sorted = "SELECT to_json(r)::text FROM (%s) r ORDER BY 1"
			if got, want := db.run(sorted, fmt.Sprintf("TABLE v%d", i)), db.run(sorted, query); got != want {
				t.Errorf("after %s, the view of %s has %s, want %s", change, query, got, want)
			}
		}
	}
}
