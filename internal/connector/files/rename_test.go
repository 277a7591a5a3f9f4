package files_test

import (
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
)

// The sink's files are read back by a second source, which knows only the first names.
func TestRenamingAColumnKeepsItsField(t *testing.T) {
	s, p := testbed.Start(t), newDirectory(t)
	p.put("in/a.json", `{"n": 1, "m": 10}`)
	p.put("out/.keep", "")
	s.SQL("CREATE STREAM s (n int, m int); CREATE STREAM back (n int, m int);" +
		"CREATE SOURCE src INTO s FROM files WITH (" + p.options("in") + ");" +
		"CREATE SINK out FROM s INTO files WITH (" + p.options("out") + ", roll = '10 ms', key = 'n');" +
		"CREATE SOURCE again INTO back FROM files WITH (" + p.options("out") + ")")
	const returned = "SELECT string_agg(n || ':' || m, ' ') FROM history.back"
	s.Await(returned, "1:10")
	s.SQL("ALTER STREAM s RENAME n TO k; ALTER STREAM s RENAME m TO amount; ALTER STREAM s RENAME k TO id; ALTER STREAM s ADD COLUMN n int DEFAULT -1;" +
		"ALTER STREAM s RENAME TO s2; ALTER SOURCE src RENAME TO src2; ALTER SINK out RENAME TO out2")
	s.Restart()
	p.put("in/b.json", `{"n": 2, "m": 20, "id": 0}`)
	s.Await(returned, "1:10 2:20")
	s.Expect("SELECT string_agg(concat_ws(':', id, amount, n), ' ') FROM history.s2", "1:10:-1 2:20:-1")
	if sink := s.SQL("SHOW CREATE SINK out2"); !strings.Contains(sink, "field_names = 'amount AS m, id AS n'") || !strings.Contains(sink, "key = 'id'") {
		t.Error(sink)
	}
	s.SQL("CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1); CREATE TABLE copied (k int PRIMARY KEY, v int)")
	p.put("changes/.keep", "")
	s.SQL("CREATE SINK changes FROM t INTO files WITH (" + p.options("changes") + ", roll = '10 ms', envelope = 'debezium');" +
		"CREATE SOURCE copier INTO copied FROM files WITH (" + p.options("changes") + ", envelope = 'debezium')")
	s.SQL("ALTER TABLE t RENAME k TO id; ALTER TABLE copied RENAME v TO w; UPDATE t SET v = 2")
	s.Await("SELECT k || ':' || w FROM copied", "1:2")
	s.Refuse("ALTER SINK out2 SET (field_names = 'id AS amount')", "22023", "two columns")
	s.Refuse("ALTER SINK out2 SET (field_names = 'nope AS n')", "42703", "nope")
	s.Refuse("ALTER SINK out2 SET (field_names = 'id, n')", "22023", "column AS field")
}

func TestADroppedColumnLeavesFieldNames(t *testing.T) {
	s, p := testbed.Start(t), newDirectory(t)
	p.put("in/.keep", "")
	s.SQL("CREATE TYPE mood AS ENUM ('ok'); CREATE STREAM s (n int, m int, e mood); CREATE SOURCE src INTO s FROM files WITH (" + p.options("in") + ")")
	s.SQL("ALTER STREAM s RENAME n TO id; ALTER STREAM s RENAME m TO amount; ALTER STREAM s RENAME e TO feeling")
	s.SQL("ALTER STREAM s DROP amount; DROP TYPE mood CASCADE")
	s.Restart()
	p.put("in/a.json", `{"n": 1}`)
	s.Await("SELECT id FROM history.s", "1")
}
