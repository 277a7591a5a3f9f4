package api_test

import (
	"testing"
	"time"
)

func TestGeneratorIsRetunedWhileItRuns(t *testing.T) {
	s := start(t, counted+ann+`CREATE SOURCE "a ""b" INTO s FROM generator WITH (rate = 1) AS SELECT n; ALTER SOURCE "a ""b" PAUSE`)
	const route = "PATCH /connectors/a%20%22b"
	settings := func() string {
		c := s.must("GET /catalog", nil).at("connectors.0")
		return c.at("generator.rate").String() + " " + c.at("paused").String()
	}
	s.refused("400 22023", route, object{"paused": false, "options": object{"rate": "-1"}})
	s.refused("400 22023", route, object{"options": object{"rate = 1) --": "'"}})
	s.refused("400 22023", route, object{})
	s.refused("404 42P01", "PATCH /connectors/nothing", object{"paused": true})
	s.as("ann", "").refused("403 42501", route, object{"paused": false})
	expect(t, settings(), "1 true")

	s.must(route, object{"paused": false, "options": object{"rate": "50", "rows": "3"}})
	expect(t, settings(), "50 false")
	s.clock.Advance(time.Second)
	s.await("SELECT count(*) FROM s", "[[3]]")
}

func TestRowTypes(t *testing.T) {
	s := start(t, "")
	having := func(typ string) object { return object{"columns": []object{{"name": "Odd name", "type": typ}}} }
	types := func() tree { return s.must("GET /catalog", nil).at("row_types.*.columns.*.type") }
	expect(t, s.must("PUT /row-types/point2", having("int -- a comment")).at("sql"), `CREATE TYPE public.point2 AS ("Odd name" int)`)
	s.must("PUT /row-types/point2", having("numeric(5, 2)"))
	s.refused("404 42704", "PUT /row-types/point2", having("nothing"))
	s.refused("400 42601", "PUT /row-types/point2", having("int, other int"))
	expect(t, types(), "[[numeric(5,2)]]")

	s.run("CREATE STREAM points OF point2")
	s.refused("409 2BP01", "PUT /row-types/point2", having("text"))
	s.refused("409 2BP01", "DELETE /row-types/point2", nil)
	s.run("DROP STREAM points")
	s.must("DELETE /row-types/point2", nil)
	expect(t, types(), "[]")
}
