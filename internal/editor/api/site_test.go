package api_test

import (
	"fmt"
	"strings"
	"testing"

	"aurora-sql/internal/server"
)

func TestHostAndOrigin(t *testing.T) {
	s := start(t, "", func(c *server.Config) { c.HTTPHosts = []string{"aurora.example", "proxy.example:8443"} })
	own := s.server.HTTPAddr().String()
	for _, c := range []struct{ host, origin, site, want string }{
		{own, "", "", "200"},
		{own, "http://" + own, "same-origin", "200"},
		{own, "", "none", "200"},
		{"localhost:1234", "http://localhost:1234", "", "200"},
		{"[::1]:1234", "", "", "200"},
		{"AURORA.example", "https://aurora.example", "same-origin", "200"},
		{own, "https://proxy.example:8443", "same-origin", "200"},
		{"other.example", "http://other.example", "same-origin", "403"},
		{"127.0.0.1.other.example", "", "", "403"},
		{"localhost.other.example", "", "", "403"},
		{own, "http://other.example", "", "403"},
		{own, "http://127.0.0.1:1", "", "403"},
		{own, "https://proxy.example:1", "", "403"},
		{own, "null", "", "403"},
		{own, "", "cross-site", "403"},
		{own, "", "same-site", "403"},
	} {
		asker := s.with("Host", c.host, "Origin", c.origin, "Sec-Fetch-Site", c.site)
		for route, body := range map[string]any{"GET /catalog": nil, "POST /sql": object{"sql": "SELECT 1"}} {
			if got := fmt.Sprint(asker.ask(route, body).status); got != c.want {
				t.Errorf("%s with %+v: got %s", route, c, got)
			}
		}
	}
	expect(t, s.with("Host", "other.example").ask("GET //", nil).status, "403")
	expect(t, s.with("Sec-Fetch-Site", "cross-site").ask("GET //", nil).status, "200") // a link to the editor
	expect(t, s.with("Host", "other.example").ask("GET //healthz", nil).status, "200")
}

func TestPage(t *testing.T) {
	s := start(t, "")
	nonces := map[string]bool{}
	for range 2 {
		page := s.ask("GET //", nil)
		policy := page.header.Get("Content-Security-Policy")
		_, nonce, _ := strings.Cut(strings.TrimSuffix(policy, "'"), "style-src 'self' 'nonce-")
		if nonce == "" || !strings.Contains(page.text, `content="`+nonce+`"`) || strings.Contains(policy, "unsafe") {
			t.Fatalf("the policy %q does not go with the page:\n%s", policy, page.text)
		}
		nonces[nonce] = true
	}
	expect(t, len(nonces), "2")

	script := s.ask("GET //assets/editor.js", nil)
	expect(t, strings.Contains(script.header.Get("Content-Type"), "javascript"), "true")
	expect(t, script.text == s.with("Accept-Encoding", "identity").ask("GET //assets/editor.js", nil).text, "true")
	expect(t, s.with("If-None-Match", script.header.Get("ETag")).ask("GET //assets/editor.js", nil).status, "304")
	expect(t, s.ask("GET //assets/", nil).status, "404")
	expect(t, s.ask("POST //", nil).status, "405")
	for _, route := range []string{"GET //", "GET //assets/editor.js", "GET /session", "GET /nothing"} {
		header := s.ask(route, nil).header
		expect(t, header.Get("X-Content-Type-Options")+" "+header.Get("X-Frame-Options"), "nosniff DENY")
		expect(t, strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none';"), "true")
	}
}

func TestBadRequests(t *testing.T) {
	s := start(t, "")
	s.refused("404 42704", "GET /nothing", nil)
	s.refused("404 42704", "GET //api/v2/session", nil)
	s.refused("405 0A000", "GET /sql", nil)
	s.refused("400 22023", "GET /rejects?colour=red", nil)
	s.refused("400 22023", "GET /rejects?limit=-1", nil)
	s.refused("400 22023", "GET /rejects?reason=boredom", nil)
	s.with("Content-Type", "text/plain").refused("415 08P01", "POST /sql", object{"sql": "SELECT 1"})
	s.refused("413 54000", "POST /session", object{"user": strings.Repeat("x", 65<<10)})
	for body, want := range map[string]string{
		``: "400 22P02", `{"sql": 1}`: "400 22P02", `{"query": ""}`: "400 22P02", `{} {}`: "400 22P02", `{"sql": "`: "400 22P02",
		`{"sql": "SELECT 1\u0000; DROP"}`: "400 22021", "{\"sql\": \"\xff\"}": "400 22021", `{"settings": {"nothing": "1"}}`: "404 42704",
	} {
		s.refused(want, "POST /sql", []byte(body))
	}
	expect(t, s.run(`SELECT '\u0000'`), `[[\u0000]]`)
}
