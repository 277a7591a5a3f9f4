package ddl_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/conformance/testbed"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/types"
)

// fake is the other end of the kinds "fake" and "copies". What it does depends on the host in a connector's url.
type fake struct {
	*testbed.Server
	hung chan struct{} // has a value whenever a probe has begun to wait

	mu     sync.Mutex
	probes int
	spec   *driver.Spec // of the latest run
}

// startFake runs a server that has the two kinds, a stream s, a table t and a materialized view m.
func startFake(t *testing.T) *fake {
	f := &fake{hung: make(chan struct{}, 1)}
	end := driver.End{
		Options: []driver.Option{
			{Name: "url", Type: driver.Text, Required: true, Redact: driver.RedactURL, Doc: "Where it is."},
			{Name: "password", Type: driver.Password},
			{Name: "table", Type: driver.Text, Fixed: true, Default: "main"},
			{Name: "batch", Type: driver.Integer, Default: "10", Min: 1, Max: 100},
			{Name: "wait", Type: driver.Duration},
			{Name: "verify", Type: driver.Boolean},
			{Name: "envelope", Type: driver.Choice, Default: driver.NoEnvelope, Choices: []string{driver.NoEnvelope, driver.Upsert}},
			driver.KeyOption,
		},
		Validate: func(spec *driver.Spec) error {
			if !strings.Contains(spec.Options.Text("url"), "://") {
				return driver.InvalidOption("url", "must be a URL")
			}
			if slices.ContainsFunc(spec.Columns, func(c format.Column) bool { return c.Type.Kind == types.Bytea }) {
				return sqlerr.Unsupported("a column of type bytea")
			}
			return nil
		},
		Probe:   f.probe,
		IsLocal: func(o driver.Options) bool { return strings.HasPrefix(o.Text("url"), "file:") },
	}
	source := func(ctx context.Context, in driver.Intake) error { return f.run(ctx, in) }
	sink := func(ctx context.Context, out driver.Outflow) error { return f.run(ctx, out) }
	all := kinds.All
	t.Cleanup(func() { kinds.All = all })
	kinds.All = []*driver.Kind{
		{Name: "fake", Source: &driver.Source{End: end, Run: source}, Sink: &driver.Sink{End: end, Run: sink}},
		{Name: "copies", Source: &driver.Source{End: end, Mirrors: true, Run: source}},
	}
	f.Server = testbed.Start(t)
	f.SQL(`CREATE STREAM s (k text, v int); CREATE TABLE t (k text PRIMARY KEY, v int);
		CREATE MATERIALIZED VIEW m AS SELECT k, sum(v) FROM t GROUP BY k`)
	return f
}

func (f *fake) probe(ctx context.Context, spec *driver.Spec) (findings driver.Findings, err error) {
	f.mu.Lock()
	f.probes++
	f.mu.Unlock()
	switch spec.Options.Text("url") {
	case "x://down":
		err = errors.New("connection refused")
	case "x://hang":
		f.hung <- struct{}{}
		<-ctx.Done()
	case "x://panic":
		panic("a bug in a library")
	case "x://notice":
		findings.Notices = append(findings.Notices, sqlerr.New(sqlerr.SuccessfulCompletion, "it is an old version"))
	case "x://echo":
		err = echo(spec)
	}
	if spec.Relation == nil {
		name := spec.Options.Text("table")
		findings.Tables = append(findings.Tables, &catalog.Relation{
			Name: name, Kind: catalog.Table, Time: catalog.ByCommitTime, Key: []int{0},
			Columns: []catalog.Column{{Name: "id", Type: types.Int4.Type(), NotNull: true}}, Mirror: &catalog.Mirror{Schema: "public", Table: name},
		})
	}
	return findings, err
}

// echo is the error of a system that quotes what it was sent.
func echo(spec *driver.Spec) error {
	return sqlerr.New(sqlerr.InvalidPassword, "%s is not the password", spec.Options.Text("password")).
		WithDetail("It was given for %s.", spec.Options.Text("table"))
}

func (f *fake) run(ctx context.Context, rt driver.Runtime) error {
	f.mu.Lock()
	f.spec = rt.Spec()
	f.mu.Unlock()
	switch rt.Spec().Options.Text("url") {
	case "x://echo-later":
		return echo(rt.Spec())
	case "x://echo-outage":
		rt.Outage(echo(rt.Spec()))
	default:
		rt.CountBytes(7)
		rt.Ready()
	}
	<-ctx.Done()
	return ctx.Err()
}

// lastRun gives what a driver was last told.
func (f *fake) lastRun() *driver.Spec {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.spec
}

// expectProbes runs statements, and checks how many probes they make.
func (f *fake) expectProbes(t *testing.T, want int, statements func()) {
	t.Helper()
	count := func() int {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.probes
	}
	before := count()
	if statements(); count()-before != want {
		t.Fatalf("made %d probes, want %d", count()-before, want)
	}
}

// user creates a role that may create things and use s, t and m, and opens a session of it.
func (f *fake) user(name string, roles ...string) *testbed.Conn {
	f.SQL("CREATE USER " + name + "; GRANT CREATE ON SCHEMA public TO " + name + "; GRANT ALL ON s, t, m TO " + name)
	for _, role := range roles {
		f.SQL("GRANT " + role + " TO " + name)
	}
	return f.Connect(name)
}

// refuseAt checks the refusal of a statement in which ^ marks where the error has to point.
func refuseAt(t *testing.T, conn *testbed.Conn, marked, code, text string) {
	t.Helper()
	if got, want := conn.Refuse(strings.Replace(marked, "^", "", 1), code, text).Position, strings.Index(marked, "^")+1; int(got) != want {
		t.Errorf("%s: the error is at %d, want %d", marked, got, want)
	}
}
