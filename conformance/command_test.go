//go:build unix

package conformance

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// process is a running aurora-sql serve.
type process struct {
	*exec.Cmd
	logLine string // the one that says where it listens
	client  *client
}

var loggedAddress = regexp.MustCompile(`msg=listening address=(\S+)`)

func serve(t testing.TB, binary, dataDir string, flags ...string) process {
	t.Helper()
	p := process{Cmd: exec.CommandContext(t.Context(), binary, append([]string{"serve", "--listen=127.0.0.1:0", "--http="}, flags...)...)}
	p.Env = append(os.Environ(), "AURORA_DATA="+dataDir)
	log, err := p.StderrPipe()
	check(t, err)
	check(t, p.Start())
	t.Cleanup(func() { _ = p.Wait() }) // by now its context has killed it

	for lines := bufio.NewScanner(log); !loggedAddress.MatchString(p.logLine) && lines.Scan(); {
		p.logLine = lines.Text()
	}
	address := loggedAddress.FindStringSubmatch(p.logLine)
	if address == nil {
		t.Fatalf("the server logged %q", p.logLine)
	}
	p.client = connect(t, urlOf(address[1]))
	t.Cleanup(p.client.close)
	return p
}

func TestServeCommand(t *testing.T) {
	binary := build(t, "cmd/aurora-sql")

	t.Run("logs the psql line to type", func(t *testing.T) {
		p := serve(t, binary, t.TempDir())
		_, port, _ := strings.Cut(p.client.Conn.RemoteAddr().String(), ":")
		if want := "psql -h 127.0.0.1 -p " + port + " -U aurora aurora"; !strings.Contains(p.logLine, want) {
			t.Errorf("%q lacks %q", p.logLine, want)
		}
	})

	t.Run("loads UTF-8 whatever encoding the role prefers", func(t *testing.T) {
		p := serve(t, binary, t.TempDir())
		p.client.query(t, "CREATE STREAM words (n int, word text); ALTER ROLE aurora SET client_encoding = 'WIN1252'")
		load := exec.CommandContext(bounded(t), binary, "load", "words", "--dsn", urlOf(p.client.Conn.RemoteAddr().String()))
		load.Stdin = strings.NewReader("n,word\n1,café\n")
		check(t, load.Run())
		expect(t, p.client.query(t, "SELECT word FROM history.words"), "word\ncafé\nSELECT 1\n")
	})

	t.Run("runs the init script first", func(t *testing.T) {
		script := filepath.Join(t.TempDir(), "init.sql")
		check(t, os.WriteFile(script, []byte(createTicks+"; INSERT INTO ticks VALUES (1, 7);"), 0o600))
		p := serve(t, binary, t.TempDir(), "--init", script)
		expect(t, p.client.query(t, "SELECT v FROM history.ticks"), "v\n7\nSELECT 1\n")
	})

	t.Run("stops cleanly on SIGTERM with a query running", func(t *testing.T) {
		p := serve(t, binary, t.TempDir())
		follow(t, p.client)
		check(t, p.Process.Signal(syscall.SIGTERM))
		expect(t, p.client.answer(t), "FATAL 57P01\n")
		p.client.close()
		check(t, p.Wait())
	})

	t.Run("completes a CPU profile as it stops", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "cpu.prof")
		p := serve(t, binary, t.TempDir(), "--cpu-profile", path)
		p.client.close()
		check(t, p.Process.Signal(syscall.SIGTERM))
		check(t, p.Wait())
		packed, err := os.ReadFile(path)
		check(t, err)
		unpacked, err := gzip.NewReader(bytes.NewReader(packed))
		check(t, err)
		profile, err := io.ReadAll(unpacked)
		check(t, err)
		if !bytes.Contains(profile, []byte("nanoseconds")) {
			t.Errorf("%q is no CPU profile", profile)
		}
	})

	t.Run("opens a backup of a server that is being written to", func(t *testing.T) {
		p, copyDir := serve(t, binary, t.TempDir()), filepath.Join(t.TempDir(), "copy")
		p.client.query(t, createTicks+"; CREATE TABLE last (n int); INSERT INTO last VALUES (0); CREATE MATERIALIZED VIEW n AS SELECT count(*) FROM ticks")
		backup := exec.CommandContext(bounded(t), binary, "backup", copyDir, "--dsn", urlOf(p.client.Conn.RemoteAddr().String()))
		write := "BEGIN; INSERT INTO ticks SELECT 1, generate_series(1, 100000); UPDATE last SET n = n + 100000; COMMIT; CHECKPOINT"
		p.client.query(t, write)
		done := make(chan error, 1)
		go func() { done <- backup.Run() }()
		for len(done) == 0 {
			p.client.query(t, write)
		}
		check(t, <-done)
		got := serve(t, binary, copyDir).client.query(t, "SELECT n > 0 AND n = count AND n = (SELECT count(*) FROM history.ticks) AS whole FROM last, n")
		expect(t, got, "whole\nt\nSELECT 1\n")
	})

	t.Run("keeps what it acknowledged through SIGKILL", func(t *testing.T) {
		dataDir := t.TempDir()
		p := serve(t, binary, dataDir)
		p.client.query(t, createTicks+"; CREATE STREAM sums AS SELECT window_start, sum(v) FROM ticks WINDOW TUMBLE (SIZE 10)")
		expect(t, p.client.copyIn(t, "COPY ticks FROM STDIN CSV", "1,1\n2,2\n10,4\n"), "COPY 3\n")
		expect(t, p.client.query(t, "BEGIN; INSERT INTO ticks VALUES (11, 100)"), "BEGIN\nINSERT 0 1\n")
		check(t, p.Process.Kill())
		_ = p.Wait() // it reports the signal

		p = serve(t, binary, dataDir)
		expect(t, p.client.query(t, "INSERT INTO ticks VALUES (19, 8), (20, 0)"), "INSERT 0 2\n")
		expect(t, p.client.query(t, "SELECT sum FROM history.sums"), "sum\n3\n12\nSELECT 2\n")
	})
}
