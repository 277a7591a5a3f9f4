package api_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

func drawingOf(sheets ...object) object { return object{"root": "main", "sheets": sheets} }

// approved is a drawing with the statements that are now planned for it.
func (c *client) approved(drawn object) object {
	c.t.Helper()
	request := maps.Clone(drawn)
	request["statements"] = c.must("POST /plan", drawn).at("statements.*.sql").value
	return request
}

func TestDeployAndAlter(t *testing.T) {
	s := start(t, counted+"INSERT INTO s VALUES (1), (2)")
	drawn := drawingOf(outer(), inner("n > 1"))
	expect(t, s.must("POST /check", drawn).at("boxes.main.big.state"), "ready")
	request := s.approved(drawn)
	expect(t, s.arcs(), "[]")
	expect(t, s.must("POST /deploy", request).at("statements.*.action"), "[create create]")
	expect(t, s.must("POST /plan", drawn).at("statements"), "[]")
	s.refused("409 40001", "POST /deploy", request)

	rows := s.follow("POST /rows", object{"relation": "big"})
	rows.expect("columns [n]", "rows [[2]]")
	s.must("POST /deploy", s.approved(drawingOf(outer(), inner("n > 5"))))
	s.run("INSERT INTO s VALUES (3), (6)")
	rows.expect("rows [[6]]")

	opened := s.must("POST /open", object{"name": "big"})
	expect(t, s.must("POST /plan", opened.value).at("statements"), "[]")
	drawn["at"] = object{"box": "s"}
	expect(t, s.run("SET aurora.streams = history; "+s.must("POST /select", drawn).at("sql").String()), "[[1] [2]][[3] [6]]")
}

func TestDeployAppliesOnlyWhatWasShown(t *testing.T) {
	s := start(t, counted)
	request := s.approved(drawingOf(outer(), inner("n > 1")))
	shown := request["statements"].([]any)
	for _, other := range [][]any{nil, shown[:1], {shown[0], shown[1], "DROP STREAM s CASCADE"}} {
		request["statements"] = other
		s.refused("409 40001", "POST /deploy", request)
	}
	request["statements"] = shown
	s.run("CREATE STREAM big AS SELECT n FROM s")
	s.refused("409 40001", "POST /deploy", request)
	s.run("DROP STREAM big; CREATE TABLE unrelated (n int)")
	s.must("POST /deploy", request)
}

func TestFailedDeployChangesNothing(t *testing.T) {
	s := start(t, counted+ann+"GRANT CREATE ON SCHEMA public TO ann; GRANT SELECT ON s TO ann")
	a, drawn := s.as("ann", ""), drawingOf(outer(), inner("n > 1"))
	s.run("CREATE STREAM big AS SELECT n FROM s; GRANT SELECT ON big TO ann; ALTER STREAM big OWNER TO ann")
	request := a.approved(drawn)
	s.run("ALTER STREAM big OWNER TO aurora; GRANT SELECT ON big TO ann")
	for route, body := range map[string]object{"POST /plan": drawn, "POST /deploy": request} {
		refusal := a.refused("403 42501", route, body)
		expect(t, fmt.Sprint(refusal.at("statement"), refusal.at("error.box"), refusal.at("statements.*.name")), "1 big [inner big]")
	}
	expect(t, s.must("GET /catalog", nil).at("superboxes"), "[]")

	wrong := s.refused("400 42703", "POST /plan", drawingOf(outer(), inner("nothing > 1"))).at("error")
	expect(t, fmt.Sprint(wrong.at("sheet"), wrong.at("box"), wrong.at("field")), "inner keep predicate")
}

func TestDrawingsHonourGrants(t *testing.T) {
	s := start(t, counted+team+"GRANT SELECT ON s TO team; GRANT CREATE ON SCHEMA public TO team; CREATE STREAM secret AS SELECT n AS hidden_column FROM s")
	a, b := s.as("ann", ""), s.as("bob", "")
	draft := a.newDraft()
	a.must("PUT "+draft+"/sheets/main/access", granting("bob", "edit"))
	stored := object{"draft": a.must("GET "+draft, nil).at("id").value}
	for _, sheets := range []any{nil, b.must("GET "+draft, nil).at("sheets.*.sheet").value} {
		stored["sheets"] = sheets
		report := b.must("POST /check", stored)
		expect(t, fmt.Sprint(report.at("boxes.main.big.state"), report.at("boxes.inner")), "ready <nil>")
		for _, route := range []string{"POST /plan", "POST /deploy", "POST /select"} {
			b.refused("403 42501", route, stored)
		}
	}
	s.as("eve", "").refused("404 42704", "POST /check", stored)
	delete(stored, "sheets")
	a.must("POST /deploy", a.approved(stored))

	for route, body := range map[string]object{
		"POST /check": drawingOf(chain("main", box("secret", "input", nil), box("copy", "output", nil))),
		"POST /open":  {"name": "secret"},
	} {
		answer := b.ask(route, body).text
		expect(t, fmt.Sprint(strings.Contains(answer, "42501"), strings.Contains(answer, "hidden_column")), "true false")
	}
	expect(t, b.refused("400 42601", "POST /open", object{"sql": "SELECT 'é' FROM FROM"}).at("error.position"), "17")
	b.refused("400 22023", "POST /open", object{})
}
