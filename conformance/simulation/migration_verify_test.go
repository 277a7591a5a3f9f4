package simulation

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/vfs"
)

// catalogReads cover what a dump leaves out, such as temporary tables, and the catalogs that are kept beside the definitions.
var catalogReads = []string{
	`SELECT relname, relkind, relpersistence, attname, attnum, format_type(atttypid, atttypmod), attnotnull
		FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE attnum > 0 AND relname ~ '^[a-z][0-9]'`,
	"SELECT conname, convalidated, pg_get_constraintdef(oid) FROM pg_constraint",
}

func (m *migration) verify() {
	if m.twinRestarts < m.restarts {
		m.twinRestarts = m.restarts
		m.twin.must("DISCARD TEMP")
	}
	if got, want := m.faulty.definitions(), m.twin.definitions(); got != want {
		m.t.Fatalf("the definitions are\n%s\nbut without faults\n%s", got, want)
	}
	reads := append([]string{"TABLE commits"}, catalogReads...)
	m.survey()
	for _, r := range m.all(tables + streams + derived + materialized + views) {
		reads = append(reads, r.read())
	}
	m.faulty.agree(m.twin, reads)
	m.verifyIndexes()
}

// verifyIndexes looks a value up in each column that begins an index, and again by a test that no index serves.
func (m *migration) verifyIndexes() {
	var reads []string
	indexed := strings.Fields(m.faulty.must("SELECT relname, attname FROM pg_index JOIN pg_class c ON c.oid = indrelid JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]")[0])
	for _, r := range m.all(tables + materialized) {
		for _, column := range r.columns() {
			if !slices.Contains(indexed, r.name+"|"+column) {
				continue
			}
			value := m.random.IntN(labels)
			reads = append(reads, fmt.Sprintf("%s WHERE %s = '%d'", r.read(), column, value), fmt.Sprintf("%s WHERE %s::text || '' = '%d'", r.read(), column, value))
		}
	}
	results := m.faulty.must(strings.Join(reads, ";"))
	for i := 0; i < len(reads); i += 2 {
		if m.tally["lookups"]++; results[i] != results[i+1] {
			m.t.Fatalf("%s gives\n%s\nbut a scan\n%s", reads[i], results[i], results[i+1])
		}
	}
}

var notePattern = regexp.MustCompile(`NOTE[0-9]+\.`)

// verifyNoTraces follows VACUUM FULL. Each note that some file holds must still be in some relation.
func (m *migration) verifyNoTraces() {
	m.verify()
	live := strings.Join(m.faulty.must(strings.Join(lists.Map(m.all(tables+streams+derived+materialized), (*object).read), ";")), "")
	names, err := m.faulty.disk.List(dataDir)
	check(m.t, err)
	for _, name := range names {
		data, err := vfs.ReadFile(m.faulty.disk, filepath.Join(dataDir, name))
		if errors.Is(err, fs.ErrNotExist) { // the server has just deleted it
			continue
		}
		check(m.t, err)
		for _, note := range notePattern.FindAll(data, -1) {
			if m.tally["notes in files"]++; !strings.Contains(live, string(note)) {
				m.t.Fatalf("%s still holds %s", name, note)
			}
		}
	}
}

func (m *machine) definitions() string {
	var script strings.Builder
	_, err := m.conn.CopyTo(m.t.Context(), &script, "DUMP SCHEMA TO STDOUT")
	check(m.t, err)
	return script.String()
}
