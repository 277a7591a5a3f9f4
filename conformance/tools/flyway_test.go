package tools

import (
	"path/filepath"
	"testing"

	"aurora-sql/conformance/testbed"
)

func TestFlyway(t *testing.T) {
	java, jars, w := testbed.Find(t, "java"), installed(t, "Flyway", "AURORA_TEST_FLYWAY"), open(t, "testdata/flyway")
	flyway := func(commands ...string) []string {
		return append([]string{"-cp", filepath.Join(jars, "*"), "Run.java", "jdbc:postgresql://" + w.Address + "/aurora"}, commands...)
	}
	contains(t, w.run(java, flyway("migrate", "validate", "info")...), "accounts: SUCCESS\nentries: SUCCESS\nbalances: SUCCESS\n")
	w.Expect("TABLE balances", "Cash|12.50")
	w.Expect("TABLE payment_totals", "Cash|3")

	// A migration that fails leaves nothing behind.
	w.edit("sql/R__balances.sql", "GROUP BY name;", "GROUP BY name; CREATE TABLE half_done (n int); SELECT 1 / 0;")
	output, _ := w.try(java, flyway("migrate")...)
	contains(t, output, "22012", "Changes successfully rolled back")
	w.Expect("SELECT count(*), to_regclass('half_done') FROM flyway_schema_history", "3|NULL")

	w.run(java, flyway("clean")...)
	w.expectRelations()
	w.Expect("SELECT to_regtype('account_kind'), to_regtype('address'), to_regproc('with_tax')", "NULL|NULL|NULL")
}
