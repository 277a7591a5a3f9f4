package drawing_test

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/editor/drawing"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
)

// TestScripts runs testdata. A command may have user=ROLE.
//
//	sql                        Runs DDL.
//	open                       Draws SQL. The drawing must be free of errors, and its own SQL must open as the same boxes.
//	edit [upstream]            Draws the relations that the input names. To deploy that must change nothing.
//	check                      Types a drawing.
//	plan                       Shows a drawing's statements.
//	deploy [reopens=otherwise] Also runs them. A second plan must be empty, and the statements must open as the same boxes.
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		db := openDatabase(t)
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			user := "aurora"
			d.MaybeScanArgs(t, "user", &user)
			out, err := run(t, as(t, db, user), d)
			if problem, ok := errors.AsType[*drawing.Problem](err); ok {
				return formatProblem(*problem)
			} else if err != nil {
				return fmt.Sprintf("ERROR %s: %v\n", sqlerr.From(err).Code, err)
			}
			return out
		})
	})
}

func run(t *testing.T, env drawing.Env, d *datadriven.TestData) (string, error) {
	switch d.Cmd {
	case "sql":
		return "", define(t, env, d.Input)
	case "open":
		opened, err := drawing.Open(env, d.Input)
		if err != nil {
			return "", err
		}
		expectSameBoxes(t, env, opened, sqlOf(t, env, opened))
		return listed(opened), nil
	case "edit":
		opened, err := drawing.OpenRelations(env, strings.Fields(d.Input), d.HasArg("upstream"))
		if err != nil {
			return "", err
		}
		expectDeployed(t, env, opened)
		return listed(opened), nil
	case "check":
		drawn := parseDrawing(t, d.Input)
		return formatReport(drawn, drawing.Check(env, drawn)), nil
	}
	drawn := parseDrawing(t, d.Input)
	statements, err := drawing.Plan(env, drawn)
	if err != nil || d.Cmd == "plan" {
		return scriptOf(statements), err
	}
	if !d.HasArg("reopens") {
		expectSameBoxes(t, env, drawn, scriptOf(statements))
	}
	check(t, define(t, env, scriptOf(statements)))
	expectDeployed(t, env, drawn)
	return scriptOf(statements), nil
}

func sqlOf(t *testing.T, env drawing.Env, d *drawing.Drawing) string {
	for _, p := range drawing.Check(env, d).Errors {
		t.Fatalf("%s%s", listed(d), formatProblem(p))
	}
	statements, err := drawing.Plan(env, d)
	check(t, err)
	sql := scriptOf(statements)
	for _, box := range d.Sheets[0].Boxes {
		if box.Modifier.As == drawing.AsQuery {
			query, err := drawing.Select(env, d, drawing.Port{Box: box.ID})
			check(t, err)
			sql += query + ";\n"
		}
	}
	return sql
}

func expectSameBoxes(t *testing.T, env drawing.Env, d *drawing.Drawing, sql string) {
	t.Helper()
	again, err := drawing.Open(env, sql)
	if err != nil {
		t.Fatalf("%s\n%v", sql, err)
	}
	if sorted(again) != sorted(d) {
		t.Errorf("these boxes:\n%s\nare written as:\n%s\nwhich opens as:\n%s", listed(d), sql, listed(again))
	}
}

func expectDeployed(t *testing.T, env drawing.Env, d *drawing.Drawing) {
	t.Helper()
	if statements, err := drawing.Plan(env, d); err != nil || len(statements) > 0 {
		t.Errorf("what is running would be deployed again: %v\n%s", err, scriptOf(statements))
	}
}

func scriptOf(statements []drawing.Statement) (sql string) {
	for _, statement := range statements {
		sql += statement.SQL + ";\n"
	}
	return sql
}

func openDatabase(t testing.TB) *database.Database {
	now := clock.NewManual(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC))
	db, err := database.Open(&vfs.Memory{}, "data", memory.NewBudget(1<<30), now, slog.New(slog.DiscardHandler), tuning.Options{})
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func as(t testing.TB, db *database.Database, user string) drawing.Env {
	role, err := db.Policy().Lookup(user)
	check(t, err)
	zone, err := datetime.LoadZone("UTC")
	check(t, err)
	return drawing.Env{Database: db, Caller: staging.Caller{Identity: access.As(role.ID), Zone: zone, Notify: func(*sqlerr.Error) {}}}
}

func define(t testing.TB, env drawing.Env, sql string) error {
	statements, err := sqlfront.Parse(sql)
	check(t, err)
	for _, statement := range statements {
		if err := env.Database.Apply(t.Context(), env.Caller, database.Batch{Statements: []sqlfront.Statement{statement}}); err != nil {
			return err
		}
	}
	return nil
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
