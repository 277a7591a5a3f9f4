package api_test

import "testing"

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
