package tools

import (
	"os"
	"path/filepath"
	"testing"

	"aurora-sql/conformance/testbed"
)

// openWithModules is open for a project that uses the packages of testdata/package.json.
func openWithModules(t *testing.T, project string) *workspace {
	t.Helper()
	modules, err := filepath.Abs("testdata/node_modules")
	testbed.Check(t, err)
	if _, err := os.Stat(modules); err != nil {
		testbed.Lacking(t, "testdata/node_modules")
	}
	w := open(t, project)
	testbed.Check(t, os.Symlink(modules, filepath.Join(w.dir, "node_modules")))
	return w
}

func TestKnex(t *testing.T) {
	const knex = "node_modules/.bin/knex"
	node, w := testbed.Find(t, "node"), openWithModules(t, "testdata/knex")
	w.run(node, knex, "migrate:up")
	w.SQL("INSERT INTO teams (name) VALUES ('Otters'); INSERT INTO players (team_id, name, role, score) VALUES (1, 'Ines', 'keeper', 7)")
	contains(t, w.run(node, knex, "migrate:latest"), "Batch 2 run: 1 migrations")
	contains(t, w.run(node, knex, "migrate:latest"), "Already up to date")
	w.Expect("SELECT full_name, pg_typeof(score), score, status FROM members", "Ines|bigint|7|active")
	w.Refuse("UPDATE members SET role = 'coach'", "23514", "players_role_check")

	w.run(node, knex, "migrate:rollback")
	w.Expect("SELECT name, pg_typeof(score), score FROM players", "Ines|integer|7")
	w.run(node, knex, "migrate:rollback", "--all")
	w.expectRelations("public.knex_migrations", "public.knex_migrations_id_seq", "public.knex_migrations_lock", "public.knex_migrations_lock_index_seq")
}

func TestDrizzle(t *testing.T) {
	node, w := testbed.Find(t, "node"), openWithModules(t, "testdata/drizzle")
	for range 2 {
		w.run(node, "migrate.mjs")
		w.Expect("SELECT id, created_at FROM drizzle.__drizzle_migrations", "1|1893499200000")
	}
	w.Expect("INSERT INTO folders (name) VALUES ('Ideas'); INSERT INTO notes (folder_id) VALUES (1) RETURNING *", "1|1|red")
}
