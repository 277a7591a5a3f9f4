package conformance

import (
	"bufio"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// build compiles a command of this module.
func build(t testing.TB, pkg string) (binary string) {
	t.Helper()
	binary = filepath.Join(t.TempDir(), filepath.Base(pkg))
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "../"+pkg).CombinedOutput(); err != nil {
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
