package api_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const plant = `
	CREATE STREAM readings (sensor text, ts int, temp int) WITH (event_time = 'ts');
	CREATE TABLE rooms (sensor text PRIMARY KEY, room text);
	INSERT INTO rooms VALUES ('a', 'attic');
	CREATE VIEW warm AS SELECT * FROM readings WHERE temp > 10;
	CREATE STREAM hot WITH (qos_latency = '0 ms:1, 2 s:0') AS SELECT sensor, ts, temp * 2 AS doubled FROM warm;
	CREATE STREAM peaks AS SELECT window_start, max(temp) + 1 AS peak FROM readings WINDOW TUMBLE (SIZE 10);
	CREATE MATERIALIZED VIEW totals AS SELECT room, count(*) + 0 AS n FROM hot LOOKUP JOIN rooms USING (sensor) GROUP BY room;
	CREATE SOURCE feed INTO readings FROM generator WITH (rate = 1) AS SELECT 'a', n, 0;
	ALTER SOURCE feed PAUSE;`

func (c *client) node(name string) string {
	return c.must("GET /network", nil).at("nodes.name=" + name + ".id").String()
}

// arcs lists the network as "input>name".
func (c *client) arcs() (list []string) {
	shape := c.must("GET /network", nil)
	for _, node := range shape.at("nodes").value.([]any) {
		for _, input := range (tree{node}).at("inputs").value.([]any) {
			list = append(list, fmt.Sprint(shape.at(fmt.Sprint("nodes.id=", input, ".name")), ">", tree{node}.at("name")))
		}
	}
	return list
}

// port is the place after the first box of some kind.
func (c *client) port(name, kind string) object {
	node := c.node(name)
	return object{"node": node, "box": c.must("GET /network/boxes?node="+node, nil).at("nodes." + node + ".boxes.kind=" + kind + ".id").value}
}

func TestShape(t *testing.T) {
	s := start(t, plant)
	const arcs = "feed>readings readings>warm warm>hot readings>peaks rooms>totals hot>totals"
	expect(t, s.arcs(), "["+arcs+"]")
	version := func() string { return s.must("GET /network/figures", nil).at("version").String() }
	before := version()
	expect(t, s.must("GET /network", nil).at("version"), before)

	s.follow("POST /rows", s.port("hot", "Filter")).expect("columns [sensor ts temp]")
	expect(t, version(), before)
	s.follow("POST /sql", object{"sql": "SELECT ts FROM hot"}).expect("columns [ts]")
	expect(t, s.arcs(), "["+arcs+" hot>cursor 5]")
	withCursor := version()
	s.run("DROP STREAM peaks")
	expect(t, before == withCursor || withCursor == version(), "false")
}

func TestFiguresShowAFailingRow(t *testing.T) {
	s := start(t, "CREATE TABLE t (b int); CREATE MATERIALIZED VIEW v AS SELECT 1 / b AS q FROM t")
	s.run("INSERT INTO t VALUES (0); ALTER MATERIALIZED VIEW v SET (on_error = 'skip')")
	s.run("TABLE v")
	figure := func(name string) tree {
		return s.must("GET /network/figures", nil).at("nodes." + s.node("v") + "." + name)
	}
	expect(t, figure("failing_rows"), "1")
	expect(t, figure("error"), "<nil>")
	s.run("ALTER MATERIALIZED VIEW v SET (on_error = 'fail')")
	expect(t, figure("error"), "division by zero")
}

func TestFigures(t *testing.T) {
	s := start(t, plant)
	readings, hot, peaks := s.node("readings"), s.node("hot"), s.node("peaks")
	s.must("GET /network/figures", nil)
	s.must("GET /network/boxes?node="+hot, nil)
	s.clock.Advance(2 * time.Second)
	s.run("INSERT INTO readings VALUES ('a', 21, 5), ('a', 22, 20), ('a', 3, 30), ('a', 23, 5)")
	s.run("SELECT FROM totals; SELECT FROM history.peaks")

	figures := s.must("GET /network/figures", nil).at("nodes")
	for path, want := range map[string]string{
		readings + ".rows": "4", readings + ".rate": "2", readings + ".watermark": "23", s.node("feed") + ".state": "paused",
		hot + ".state": "running", hot + ".rate_in": "2", hot + ".rate": "1", hot + ".utility": "1", peaks + ".utility": "<nil>",
		peaks + ".late_rows": "1", peaks + ".waiting_for": "readings to reach 30",
	} {
		expect(t, path+" "+figures.at(path).String(), path+" "+want)
	}
	expect(t, len(s.must("GET /network/figures?node="+hot, nil).at("nodes").value.(object)), "1")

	boxes := s.must("GET /network/boxes?node="+hot+"&node="+readings+"&node=x", nil).at("nodes")
	expect(t, len(boxes.value.(object)), "1")
	expect(t, boxes.at(hot+".boxes.*.kind"), "[Scan Filter Map Output]")
	expect(t, boxes.at(hot+".boxes.*.rate"), "[2 1 1 1]")
	expect(t, boxes.at(hot+".boxes.0.node"), readings)
	expect(t, s.must("GET /rejects?query=peaks&reason=late", nil).at("rejects.*.data"), "[a,3,30]")
	expect(t, s.must("GET /rejects?limit=0", nil), "map[rejects:[] total:1]")
	expect(t, s.must("GET /rejects?query=hot", nil).at("total"), "0")
}

func TestRowsOfArcs(t *testing.T) {
	s := start(t, plant)
	for ts := 1; ts <= 40; ts++ {
		s.run(fmt.Sprintf("INSERT INTO readings VALUES ('a', %d, %d)", ts, ts%2*10+ts/10+5))
	}
	recent := func(place object, n int) *feed {
		place["recent"] = n
		return s.follow("POST /rows", place)
	}
	falsePort := s.port("hot", "Filter")
	falsePort["port"] = 1
	cases := []struct {
		*feed
		columns, past, live string
	}{
		{recent(object{"relation": "readings"}, 2), "[sensor ts temp]", "[[a 39 18] [a 40 9]]", "[[a 50 99] [a 2 1]]"},
		{recent(object{"node": s.node("feed")}, 1), "[sensor ts temp]", "[[a 40 9]]", "[[a 50 99] [a 2 1]]"},
		{recent(object{"relation": "warm"}, 1), "[sensor ts temp]", "[[a 39 18]]", "[[a 50 99]]"},
		{recent(s.port("hot", "Filter"), 2), "[sensor ts temp]", "[[a 37 18] [a 39 18]]", "[[a 50 99]]"},
		{recent(falsePort, 1), "[sensor ts temp]", "[[a 40 9]]", "[[a 2 1]]"},
		{recent(s.port("hot", "Output"), 1), "[sensor ts doubled]", "[[a 39 36]]", "[[a 50 198]]"},
		{recent(s.port("peaks", "Tumble"), 2), "[window_start window_end max]", "[[20 30 17] [30 40 18]]", "[[40 50 9]]"},
	}
	for _, c := range cases {
		c.expect("columns "+c.columns, "rows "+c.past)
	}
	counts := recent(s.port("totals", "Aggregate"), 10)
	counts.expect("columns [room count _diff _position]")
	expect(t, counts.line().at("rows.*.1"), "[20]")

	s.run("INSERT INTO readings VALUES ('a', 50, 99), ('a', 2, 1)")
	for _, c := range cases {
		c.expect("rows " + c.live)
	}
	expect(t, counts.line().at("rows.0.2"), "-1")
	s.run("SELECT FROM history.peaks")
	expect(t, s.must("GET /rejects", nil).at("rejects.*.query"), "[peaks]")

	s.run("CREATE OR REPLACE STREAM hot AS SELECT sensor, ts, temp * 3 AS doubled FROM warm")
	cases[3].expect("error 55000")
	s.refused("404 42704", "POST /rows", object{"node": s.node("hot"), "box": 99})
	s.refused("404 42704", "POST /rows", object{"node": s.node("hot"), "box": 0, "port": 1})
	s.refused("404 42704", "POST /rows", object{"node": s.node("readings"), "box": 0})
	s.refused("404 42704", "POST /rows", object{"node": "r999"})
	s.refused("404 42P01", "POST /rows", object{"relation": "nothing"})
	s.refused("400 22023", "POST /rows", object{})
}

// Whatever the box, a probe of it must open, and give the rows that the box has counted.
func TestEveryArcHasRows(t *testing.T) {
	s := start(t, plant+`
		CREATE STREAM pairs AS SELECT a.ts, b.temp FROM readings a JOIN readings b ON a.sensor = b.sensor WITHIN 2;
		CREATE STREAM known AS SELECT ts, (SELECT room FROM rooms WHERE sensor = r.sensor) FROM readings r;
		CREATE STREAM sides AS SELECT ts, 1 AS side FROM readings WHERE temp > 20 UNION ALL SELECT ts, 2 FROM readings WHERE NOT temp > 20;
		CREATE STREAM smooth AS SELECT ts, avg(temp) OVER (ORDER BY ts ROWS 2 PRECEDING) FROM readings;
		CREATE MATERIALIZED VIEW top AS SELECT temp FROM readings ORDER BY temp DESC LIMIT 3;
		INSERT INTO readings SELECT 'a', n, n FROM generate_series(1, 40) n; COMMIT;
		SELECT FROM totals, top, history.pairs, history.known, history.sides, history.smooth, history.peaks LIMIT 1`)
	for _, name := range []string{"peaks", "totals", "pairs", "known", "sides", "smooth", "top"} {
		node := s.node(name)
		for id, value := range s.must("GET /network/boxes?node="+node, nil).at("nodes." + node + ".boxes").value.([]any) {
			box := tree{value}
			f := s.follow("POST /rows", object{"node": node, "box": id, "recent": 1000})
			expect(t, strings.HasPrefix(f.next(), "columns"), "true")
			if box.at("retracts").value == nil && box.at("kind").String() != "Filter" {
				expect(t, fmt.Sprint(name, id, len(f.line().at("rows").value.([]any))), fmt.Sprint(name, id, box.at("rows_out").value))
			}
			f.body.Close()
		}
	}
}

func TestGrantsHold(t *testing.T) {
	s := start(t, plant+ann+"GRANT SELECT ON hot, warm TO ann; INSERT INTO readings VALUES ('a', 20, 20), ('a', 1, 1); COMMIT; SELECT FROM history.peaks")
	a := s.as("ann", "")
	expect(t, a.arcs(), "[warm>hot]")
	expect(t, len(a.must("GET /network/figures", nil).at("nodes").value.(object)), "1")
	expect(t, a.must("GET /network/boxes?node="+s.node("peaks"), nil), "map[nodes:map[]]")
	expect(t, a.must("GET /catalog", nil).at("relations.*.name"), "[hot warm]")
	expect(t, a.must("GET /rejects", nil).at("total"), "0")
	a.refused("403 42501", "POST /rows", object{"relation": "readings"})
	a.refused("404 42704", "POST /rows", s.port("peaks", "Scan"))
	a.follow("POST /rows", a.port("hot", "Map")).expect("columns [sensor ts doubled]", "rows [[a 20 40]]")
	a.follow("POST /rows", a.port("hot", "Scan")).expect("error 42501") // it has the rows that the view withholds

	s.run("GRANT SELECT ON readings TO ann")
	expect(t, a.must("GET /rejects", nil).at("total"), "1")
	scan := a.follow("POST /rows", a.port("hot", "Scan"))
	scan.expect("columns [sensor ts temp]", "rows [[a 20 20] [a 1 1]]")
	s.run("REVOKE SELECT ON readings FROM ann; INSERT INTO readings VALUES ('a', 30, 30)")
	scan.expect("error 42501")

	s.run("GRANT SELECT ON readings TO ann")
	scan = a.follow("POST /rows", object{"node": a.node("hot"), "box": 0, "recent": 0})
	scan.expect("columns [sensor ts temp]")
	s.run("REVOKE SELECT ON hot FROM ann")
	scan.expect("error 42501")

	s.run("REVOKE SELECT ON aurora.queries, aurora.rejects FROM PUBLIC")
	a.refused("403 42501", "GET /network", nil)
	a.refused("403 42501", "GET /rejects", nil)
}

func TestCatalog(t *testing.T) {
	s := start(t, plant+ann+`CREATE TYPE point2 AS (x int, y float8); CREATE STREAM points OF point2;
		CREATE FUNCTION twice(n int) RETURNS int LANGUAGE sql AS 'SELECT 2 * n';
		CREATE SUPERBOX left_half (input STREAM point2) AS SELECT * FROM input WHERE x < 0;
		CREATE STREAM lefts AS SELECT * FROM left_half(points); ALTER SOURCE feed SET (seed = 9007199254740993)`)
	listed := s.must("GET /catalog", nil)
	for path, want := range map[string]string{
		"relations.name=readings.columns.1": "map[is_time:true name:ts type:integer]", "relations.name=points.row_type": "point2",
		"row_types.0.used_by": "[left_half points]", "functions.*.signature": "[twice(integer)]", "superboxes.*.name": "[left_half]",
		"connectors.0.generator.seed": "9007199254740993", "connectors.0.paused": "true", "roles": "[aurora ann]",
	} {
		expect(t, listed.at(path), want)
	}
	expect(t, s.must("GET /network", nil).at("nodes.name=lefts.superboxes"), "[left_half]")
	words := s.must("GET /language", nil)
	for list, word := range map[string]string{"keywords": "tumble", "types": "timestamptz", "functions": "celsius", "aggregates": "avg"} {
		expect(t, strings.Contains(words.at(list).String(), " "+word+" "), "true")
	}
}
