package conformance

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/storage/commitlog"
)

// backupCommand runs the script command backup.
func (s *testServer) backupCommand(t *testing.T) string { return s.takeBackup(t, func() {}) }

// takeBackup calls a function when the first bytes have come.
func (s *testServer) takeBackup(t *testing.T, meanwhile func()) string {
	conn, err := pgconn.Connect(bounded(t), s.url())
	check(t, err)
	defer conn.Close(bounded(t))
	var sent bytes.Buffer
	meanwhile = sync.OnceFunc(meanwhile)
	receive := writerFunc(func(data []byte) (int, error) {
		meanwhile()
		return sent.Write(data)
	})
	_, err = conn.CopyTo(bounded(t), receive, "BACKUP TO STDOUT")
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return "ERROR " + failure.Code + ": " + failure.Message + "\n"
	}
	check(t, err)
	s.backup = map[string][]byte{}
	for archive := tar.NewReader(&sent); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return ""
		}
		check(t, err)
		s.backup[header.Name], err = io.ReadAll(archive)
		check(t, err)
	}
}

// restoreCommand runs the script command restore.
func (s *testServer) restoreCommand(t *testing.T) { s.restartOn(t, s.backup) }

// restartOn restarts the server on a new disk, whose data directory has some files.
func (s *testServer) restartOn(t *testing.T, files map[string][]byte) {
	s.stop(t)
	s.disk = &vfs.Memory{}
	for name, data := range files {
		check(t, vfs.WriteFile(s.disk, filepath.Join("data", name), data))
	}
	check(t, s.disk.SyncDir("data"))
	s.start(t)
}

func TestABackupFailsOnDamageToAnyFile(t *testing.T) {
	s := startServer(t)
	c := s.connect(t)
	c.query(t, "CREATE STREAM s (v text); CREATE MATERIALIZED VIEW n AS SELECT count(*) FROM s")
	c.query(t, "INSERT INTO s SELECT repeat('x', 1000) FROM generate_series(1, 2000)") // a bulk file, which is still in the cache
	c.query(t, "CHECKPOINT")
	expect(t, s.backupCommand(t), "")
	for _, name := range []string{"1-0.seg", "1-1.bulk", "2-0.seg", "2-query.state", "2-rows.state"} {
		path, sound := filepath.Join("data", name), s.backup[name]
		damaged := [][]byte{sound[:len(sound)-1]}
		for _, offset := range []int{3, len(sound) / 2, len(sound) - 1} {
			damaged = append(damaged, bytes.Clone(sound))
			damaged[len(damaged)-1][offset] ^= 1
		}
		for _, data := range damaged {
			check(t, vfs.WriteFile(s.disk, path, data))
			if answer := s.backupCommand(t); !strings.HasPrefix(answer, `ERROR XX001: file "`+path+`" is damaged`) {
				t.Errorf("with %s damaged, got %q", name, answer)
			}
		}
		check(t, vfs.WriteFile(s.disk, path, sound))
	}
	check(t, s.disk.Remove("data/2-query.state"))
	expect(t, s.backupCommand(t), `ERROR XX001: file "data/2-query.state" is missing`+"\n")
}

// restartWithGarbage restarts the server with nonsense under a key of the log's metadata.
func (s *testServer) restartWithGarbage(t *testing.T, key string) {
	s.stop(t)
	log, err := commitlog.Open(s.disk, "data", s.clock, slog.New(slog.DiscardHandler))
	check(t, err)
	txn := log.Begin()
	txn.Put(key, []byte("{nonsense"))
	_, err = txn.Commit(true)
	check(t, errors.Join(err, log.Close()))
	s.start(t)
}

func TestAConnectorWithAnUnreadableRecordFails(t *testing.T) {
	for _, record := range []string{"progress", "walk/0/0"} {
		s := startServer(t)
		s.connect(t).query(t, `CREATE STREAM s (n int, v float8);
			CREATE SOURCE g INTO s FROM generator WITH (rate = 1) AS SELECT n, random_walk(5, 1, 0, 10)`)
		s.clock.Advance(3 * time.Second)
		s.restartWithGarbage(t, "connector/2/"+record)
		s.clock.Advance(3 * time.Second)
		expect(t, s.connect(t).query(t, "SELECT state, last_error ~ '"+record+"' AS named, (SELECT count(*) FROM history.s) FROM aurora.connectors"),
			"state  | named | count\nfailed | t     | 3\nSELECT 1\n")
	}
}

func TestAQueryWithAnUnreadableDecisionToShedFails(t *testing.T) {
	s := startServer(t)
	s.connect(t).query(t, "CREATE STREAM s (v int); CREATE STREAM d WITH (qos_loss = '100:1, 0:0') AS TABLE s")
	s.restartWithGarbage(t, "shed/2/0/3")
	c := s.connect(t)
	c.style.codesOnly = true
	expect(t, c.query(t, "TABLE history.d"), "ERROR XX001\n")
}

func TestABackupKeepsTheStatesThatItBeganWith(t *testing.T) {
	s := startServer(t)
	c := s.connect(t)
	// The first state is too large for the sockets' buffers, so the backup has to wait for its client.
	c.query(t, `CREATE TABLE large (v text); CREATE STREAM s (v int);
		CREATE MATERIALIZED VIEW n AS SELECT count(*) FROM s; CREATE MATERIALIZED VIEW gone AS SELECT sum(v) FROM s`)
	c.query(t, "INSERT INTO large SELECT lpad(i::text, 1000) FROM generate_series(1, 20000) i; INSERT INTO s VALUES (7)")
	c.query(t, "CHECKPOINT")
	expect(t, s.takeBackup(t, func() {
		c.query(t, "INSERT INTO s VALUES (8); DROP MATERIALIZED VIEW gone")
		expect(t, c.query(t, "CHECKPOINT"), "CHECKPOINT\n")
	}), "")
	s.restoreCommand(t)
	expect(t, s.connect(t).query(t, "SELECT * FROM n, gone"), "count | sum\n1     | 7\nSELECT 1\n")
}
