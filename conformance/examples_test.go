package conformance

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// build compiles a command of this module.
func build(t testing.TB, pkg string) (binary string) {
	t.Helper()
	binary = filepath.Join(t.TempDir(), filepath.Base(pkg))
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-pgo=off", "-o", binary, "../"+pkg).CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	return binary
}

func TestExactlyOnceExampleSurvivesKills(t *testing.T) {
	binary, file := build(t, "examples/exactlyonce"), filepath.Join(t.TempDir(), "copy.json")
	server := startServer(t)
	server.connect(t).query(t, "CREATE STREAM sales (shop text, n int); CREATE MATERIALIZED VIEW totals AS SELECT shop, sum(n) FROM sales GROUP BY shop")
	for _, round := range []struct{ sales, want string }{
		{"('a', 1), ('b', 2)", `map[["a",1]:1 ["b",2]:1]`},
		{"('a', 10)", `map[["a",11]:1 ["b",2]:1]`},
		{"('b', -2), ('c', 5)", `map[["a",11]:1 ["b",0]:1 ["c",5]:1]`},
	} {
		server.connect(t).query(t, "INSERT INTO sales VALUES "+round.sales)
		consumer := exec.CommandContext(bounded(t), binary, server.url(), file, "TABLE totals")
		output, err := consumer.StdoutPipe()
		check(t, err)
		check(t, consumer.Start())
		line, err := bufio.NewReader(output).ReadString('\n')
		check(t, err)
		_, rows, _ := strings.Cut(strings.TrimSpace(line), ": ")
		expect(t, rows, round.want)
		check(t, consumer.Process.Kill())
		_ = consumer.Wait() // it reports the signal
		server.restart(t, true)
	}
}

func TestDriverExamples(t *testing.T) {
	const jar = "/usr/share/java/postgresql.jar"
	python := cmp.Or(os.Getenv("AURORA_TEST_PYTHON"), "python3")
	imports := func(modules string) []string { return []string{python, "-c", "import " + modules} }
	for name, example := range map[string]struct{ needs, run []string }{
		"psql":       {[]string{"psql", "-V"}, []string{"psql", "-h", "127.0.0.1", "-U", "aurora", "-XqAt", "-F", " ", "-f", "psql/follow.sql"}},
		"pgx":        {nil, []string{build(t, "examples/pgx")}},
		"sqlx":       {nil, []string{build(t, "examples/sqlx")}},
		"JDBC":       {[]string{"javap", "-cp", jar, "org.postgresql.Driver"}, []string{"java", "-cp", jar, "jdbc/Follow.java"}},
		"psycopg2":   {imports("psycopg2"), []string{python, "python/with_psycopg2.py"}},
		"psycopg 3":  {imports("psycopg"), []string{python, "python/with_psycopg3.py"}},
		"SQLAlchemy": {imports("psycopg2, sqlalchemy, pandas"), []string{python, "python/with_sqlalchemy.py"}},
		"ODBC":       {imports("pyodbc; assert 'PostgreSQL Unicode' in pyodbc.drivers()"), []string{python, "python/with_odbc.py"}},
		"node":       {[]string{"node", "-e", "require('./node/node_modules/pg-cursor')"}, []string{"node", "node/follow.mjs"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := startServer(t)
			var complaints strings.Builder
			run := func(words []string) ([]byte, error) {
				ctx, cancel := context.WithTimeout(t.Context(), 3*patience)
				defer cancel()
				command := exec.CommandContext(ctx, words[0], words[1:]...)
				command.Dir, command.Stderr, command.Env = "../examples", &complaints, append(os.Environ(), fmt.Sprint("PGPORT=", server.Addr().Port))
				return command.Output()
			}
			if example.needs != nil && os.Getenv("AURORA_TEST_ALL_DRIVERS") == "" {
				if _, err := run(example.needs); err != nil {
					t.Skip("the driver is not installed")
				}
			}
			output, err := run(example.run)
			if err != nil {
				t.Fatalf("%v\n%s%s", err, output, &complaints)
			}
			expect(t, string(output), "attic 20.5\nattic 21.5\n")
			expect(t, server.connect(t).query(t, "SELECT name FROM aurora.streams"), "name\nSELECT 0\n")
		})
	}
}
