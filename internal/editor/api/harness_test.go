package api_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/server"
)

// Package http lingers for half a second over a connection whose request it has not read to the end.
func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("net/http.(*conn).closeWriteAndWait"))
}

// patience turns a hang into a failure.
const patience = time.Minute

// site is a server with its disk in memory and a manual clock. It is also a client of it, as the first superuser.
type site struct {
	*client
	config server.Config
	server *server.Server
	disk   *vfs.Memory
	clock  *clock.Manual
}

// start runs a script on a new server.
func start(t testing.TB, script string, adjustments ...func(*server.Config)) *site {
	s := &site{disk: &vfs.Memory{}, clock: clock.NewManual(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC))}
	s.config = server.Config{
		DataDir: "data", Listen: "127.0.0.1:0", HTTP: "127.0.0.1:0", Clock: s.clock,
		Logger: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	for _, adjust := range adjustments {
		adjust(&s.config)
	}
	s.client = &client{t: t, site: s, http: &http.Client{Transport: &http.Transport{}, Timeout: patience}, header: http.Header{}}
	s.client = s.as("aurora", s.config.Password)
	s.boot()
	t.Cleanup(s.stop)
	s.run(script)
	return s
}

func withPassword(config *server.Config) { config.Password = "root" }

func (s *site) boot() {
	var err error
	s.config.FS = s.disk
	s.server, err = server.Start(s.t.Context(), s.config)
	check(s.t, err)
}

func (s *site) stop() {
	if s.server != nil {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		check(s.t, s.server.Shutdown(ctx))
		s.server = nil
		s.http.CloseIdleConnections()
	}
}

// crash starts again from what has been synced.
func (s *site) crash() {
	s.disk = s.disk.Crash(nil)
	s.stop()
	s.boot()
}

type client struct {
	t      testing.TB
	site   *site
	http   *http.Client
	header http.Header
}

// with is a client that also sends some headers.
func (c *client) with(pairs ...string) *client {
	other := *c
	other.header = maps.Clone(c.header)
	for i := 0; i < len(pairs); i += 2 {
		other.header.Set(pairs[i], pairs[i+1])
	}
	return &other
}

// as is a client with basic authentication.
func (c *client) as(user, password string) *client {
	other := c.with()
	(&http.Request{Header: other.header}).SetBasicAuth(user, password)
	return other
}

// browser is a client that keeps cookies, and has yet to log in.
func (s *site) browser() *client {
	jar, err := cookiejar.New(nil)
	check(s.t, err)
	return &client{s.t, s, &http.Client{Transport: s.http.Transport, Jar: jar, Timeout: patience}, http.Header{"User-Agent": {"Mozilla/5.0"}}}
}

type object = map[string]any

// send takes a route such as "GET /network". One that begins with two slashes is outside the API. A body of bytes goes as it is.
func (c *client) send(route string, body any) *http.Response {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	if outside, ok := strings.CutPrefix(path, "//"); ok {
		path = outside
	} else {
		path = "api/v1" + path
	}
	data, isRaw := body.([]byte)
	if !isRaw && body != nil {
		var err error
		data, err = json.Marshal(body)
		check(c.t, err)
	}
	request, err := http.NewRequest(method, c.site.server.EditorURL()+path, bytes.NewReader(data))
	check(c.t, err)
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, c.header)
	request.Host = cmp.Or(c.header.Get("Host"), request.Host)
	response, err := c.http.Do(request)
	check(c.t, err)
	return response
}

// answer is a whole response.
type answer struct {
	tree
	status int
	header http.Header
	text   string
}

func (c *client) ask(route string, body any) answer {
	c.t.Helper()
	response := c.send(route, body)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(c.t, err)
	a := answer{status: response.StatusCode, header: response.Header, text: string(text)}
	if response.Header.Get("Content-Type") == "application/json" {
		check(c.t, json.Unmarshal(text, &a.value))
	}
	return a
}

// must asks for something that has to succeed.
func (c *client) must(route string, body any) tree {
	c.t.Helper()
	a := c.ask(route, body)
	if a.status >= http.StatusMultipleChoices {
		c.t.Fatalf("%s: %d %s", route, a.status, a.text)
	}
	return a.tree
}

// refused asks for something that has to fail with a status and a code, such as "403 42501".
func (c *client) refused(want, route string, body any) tree {
	c.t.Helper()
	a := c.ask(route, body)
	if got := fmt.Sprint(a.status, " ", a.at("error.code")); got != want {
		c.t.Fatalf("%s: got %d %s, want %s", route, a.status, a.text, want)
	}
	return a.tree
}

// tree is decoded JSON.
type tree struct{ value any }

// at follows a path such as nodes.0.name. In a list, name=hot is the first such item, and * is all of them.
func (t tree) at(path string) tree {
	if path == "" {
		return t
	}
	step, rest, _ := strings.Cut(path, ".")
	if fields, ok := t.value.(object); ok {
		return tree{fields[step]}.at(rest)
	}
	items, _ := t.value.([]any)
	field, wanted, isSearch := strings.Cut(step, "=")
	all := []any{}
	for i, item := range items {
		if step == strconv.Itoa(i) || isSearch && (tree{item}).at(field).String() == wanted {
			return tree{item}.at(rest)
		}
		all = append(all, tree{item}.at(rest).value)
	}
	if step == "*" {
		return tree{all}
	}
	return tree{}
}

func (t tree) String() string { return fmt.Sprint(t.value) }

// feed is a response in JSON lines.
type feed struct {
	t     testing.TB
	body  io.Closer
	lines *json.Decoder
	pid   string
}

func (c *client) follow(route string, body any) *feed {
	c.t.Helper()
	response := c.send(route, body)
	c.t.Cleanup(func() { response.Body.Close() })
	f := &feed{t: c.t, body: response.Body, lines: json.NewDecoder(response.Body)}
	first := f.line()
	if response.StatusCode != http.StatusOK {
		c.t.Fatalf("%s: %d %s", route, response.StatusCode, first)
	}
	f.pid = first.at("session.pid").String()
	return f
}

func (f *feed) line() (line tree) {
	f.t.Helper()
	check(f.t, f.lines.Decode(&line.value))
	return line
}

// next gives the next line in brief.
func (f *feed) next() string {
	f.t.Helper()
	for field, value := range f.line().value.(object) {
		path := map[string]string{"columns": "*.name", "error": "code", "notice": "code"}[field]
		return field + " " + tree{value}.at(path).String()
	}
	return ""
}

func (f *feed) expect(lines ...string) {
	f.t.Helper()
	for _, want := range lines {
		expect(f.t, f.next(), want)
	}
}

// run runs statements that have to succeed, and gives their rows.
func (c *client) run(sql string) (rows string) {
	c.t.Helper()
	f := c.follow("POST /sql", object{"sql": sql})
	defer f.body.Close()
	for line := f.line(); line.at("done").value == nil; line = f.line() {
		if line.at("error").value != nil {
			c.t.Fatalf("%s: %s", sql, line)
		} else if line.at("rows").value != nil {
			rows += line.at("rows").String()
		}
	}
	return rows
}

// await asks until a query has some rows, for what nothing else announces.
func (c *client) await(sql, rows string) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); c.run(sql) != rows; {
		if time.Now().After(deadline) {
			c.t.Fatalf("%s never gave %s", sql, rows)
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t testing.TB, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Fatalf("got:\n%v\nwant:\n%v", got, want)
	}
}
