package simulation

import (
	"archive/tar"
	"bytes"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aurora-sql/internal/base/vfs"
)

var store = flag.String("store", "", "write a directory of the present format here")

// expiry outlasts the retention of every input.
const expiry = 4 * time.Minute

// A stored format is a data directory and the statements that made it, one to a line, with a pause of
// expiry at the line that says so. It must go on just as a server that runs those statements today.
func TestStoredFormatsGoOn(t *testing.T) {
	if *store != "" {
		storeFormat(t, *store)
	}
	formats, err := filepath.Glob("testdata/format-*")
	if check(t, err); len(formats) == 0 {
		t.Fatal("no format is stored")
	}
	for _, format := range formats {
		t.Run(format, func(t *testing.T) {
			twin := newMachine(t, &vfs.Memory{}, epoch)
			twin.play(t, filepath.Join(format, "made-by.sql"))
			old := newMachine(t, loadDisk(t, filepath.Join(format, dataDir)), twin.clock.Now())
			reads := append(strings.Split(twin.must(`SELECT 'TABLE ' || CASE WHEN s.name IS NULL THEN '' ELSE 'history.' END || name
				FROM aurora.queries LEFT JOIN aurora.streams s USING (name)`)[0], "\n"), schemaReads...)
			w := writer{random: rand.New(rand.NewPCG(2, 2)), time: 100}
			for range 20 {
				old.agree(twin, reads)
				sql, _ := w.next()
				for _, m := range []*machine{old, twin} {
					m.must(sql)
					m.clock.Advance(15 * time.Second)
				}
			}
		})
	}
}

const pause = "-- The history expires."

func (m *machine) play(t *testing.T, path string) {
	script, err := os.ReadFile(path)
	check(t, err)
	for line := range strings.Lines(string(script)) {
		if strings.HasPrefix(line, pause) {
			m.clock.Advance(expiry)
		} else {
			m.must(line)
		}
	}
}

func loadDisk(t *testing.T, dir string) *vfs.Memory {
	disk := &vfs.Memory{}
	entries, err := os.ReadDir(dir)
	check(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		check(t, err)
		check(t, vfs.WriteFile(disk, filepath.Join(dataDir, entry.Name()), data))
	}
	check(t, vfs.WriteFile(disk, filepath.Join(dataDir, "RESERVE"), nil)) // or it would be taken for a backup, in which nothing expires
	return disk
}

func storeFormat(t *testing.T, dir string) {
	lines := strings.Split(strings.TrimSpace(schema), "\n")
	lines = append(lines, "CREATE ROLE reader", "GRANT SELECT ON sums TO reader")
	for i, q := range queries {
		lines = append(lines, strings.Join(strings.Fields(q.create(fmt.Sprint("q", i), 4)), " "))
	}
	w := writer{random: rand.New(rand.NewPCG(1, 1))}
	write := func(count int) {
		for range count {
			sql, _ := w.next()
			lines = append(lines, sql)
		}
	}
	write(10)
	lines = append(lines, pause, "CHECKPOINT")
	write(4)
	lines = append(lines, "CHECKPOINT")
	write(1)
	check(t, os.MkdirAll(filepath.Join(dir, dataDir), 0o755))
	script := filepath.Join(dir, "made-by.sql")
	check(t, os.WriteFile(script, []byte(strings.Join(lines, "\n")+"\n"), 0o644))

	m := newMachine(t, &vfs.Memory{}, epoch)
	m.play(t, script)
	var backup bytes.Buffer
	_, err := m.conn.CopyTo(t.Context(), &backup, "BACKUP TO STDOUT")
	check(t, err)
	archive := tar.NewReader(&backup)
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		data, err := io.ReadAll(archive)
		check(t, err)
		check(t, os.WriteFile(filepath.Join(dir, dataDir, header.Name), data, 0o644))
	}
}
