package api_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"aurora-sql/internal/server"
)

// BenchmarkLargeNetwork has 5,000 queries of four boxes each, and a draft of 10,000 boxes.
func BenchmarkLargeNetwork(b *testing.B) {
	var script strings.Builder
	script.WriteString(counted)
	for i := range 5000 {
		fmt.Fprintf(&script, "CREATE STREAM q%d AS SELECT n + 1 AS m FROM s WHERE n = %[1]d;", i)
	}
	s := start(b, "", func(c *server.Config) { c.Init.SQL = script.String() })
	sheets := []object{chain("main")}
	for i := range 100 {
		var boxes []object
		for j := range 100 {
			boxes = append(boxes, box(fmt.Sprint("box", j), "filter", object{"predicate": fmt.Sprint("n > ", i*j)}))
		}
		sheets = append(sheets, chain(fmt.Sprint("sheet", i), boxes...))
	}
	draft := "/drafts/" + s.must("POST /drafts", object{"name": "large", "root": "main", "sheets": sheets}).at("id").String()
	version := 0
	for _, c := range []struct {
		name, route string
		body        func() any
	}{
		{"shape", "GET /network", nil},
		{"figures", "GET /network/figures", nil},
		{"boxes", "GET /network/boxes?node=" + s.node("q7"), nil},
		{"draft", "GET " + draft, nil},
		{"save", "POST " + draft + "/save", func() any {
			version++
			sheets[1]["boxes"].([]object)[0]["x"] = version
			return saving(sheets[1], version)
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			asker := s.with("Accept-Encoding", "gzip")
			for b.Loop() {
				var body any
				if c.body != nil {
					body = c.body()
				}
				response := asker.send(c.route, body)
				size, err := io.Copy(io.Discard, response.Body)
				check(b, errors.Join(err, response.Body.Close()))
				expect(b, response.StatusCode, "200")
				b.ReportMetric(float64(size), "wire-B")
			}
		})
	}
}
