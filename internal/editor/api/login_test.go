package api_test

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"
)

const ann = "CREATE ROLE ann LOGIN PASSWORD 'secret';"

func (s *site) annsBrowser(password string) *client {
	s.t.Helper()
	b := s.browser()
	b.must("POST /session", object{"user": "ann", "password": password})
	return b
}

func TestLogIn(t *testing.T) {
	s := start(t, ann+"CREATE ROLE team PASSWORD 'secret'", withPassword)
	b := s.browser()
	for _, route := range []string{"GET /session", "GET /network", "GET /catalog", "GET /kinds", "GET /rejects", "POST /sql", "POST /check"} {
		b.refused("401 28000", route, nil)
	}
	expect(t, b.ask("GET /session", nil).header.Get("WWW-Authenticate"), "")
	expect(t, strings.HasPrefix(s.as("ann", "wrong").ask("GET /session", nil).header.Get("WWW-Authenticate"), "Basic"), "true")
	b.refused("401 28P01", "POST /session", object{"user": "ann", "password": "wrong"})
	b.refused("401 28P01", "POST /session", object{"user": "nobody", "password": "secret"})
	b.refused("401 28000", "POST /session", object{"user": "team", "password": "secret"})

	cookie := b.ask("POST /session", object{"user": "ann", "password": "secret"}).header.Get("Set-Cookie")
	expect(t, strings.HasSuffix(cookie, "HttpOnly; SameSite=Strict"), "true")
	expect(t, b.must("GET /session", nil), "map[passwordless:false role:ann superuser:false]")
	expect(t, b.run("SELECT current_user"), "[[ann]]")
	expect(t, s.as("ann", "secret").run("SELECT current_user"), "[[ann]]")

	b.must("DELETE /session", nil)
	b.refused("401 28000", "GET /session", nil)
	s.browser().with("Cookie", strings.Split(cookie, ";")[0]).refused("401 28000", "GET /session", nil)
}

func TestPasswordless(t *testing.T) {
	s := start(t, ann+"CREATE STREAM s (n int)")
	anybody, chosen := s.browser(), s.annsBrowser("")
	expect(t, anybody.must("GET /session", nil), "map[passwordless:true role:aurora superuser:true]")
	expect(t, chosen.must("GET /session", nil).at("role"), "ann")
	rows := anybody.follow("POST /rows", object{"relation": "s"})
	rows.expect("columns [n]")

	s.run("ALTER ROLE aurora PASSWORD 'root'")
	rows.expect("error 28000")
	anybody.refused("401 28000", "GET /session", nil)
	chosen.refused("401 28000", "GET /session", nil)
}

func TestUnknownAndDroppedRolesDoNotBecomeTheSuperuser(t *testing.T) {
	s := start(t, ann+"CREATE USER bob")
	s.as("anne", "").refused("401 28000", "GET /session", nil)
	s.browser().refused("401 28000", "POST /session", object{"user": "anne"})
	b := s.annsBrowser("")
	s.run("DROP ROLE ann")
	b.refused("401 28000", "GET /session", nil)
}

func TestBrowsersCachedPasswordIsIgnored(t *testing.T) {
	s := start(t, ann+"CREATE USER monitor PASSWORD 'cached'", withPassword)
	cached := "Basic " + base64.StdEncoding.EncodeToString([]byte("monitor:cached"))
	for header, value := range map[string]string{"Referer": "http://localhost/", "Sec-Fetch-Site": "same-origin"} {
		b := s.annsBrowser("secret").with("Authorization", cached).with(header, value)
		expect(t, b.must("GET /session", nil).at("role"), "ann")
		b.must("DELETE /session", nil)
		b.refused("401 28000", "GET /session", nil)
	}
	powerShell := s.browser().with("Authorization", cached)
	expect(t, powerShell.must("GET /session", nil).at("role"), "monitor")
}

func TestSessionsEnd(t *testing.T) {
	for name, end := range map[string]func(*site, *client){
		"dropped":      func(s *site, _ *client) { s.run("DROP ROLE ann;" + ann) },
		"no login":     func(s *site, _ *client) { s.run("BEGIN; ALTER ROLE ann NOLOGIN; COMMIT; ALTER ROLE ann LOGIN") },
		"new password": func(s *site, _ *client) { s.run("ALTER ROLE ann PASSWORD 'other'") },
		"no connect":   func(s *site, _ *client) { s.run("REVOKE CONNECT ON DATABASE aurora FROM PUBLIC") },
		"invalid":      func(s *site, _ *client) { s.run("ALTER ROLE ann VALID UNTIL '2029-01-01'") },
		"logged out":   func(_ *site, b *client) { b.must("DELETE /session", nil) },
		"too old":      func(s *site, _ *client) { s.clock.Advance(7 * 24 * time.Hour) },
		"too many": func(s *site, _ *client) {
			for range 32 {
				s.annsBrowser("secret")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, ann, withPassword)
			b := s.annsBrowser("secret")
			s.run("ALTER ROLE ann CONNECTION LIMIT 5")
			sleeper := b.follow("POST /sql", object{"sql": "SELECT pg_sleep(1e6)"})
			sleeper.expect("columns [pg_sleep]")
			end(s, b)
			sleeper.expect("error 28000")
			b.refused("401 28000", "GET /session", nil)
		})
	}
}

func TestIdleSessionExpires(t *testing.T) {
	s := start(t, ann, withPassword)
	b := s.annsBrowser("secret")
	for range 3 {
		s.clock.Advance(12*time.Hour - time.Second)
		b.must("GET /session", nil)
	}
	s.clock.Advance(12 * time.Hour)
	b.refused("401 28000", "GET /session", nil)
}
