package api_test

import (
	"fmt"
	"testing"
)

const twoSchemas = `CREATE SCHEMA raw; CREATE STREAM raw.s (n int); CREATE STREAM s (k text); ALTER ROLE aurora SET search_path = raw;
	CREATE VIEW public.v AS SELECT n FROM raw.s WHERE n > 0; CREATE VIEW raw.v AS SELECT k FROM public.s;`

func TestRowsGoToTheStreamOfTheSchemaThatIsMeant(t *testing.T) {
	s := start(t, twoSchemas)
	s.must("POST /streams/s/rows", object{"n": 1})
	s.must("POST /streams/raw.s/rows", object{"n": 2})
	s.must("POST /streams/public.s/rows", object{"k": "a"})
	expect(t, s.run("SELECT sum(n), min(k) FROM history.raw.s a, history.public.s b"), "[[3 a]]")
}

func TestDrawingsReadOtherSchemasAndLeaveThemAlone(t *testing.T) {
	s := start(t, twoSchemas)
	opened := s.must("POST /open", object{"name": "v"})
	expect(t, s.must("POST /plan", opened.value).at("statements"), "[]")
	s.refused("400 0A000", "POST /open", object{"name": "raw.v"})
}

const newerObjects = `CREATE SCHEMA raw; CREATE TYPE raw.mood AS ENUM ('sad', 'ok'); CREATE SEQUENCE seq;
	CREATE TABLE t (id serial PRIMARY KEY, m raw.mood); CREATE VIEW checked AS SELECT id FROM t WHERE id > 0 WITH CHECK OPTION;
	CREATE STREAM counted (id bigserial, m raw.mood CHECK (m = 'ok')); CREATE STREAM collated (c text COLLATE "C");
	CREATE STREAM plain (m raw.mood DEFAULT 'ok', n bigint DEFAULT nextval('seq')); CREATE SOURCE g INTO collated FROM generator WITH (rate = 1) AS SELECT 'a';
	CREATE MATERIALIZED VIEW moods AS SELECT m, count(*) FROM counted JOIN checked USING (id) GROUP BY m; CREATE INDEX by_mood ON moods (m);
	CREATE VIEW latest AS SELECT last_value FROM seq;`

func TestSequencesAndIndexesAreNotShownAsRelations(t *testing.T) {
	s := start(t, newerObjects)
	expect(t, s.must("GET /catalog", nil).at("relations.*.name"), "[checked collated counted latest moods plain t]")
	nodes := s.must("GET /network", nil).at("nodes")
	expect(t, fmt.Sprint(nodes.at("7.name"), " ", nodes.at("7.inputs")), "latest []")
	s.refused("404 42P01", "POST /open", object{"name": "seq"})
	s.refused("404 42P01", "POST /open", object{"name": "by_mood"})
}

func TestDrawingsLoseNothingThatTheyCannotSay(t *testing.T) {
	s := start(t, newerObjects)
	for _, name := range []string{"counted", "collated", "plain", "moods", "latest"} {
		opened := s.must("POST /open", object{"name": name, "upstream": true})
		expect(t, s.must("POST /plan", opened.value).at("statements"), "[]")
	}
	s.refused("400 0A000", "POST /open", object{"name": "checked"})
	for _, columns := range []string{`c text COLLATE "C"`, "n int CHECK (n > 0)", "n int, CHECK (n > 0)", "n int GENERATED ALWAYS AS IDENTITY"} {
		s.refused("400 0A000", "POST /open", object{"sql": "CREATE STREAM fresh (" + columns + ")"})
	}
	serial := s.must("POST /open", object{"sql": "CREATE STREAM fresh (id serial)"})
	s.run("CREATE STREAM fresh (id serial)")
	expect(t, s.must("POST /plan", serial.value).at("statements"), "[]")
}
