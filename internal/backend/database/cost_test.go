package database_test

import (
	"fmt"
	"strings"
	"testing"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session/sessiontest"
	"aurora-sql/internal/base/sqlerr"
)

// cycles are statements that leave the catalog as they found it.
var cycles = map[string][]string{
	"table":     {"CREATE TABLE x (id int PRIMARY KEY)", "ALTER TABLE x OWNER TO ann", "DROP TABLE x"},
	"stream":    {"CREATE STREAM x (v int)", "ALTER STREAM x SET (retention = '1 day')", "DROP STREAM x"},
	"view":      {"CREATE VIEW x AS TABLE t0", "ALTER VIEW x OWNER TO ann", "DROP VIEW x"},
	"query":     {"CREATE MATERIALIZED VIEW x AS SELECT count(*) FROM s0", "DROP MATERIALIZED VIEW x"},
	"connector": {"CREATE SINK x FROM s0 INTO STREAM s1", "DROP SINK x"},
	"grant":     {"GRANT INSERT ON t0 TO ann", "REVOKE INSERT ON t0 FROM ann"},
	"schema":    {"CREATE SCHEMA x CREATE TABLE t (v int)", "DROP SCHEMA x CASCADE"},
	"regclass":  {"CREATE TABLE x (v int)", "SELECT 'x'::text::regclass::text", "DROP TABLE x"},
}

// withObjects opens a database that has about so many tables, streams and views, each with a grant.
func withObjects(t testing.TB, count int) *sessiontest.Session {
	var script strings.Builder
	for i := range count / 3 {
		fmt.Fprintf(&script, "CREATE TABLE t%d (v int); CREATE STREAM s%[1]d (v int); CREATE VIEW v%[1]d AS TABLE t%[1]d;", i)
	}
	return sessiontest.New(t, "CREATE ROLE ann", script.String(), "GRANT SELECT ON ALL TABLES IN SCHEMA public TO ann")
}

func BenchmarkDDL(b *testing.B) {
	for _, objects := range []int{100, 10_000} {
		s := withObjects(b, objects)
		for name, statements := range cycles {
			b.Run(fmt.Sprintf("%s/objects=%d", name, objects), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					s.Run(statements...)
				}
			})
		}
	}
}

// longTransaction creates and fills tables, while another session commits DDL of its own after each.
func longTransaction(t testing.TB, tables int) *sessiontest.Session {
	s := sessiontest.New(t, "BEGIN")
	other := s.Connect(access.BootstrapSuperuserName)
	for i := range tables {
		s.Run(fmt.Sprintf("CREATE TABLE t%d (id int PRIMARY KEY); INSERT INTO t%[1]d VALUES (1)", i))
		other.Run(fmt.Sprintf("DROP TABLE IF EXISTS scratch; CREATE TABLE scratch (v%d int)", i))
	}
	return s
}

func BenchmarkLongTransaction(b *testing.B) {
	for _, tables := range []int{100, 1000} {
		b.Run(fmt.Sprint("tables=", tables), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				longTransaction(b, tables).Run("COMMIT")
			}
		})
	}
}

func TestALongTransactionSeesUnrelatedDDL(t *testing.T) {
	s := longTransaction(t, 20)
	s.Expect("SELECT count(v19) FROM scratch", "0")
	s.Run("CREATE VIEW uses AS TABLE scratch", "COMMIT").Expect("SELECT id FROM t19 EXCEPT TABLE uses", "1")
}

func TestALongTransactionConflictsWithRelatedDDL(t *testing.T) {
	for _, related := range []string{"CREATE TABLE t3 (v int)", "DROP TABLE scratch", "DROP SCHEMA public CASCADE"} {
		s := longTransaction(t, 20).Run("CREATE VIEW uses AS TABLE scratch")
		s.Connect(access.BootstrapSuperuserName).Run(related)
		s.ExpectError("SELECT 1", sqlerr.SerializationFailure)
	}
}
