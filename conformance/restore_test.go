package conformance

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"aurora-sql/internal/base/vfs"
)

// firstRow gives the fields of the first row of a query, which need not end, or the SQLSTATE of its error.
func (s *testServer) firstRow(t *testing.T, sql string) []string {
	c := s.connect(t)
	c.style.codesOnly = true
	if code, failed := strings.CutPrefix(c.query(t, "DECLARE c CURSOR WITH HOLD FOR "+sql), "ERROR"); failed {
		return strings.Fields(code)
	}
	return strings.Split(strings.ReplaceAll(strings.Split(c.query(t, "FETCH 1 FROM c"), "\n")[1], " ", ""), "|")
}

// copyDirectory keeps the files of the stopped server as its backup, as cp would.
func (s *testServer) copyDirectory(t *testing.T) {
	s.stop(t)
	names, err := s.disk.List("data")
	check(t, err)
	s.backup = map[string][]byte{}
	for _, name := range names {
		s.backup[name], err = vfs.ReadFile(s.disk, filepath.Join("data", name))
		check(t, err)
	}
	s.start(t)
}

var waysToCopy = map[string]func(*testServer, *testing.T){
	"backup": func(s *testServer, t *testing.T) { expect(t, s.backupCommand(t), "") },
	"copy":   (*testServer).copyDirectory,
}

func TestAPositionResumesOnlyWhereItsCommitIs(t *testing.T) {
	for name, copyOf := range waysToCopy {
		t.Run(name, func(t *testing.T) {
			s := startServer(t)
			write := func(v int) int64 {
				s.connect(t).query(t, fmt.Sprintf("INSERT INTO t VALUES (%d)", v))
				position, err := strconv.ParseInt(s.firstRow(t, "SELECT count(*) FROM t EMIT CHANGES")[2], 10, 64)
				check(t, err)
				return position
			}
			resume := func(had int64) string {
				return s.firstRow(t, fmt.Sprint("SELECT v FROM t EMIT CHANGES SINCE POSITION ", had+1))[0]
			}
			s.connect(t).query(t, "CREATE TABLE t (v int)")
			shared := write(1)
			copyOf(s, t)
			elsewhere := []int64{write(2)}
			for range 2 {
				s.restoreCommand(t)
				own := write(10)
				write(11)
				write(12)
				s.restart(t, true)
				expect(t, strings.Count(s.log.command(&datadriven.TestData{Input: "is a backup or a copy"}), "\n"), 1)
				expect(t, resume(shared), "10")
				expect(t, resume(own), "11")
				for _, position := range elsewhere {
					expect(t, resume(position), "72000")
				}
				expect(t, s.metric(t, "aurora_commits_total"), "200 OK\naurora_commits_total 5\n")
				elsewhere = append(elsewhere, own)
			}
		})
	}
}

func TestACopyDrawsItsOwnRandomValues(t *testing.T) {
	for name, copyOf := range waysToCopy {
		t.Run(name, func(t *testing.T) {
			s := startServer(t)
			s.connect(t).query(t, `CREATE STREAM s (n int, id uuid, r float8);
				CREATE STREAM d AS SELECT n, gen_random_uuid() AS id, random() AS r FROM s;
				CREATE SOURCE g INTO s FROM generator WITH (rate = 1) AS SELECT n, gen_random_uuid(), random()`)
			row := func(n int) []string {
				return s.firstRow(t, fmt.Sprint("SELECT s.id, s.r, d.id, d.r FROM history.s JOIN history.d USING (n) WHERE n = ", n))
			}
			s.clock.Advance(time.Second)
			shared, seen := fmt.Sprint(row(1)), map[string]bool{}
			copyOf(s, t)
			for range 3 {
				s.clock.Advance(time.Second)
				own := row(2)
				for _, value := range own {
					expect(t, seen[value], false)
					seen[value] = true
				}
				s.restart(t, true)
				expect(t, fmt.Sprint(row(1), row(2)), shared+" "+fmt.Sprint(own))
				s.restoreCommand(t)
			}
		})
	}
}
