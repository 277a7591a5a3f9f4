package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

const describedObjects = `
CREATE STREAM readings (sensor text, ts timestamptz, temp numeric(4,1) DEFAULT 0) WITH (event_time = 'ts');
CREATE TABLE rooms (id int PRIMARY KEY, name text); COMMENT ON TABLE rooms IS 'of the house';
CREATE VIEW names AS SELECT name FROM rooms;
CREATE MATERIALIZED VIEW per_sensor AS SELECT sensor, count(*) AS n FROM readings GROUP BY sensor;
CREATE USER ann VALID UNTIL '2040-01-01'; GRANT SELECT ON rooms TO ann; ALTER ROLE ann SET lock_timeout = 5;
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO ann;
`

func TestPsqlDescribes(t *testing.T) {
	server := startServer(t)
	psql(t, server, describedObjects)
	for command, want := range map[string]string{
		`\d`:                     "public|readings|table|aurora",
		`\d readings`:            "temp|numeric(4,1)|||0",
		`\d+ per_sensor`:         "n|bigint||||plain",
		`\d rooms_pkey`:          "id|integer|yes|id",
		`\dt+`:                   "public|rooms|table|aurora|permanent|heap|0 bytes|of the house",
		`\dt history.*`:          "history|readings|table|aurora",
		`\dv aurora.*`:           "aurora|queries|view|aurora",
		`\dx+`:                   "table history.readings",
		`\dm`:                    "public|per_sensor|materialized view|aurora",
		`\di`:                    "public|rooms_pkey|index|aurora|rooms",
		`\dn`:                    "history|aurora",
		`\df celsius`:            "pg_catalog|celsius|double precision|double precision|func",
		`\da bool_or`:            "pg_catalog|bool_or|boolean|boolean",
		`\dT int8`:               "pg_catalog|bigint",
		`\du`:                    "aurora|Superuser, Create role",
		`\dp rooms`:              "ann=r/aurora",
		`\ddp`:                   "ann=r/aurora",
		`\drds`:                  "ann||lock_timeout=5",
		`\l`:                     "aurora|aurora|UTF8|C.UTF-8",
		`\sv names`:              "CREATE OR REPLACE VIEW public.names AS\n SELECT name FROM rooms",
		`\dconfig aurora.s*`:     "aurora.streams|continuous",
		`TABLE per_sensor\gdesc`: "sensor|text\nn|bigint",
	} {
		if got := psql(t, server, command); !strings.Contains(got, want) {
			t.Errorf("%s printed %q, which lacks %q", command, got, want)
		}
	}
	// These have little or nothing to list, and must not fail.
	rest := strings.Fields(`dA+ dAc+ dAf+ dAo+ dAp+ db+ dc+ dC+ dd dD+ dE+ des+ det+ deu+ dew+ dF dFd+ dFp dFt+ dl+ dL+ do+ dO+ dP+ dRp dRs+ ds+ dx dX dy+ l+`)
	psql(t, server, `\`+strings.Join(rest, "\n\\"))
}

func TestEveryCatalogReadsInBothFormats(t *testing.T) {
	ctx, server := t.Context(), startServer(t)
	server.connect(t).query(t, describedObjects)
	conn, err := pgx.Connect(ctx, server.url())
	check(t, err)
	defer conn.Close(ctx)
	listed, _ := conn.Query(ctx, "SELECT oid::regclass::text FROM pg_class WHERE oid < 16384")
	names, err := pgx.CollectRows(listed, pgx.RowTo[string])
	check(t, err)
	if !slices.Contains(names, "information_schema.columns") {
		t.Fatalf("pg_class lists only %v", names)
	}
	for _, name := range names {
		for _, format := range []int16{pgx.TextFormatCode, pgx.BinaryFormatCode} {
			rows, _ := conn.Query(ctx, "TABLE "+name, pgx.QueryResultFormats{format})
			for rows.Next() {
				if _, err := rows.Values(); err != nil {
					t.Errorf("%s in format %d: %v", name, format, err)
				}
			}
			check(t, rows.Err())
		}
	}
}
