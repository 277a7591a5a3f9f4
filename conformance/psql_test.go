package conformance

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// psql runs a script, and returns all that it prints.
func psql(t *testing.T, server *testServer, script string) string {
	t.Helper()
	return psqlAt(t, server.url(), script)
}

func psqlAt(t *testing.T, url, script string) string {
	t.Helper()
	if _, err := exec.LookPath("psql"); err != nil {
		t.Skip("psql is not installed")
	}
	command := exec.CommandContext(bounded(t), "psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1", url)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from any terminal
	command.Stdin = strings.NewReader(script)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("psql: %v\n%s", err, output)
	}
	return string(output)
}

func TestPsqlCopiesInAndFetchesWindows(t *testing.T) {
	output := psql(t, startServer(t), createTicks+`;
\copy ticks FROM STDIN CSV HEADER
t,v
1,1
2,2
10,4
20,8
\.
\set FETCH_COUNT 1
SELECT window_start, sum(v) FROM ticks WINDOW TUMBLE (SIZE 10) SINCE BEGINNING LIMIT 2;`)
	expect(t, output, "0|3\n10|4\n")
}
