package api_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"
)

// opened is the drawing of a script.
func (c *client) opened(script string) object {
	c.t.Helper()
	return c.must("POST /open", object{"sql": script}).value.(object)
}

// deploy gives what was done, in brief.
func (c *client) deploy(drawn object) string {
	c.t.Helper()
	done := c.must("POST /deploy", c.approved(drawn))
	expect(c.t, c.must("POST /plan", drawn), "map[notices:[] statements:[]]")
	return fmt.Sprint(done.at("statements.*.action"), done.at("statements.*.name"), done.at("notices.*.message"))
}

func TestColumnsChangeAtBothEndsOfAnArc(t *testing.T) {
	const point = "CREATE STREAM point AS SELECT n, n * 2 AS old FROM s;"
	const renamed = "CREATE STREAM point AS SELECT n, n * 2 AS new FROM s;"
	for name, c := range map[string]struct{ before, after, done, rows string }{
		"renamed": {
			before: point + "CREATE VIEW v AS SELECT old FROM point; CREATE MATERIALIZED VIEW result AS SELECT max(old) AS top FROM v",
			after:  renamed + "CREATE VIEW v AS SELECT new FROM point; CREATE MATERIALIZED VIEW result AS SELECT max(new) AS top FROM v",
			done:   "[replace replace replace] [point v result] []", rows: "[[6]]",
		},
		"removed": {
			before: point + "CREATE STREAM copy AS SELECT * FROM point; CREATE MATERIALIZED VIEW result AS SELECT sum(old) FROM copy",
			after:  "CREATE STREAM point AS SELECT n FROM s; CREATE STREAM copy AS SELECT * FROM point; CREATE MATERIALIZED VIEW result AS SELECT sum(n) FROM copy",
			done:   "[replace replace replace] [point copy result] [stream \"point\" no longer has column \"old\" stream \"copy\" no longer has column \"old\"]", rows: "[[6]]",
		},
		"named only inside a superbox": {
			before: point + "CREATE SUPERBOX top (i STREAM (old int)) AS SELECT max(old) FROM i; CREATE MATERIALIZED VIEW result AS SELECT * FROM top(point)",
			after:  renamed + "CREATE SUPERBOX top (i STREAM (new int)) AS SELECT max(new) FROM i; CREATE MATERIALIZED VIEW result AS SELECT * FROM top(point)",
			done:   "[replace replace replace] [point top result] []", rows: "[[6]]",
		},
		"added under a star": {
			before: "CREATE STREAM point AS SELECT 0 AS z FROM s; CREATE MATERIALIZED VIEW result AS SELECT count(*) FROM (SELECT DISTINCT * FROM point) d",
			after:  "CREATE STREAM point AS SELECT 0 AS z, n FROM s; CREATE MATERIALIZED VIEW result AS SELECT count(*) FROM (SELECT DISTINCT * FROM point) d",
			done:   "[replace replace] [point result] []", rows: "[[2]]",
		},
		"added, and of no use downstream": {
			before: "CREATE STREAM point AS SELECT n FROM s; CREATE MATERIALIZED VIEW result AS SELECT sum(n) FROM point WHERE n > 1",
			after:  point + "CREATE MATERIALIZED VIEW result AS SELECT sum(n) FROM point WHERE n > 1",
			done:   "[replace] [point] []", rows: "[[5]]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, counted+"INSERT INTO s VALUES (1), (2)")
			s.deploy(s.opened(c.before))
			expect(t, s.deploy(s.opened(c.after)), c.done)
			s.run("INSERT INTO s VALUES (3)")
			expect(t, s.run("SELECT * FROM result"), c.rows)
			s.crash()
			expect(t, s.run("SELECT * FROM result"), c.rows)
		})
	}
}

func TestWhatLeavesADrawing(t *testing.T) {
	const script = "CREATE STREAM big AS SELECT n FROM s WHERE n > 1; CREATE SINK back FROM big INTO STREAM target"
	s := start(t, counted+"CREATE STREAM target (n int); CREATE STREAM other AS SELECT n FROM s")
	drawn := s.opened(script)
	drawn["name"] = "plant"
	draft := s.must("POST /drafts", drawn).at("id").value
	ofDraft := func(script string) object {
		drawn := s.opened(script)
		drawn["draft"] = draft
		return drawn
	}
	expect(t, s.deploy(ofDraft(script)), "[create create] [big back] []")
	s.crash()

	renamed := ofDraft(strings.NewReplacer("big", "large", "back", "again").Replace(script))
	expect(t, s.must("POST /plan", renamed).at("notices.*.hint"), "[To remove it, run: DROP STREAM big]")
	expect(t, s.deploy(renamed), `[drop create create] [back large again] [stream "big" is no longer in the drawing, and keeps running]`)

	// Neither what the drawing still reads is left behind, nor what has since taken an old name.
	s.run("DROP SINK again; CREATE SINK again FROM other INTO STREAM target")
	expect(t, s.deploy(ofDraft("CREATE STREAM last AS SELECT n FROM large")), "[create] [last] []")
}

func TestDraftOfWhatRunsAlready(t *testing.T) {
	s := start(t, counted+"CREATE STREAM old AS SELECT n FROM s")
	drawn := s.must("POST /open", object{"name": "old"}).value.(object)
	drawn["name"] = "plant"
	renamed := s.opened("CREATE STREAM new AS SELECT n FROM s")
	renamed["draft"] = s.must("POST /drafts", drawn).at("id").value
	expect(t, s.deploy(renamed), `[create] [new] [stream "old" is no longer in the drawing, and keeps running]`)
}

// Of deployments that race, each is applied whole or refused, so the two ends of an arc always agree.
func TestDeploymentsRace(t *testing.T) {
	s := start(t, counted+"INSERT INTO s VALUES (1)")
	var racers sync.WaitGroup
	for i := range 4 {
		drawn := s.opened(fmt.Sprintf("CREATE STREAM point AS SELECT n AS c%d FROM s; CREATE VIEW result AS SELECT c%[1]d FROM point", i))
		racers.Go(func() {
			for range 5 {
				request := maps.Clone(drawn)
				request["statements"] = s.ask("POST /plan", drawn).at("statements.*.sql").value
				if a := s.ask("POST /deploy", request); a.status != http.StatusOK && a.at("error.code").String() != "40001" {
					t.Errorf("got %d %s", a.status, a.text)
				}
				relations := s.ask("GET /catalog", nil).at("relations")
				if point, result := relations.at("name=point.columns"), relations.at("name=result.columns"); point.String() != result.String() {
					t.Errorf("the arc has the columns %s at one end, and %s at the other", point, result)
				}
				s.ask("POST /check", drawn)
			}
		})
	}
	racers.Wait()
}
