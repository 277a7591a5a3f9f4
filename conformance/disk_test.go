package conformance

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"aurora-sql/internal/base/vfs"
)

// diskCommand runs the script command disk.
func (s *testServer) diskCommand(t *testing.T, d *datadriven.TestData) (output string) {
	var action, glob string
	if action = d.CmdArgs[0].Key; len(d.CmdArgs[0].Vals) > 0 {
		glob = d.CmdArgs[0].Vals[0]
	}
	matches := func(path string) bool {
		matched, err := filepath.Match(glob, filepath.Base(path))
		return matched && err == nil
	}
	if action == "full" {
		s.disk.Inject(func(op, path string) error {
			if (op == "write" || op == "create") && matches(path) {
				return syscall.ENOSPC
			}
			return nil
		})
		return ""
	}
	if action == "holding" {
		return s.filesHolding(t, glob)
	}
	names, err := s.disk.List("data")
	check(t, err)
	for _, name := range names {
		switch path := filepath.Join("data", name); {
		case !matches(name):
		case action == "list":
			output += offsetInName.ReplaceAllString(name, "-N.") + "\n"
		case action == "remove":
			check(t, s.disk.Remove(path))
		case action == "damage":
			data, err := vfs.ReadFile(s.disk, path)
			check(t, err)
			data[len(data)*3/4] ^= 1
			check(t, vfs.WriteFile(s.disk, path, data))
		default:
			d.Fatalf(t, "unknown action %q", action)
		}
	}
	return output
}

// filesHolding lists the files in which some text occurs.
func (s *testServer) filesHolding(t *testing.T, text string) (output string) {
	names, err := s.disk.List("data")
	check(t, err)
	for _, name := range names {
		data, err := vfs.ReadFile(s.disk, filepath.Join("data", name))
		if errors.Is(err, fs.ErrNotExist) { // a draft has been published
			continue
		}
		check(t, err)
		if name == "MANIFEST" {
			data = decodeBase64Strings(data)
		}
		if bytes.Contains(data, []byte(text)) {
			output += offsetInName.ReplaceAllString(name, "-N.") + "\n"
		}
	}
	return output
}

var base64String = regexp.MustCompile(`"[A-Za-z0-9+/]{8,}=*"`)

// decodeBase64Strings appends to some JSON what its strings stand for, if they are base64.
func decodeBase64Strings(data []byte) []byte {
	for _, quoted := range base64String.FindAll(data, -1) {
		decoded, _ := base64.StdEncoding.DecodeString(string(quoted[1 : len(quoted)-1]))
		data = append(slices.Clip(data), decodeBase64Strings(decoded)...)
	}
	return data
}

var offsetInName = regexp.MustCompile(`-\d+\.`)

func TestMaxBytesLevelsOffAndLosesNothingUnread(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	c.query(t, `CREATE STREAM s (v int, pad text) WITH (max_bytes = '256 kB');
		CREATE STREAM copied WITH (max_bytes = '128 kB') AS TABLE s;
		CREATE MATERIALIZED VIEW n AS SELECT count(*), sum(v) FROM copied`)
	for i := range 200 {
		expect(t, c.copyIn(t, "COPY s FROM STDIN CSV", strings.Repeat(fmt.Sprintf("%d,%s\n", i, strings.Repeat("x", 1000)), 10)), "COPY 10\n")
		expect(t, c.query(t, "SELECT bytes < 300 * 1024 AS fits FROM aurora.streams WHERE name = 's'"), "fits\nt\nSELECT 1\n")
	}
	expect(t, c.query(t, "CHECKPOINT; SELECT sum(bytes) BETWEEN 300 * 1024 AND 384 * 1024 AS fits FROM aurora.streams"), "CHECKPOINT\nfits\nt\nSELECT 1\n")
	server.restart(t, true)
	expect(t, server.connect(t).query(t, "TABLE n"), "count | sum\n2000  | 199000\nSELECT 1\n")
}

func TestCheckpointsNeedNoAsking(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	c.query(t, "CREATE STREAM s (v int); CREATE MATERIALIZED VIEW n AS SELECT count(*) FROM s")
	published := make(chan struct{}, 1)
	server.disk.Inject(func(op, path string) error {
		if op == "rename" && strings.Contains(path, "query.state") {
			select {
			case published <- struct{}{}:
			default:
			}
		}
		return nil
	})
	c.query(t, "INSERT INTO s SELECT generate_series(1, 600000)")
	select {
	case <-published:
	case <-bounded(t).Done():
		t.Fatal("no checkpoint was made")
	}
	server.restart(t, true)
	expect(t, server.connect(t).query(t, "TABLE n"), "count\n600000\nSELECT 1\n")
}

func TestAFullDiskCanBeEmptiedFromWithin(t *testing.T) {
	for _, remedy := range []string{"DROP STREAM old CASCADE", "ALTER STREAM old SET (retention = '1 second')"} {
		server := startServer(t)
		c := server.connect(t)
		c.query(t, `CREATE STREAM s (v int); CREATE MATERIALIZED VIEW n AS SELECT count(*) FROM s;
			CREATE STREAM old (pad text); CREATE MATERIALIZED VIEW seen AS SELECT count(*) FROM old`)
		c.query(t, "INSERT INTO old SELECT repeat('x', 1000) FROM generate_series(1, 3000)")
		c.query(t, "INSERT INTO s VALUES (0); TABLE seen")
		server.restart(t, true) // which leaves the journal no room
		c = server.connect(t)
		c.query(t, "TABLE n; TABLE seen")
		server.disk.LeaveRoom(0)
		for range 2 {
			expect(t, c.query(t, "INSERT INTO s VALUES (1)")[:11], "ERROR 53100")
		}
		if answer := c.query(t, remedy); strings.Contains(answer, "ERROR") {
			t.Fatal(answer)
		}
		server.clock.Advance(time.Minute)
		c.query(t, "CHECKPOINT")
		expect(t, c.query(t, "INSERT INTO s VALUES (2)"), "INSERT 0 1\n")
		expect(t, c.query(t, "TABLE n"), "count\n2\nSELECT 1\n")
	}
}

func TestAViewKeepsUpWithTheCommitThatFillsTheDisk(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	c.query(t, "CREATE STREAM s (v int); CREATE MATERIALIZED VIEW wide AS SELECT repeat('x', v) AS pad FROM s")
	server.disk.LeaveRoom(1000)
	expect(t, c.query(t, "INSERT INTO s VALUES (50000)"), "INSERT 0 1\n")
	expect(t, c.query(t, "SELECT length(pad) FROM wide"), "length\n50000\nSELECT 1\n")
	expect(t, c.query(t, "INSERT INTO s VALUES (1)")[:11], "ERROR 53100")
}
