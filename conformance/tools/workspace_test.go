package tools

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// A workspace is a server, and a copy of a project in which programs may write.
type workspace struct {
	*testbed.Server
	t   *testing.T
	dir string
}

func open(t *testing.T, project string) *workspace {
	t.Helper()
	t.Parallel()
	w := &workspace{Server: testbed.StartProcess(t), t: t, dir: t.TempDir()}
	testbed.Check(t, os.CopyFS(w.dir, os.DirFS(project)))
	return w
}

// try runs a program in the project, with libpq's variables set for the server, and gives all that it prints.
func (w *workspace) try(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(w.t.Context(), 5*testbed.Patience)
	defer cancel()
	host, port, _ := net.SplitHostPort(w.Address)
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = w.dir
	// The caller's own settings could send a program to another database.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "PG") || strings.HasPrefix(variable, "DBT_")
	})
	command.Env = append(command.Env, "PGHOST="+host, "PGPORT="+port, "PGUSER=aurora", "PGDATABASE=aurora")
	output, err := command.CombinedOutput()
	return string(output), err
}

// run is try for a program that has to succeed.
func (w *workspace) run(program string, args ...string) string {
	w.t.Helper()
	output, err := w.try(program, args...)
	if err != nil {
		w.t.Fatalf("%s %s: %v\n%s", filepath.Base(program), strings.Join(args, " "), err, output)
	}
	return output
}

func (w *workspace) read(file string) string {
	w.t.Helper()
	text, err := os.ReadFile(filepath.Join(w.dir, file))
	testbed.Check(w.t, err)
	return string(text)
}

// edit replaces some text in a file of the project.
func (w *workspace) edit(file, before, after string) {
	w.t.Helper()
	text := w.read(file)
	contains(w.t, text, before)
	testbed.Check(w.t, os.WriteFile(filepath.Join(w.dir, file), []byte(strings.Replace(text, before, after, 1)), 0o600))
}

// expectRelations checks the qualified names of the user's relations, less their indexes.
func (w *workspace) expectRelations(want ...string) {
	w.t.Helper()
	w.Expect(`SELECT nspname || '.' || relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind <> 'i' AND nspname NOT IN ('pg_catalog', 'information_schema', 'aurora', 'history') ORDER BY nspname, relname`,
		strings.Join(want, "\n"))
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

// installed gives the directory that a variable names.
func installed(t *testing.T, what, variable string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if dir == "" {
		testbed.Lacking(t, what+" ("+variable+")")
	}
	return dir
}

// fromPyPI gives the path of a program in the virtual environment that has testdata/requirements.txt.
func fromPyPI(t *testing.T, program string) string {
	t.Helper()
	return testbed.Find(t, filepath.Join(installed(t, program, "AURORA_TEST_VENV"), "bin", program))
}
