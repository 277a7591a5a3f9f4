package sink_test

import (
	"fmt"
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// ends is a server and a database of PostgreSQL, with a proxy between them.
type ends struct {
	*testbed.Server
	t     *testing.T
	pg    *testbed.Conn
	proxy *testbed.Proxy
	dsn   string // through the proxy
	// direct is the test's own way to the database.
	direct string
}

// newEnds makes a database for a test, in a cluster that others share.
func newEnds(t *testing.T, cluster *testbed.Postgres, server *testbed.Server) *ends {
	name := strings.ToLower(strings.NewReplacer("/", "_", " ", "_").Replace(t.Name()))
	name = name[max(len(name)-60, 0):]
	testbed.Connect(t, testbed.DSN(cluster.Address)).SQL(`CREATE DATABASE "` + name + `"`)
	e := &ends{Server: server, t: t, proxy: testbed.NewProxy(t, cluster.Address), direct: testbed.DSN(cluster.Address) + " dbname=" + name}
	e.pg, e.dsn = testbed.Connect(t, e.direct), testbed.DSN(e.proxy.Address)+" dbname="+name
	return e
}

// sink is the statement that creates a sink of a relation, called after it.
func (e *ends) sink(from, options string) string {
	return fmt.Sprintf("CREATE SINK %s_out FROM %[1]s INTO postgres WITH (dsn = '%s', %s);", from, e.dsn, options)
}

// arrives waits until a query of PostgreSQL gives some rows.
func (e *ends) arrives(sql, want string) {
	e.t.Helper()
	e.Eventually(want, func() string {
		rows, err := e.pg.Try(sql)
		if err != nil {
			return err.Error()
		}
		return rows
	})
}

// agree waits until a query gives in PostgreSQL what it gives in the server.
func (e *ends) agree(sql string) {
	e.t.Helper()
	e.arrives(sql, e.SQL(sql))
}

// stops waits until the only sink has failed, with some words in its error.
func (e *ends) stops(words string) {
	e.t.Helper()
	e.Await("SELECT state, last_error LIKE '%"+words+"%' FROM aurora.connectors", "failed|t")
}
