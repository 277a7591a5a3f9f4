package main

import (
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
)

// tree makes a file system from names and contents in turn.
func tree(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return files
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestServerHasEveryNotice(t *testing.T) {
	t.Chdir("../..")
	notices, err := collect()
	if err != nil {
		t.Fatal(err)
	}
	text := format(notices)
	for _, want := range []string{
		"The Go Authors", "github.com/jackc/pgx/v5 v5.", "Lukas Fittl", "PostgreSQL Global Development Group",
		"Dave Benson", "Yann Collet", "Marijn Haverbeke", "SIL OPEN FONT LICENSE",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the notices lack %q", want)
		}
	}
	if testOnly := "pgregory.net/rapid"; strings.Contains(text, testOnly) {
		t.Errorf("the notices name %s, which only tests import", testOnly)
	}
}

func TestModuleNoticeCoversLinkedPackagesOnly(t *testing.T) {
	m := module{path: "m", version: "v1", packages: []string{"copied/deep", "own"}, files: tree(
		"LICENSE.txt", "license", "NOTICE", "notice", "notice.go", "source", "own/LICENSE", "license",
		"copied/COPYING", "copied", "copied/deep/deep.go", "source", "unlinked/LICENSE", "unlinked")}
	got, err := m.notice()
	if want := (notice{"m v1", []string{"license", "notice", "copied"}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q and error %v, want %q", got, err, want)
	}
}

func TestModuleWithoutLicenseFails(t *testing.T) {
	for _, files := range []fstest.MapFS{
		tree("sub/sub.go", "source", "NOTICE", "notice"),
		tree("sub/sub.go", "source", "LICENSE", "\n"),
		tree("sub/LICENSE", "of a part"),
	} {
		_, err := (&module{path: "m", version: "v1", packages: []string{"sub"}, files: files}).notice()
		expectError(t, err, "m v1 has no license file")
	}
}

func TestUnlistedCFails(t *testing.T) {
	_, err := (&module{path: "m", hasC: true}).cNotices()
	expectError(t, err, "m compiles C")
}

func TestCSourceWithoutLicenseFails(t *testing.T) {
	files := tree("LICENSE", "license", "LICENSE.POSTGRESQL", "license", "parser/src_port_snprintf.c", "/* Formats. */")
	_, err := (&module{path: "github.com/pganalyze/pg_query_go/v5", hasC: true, files: files}).cNotices()
	expectError(t, err, "parser/src_port_snprintf.c has no license")
}

func TestLicenseComment(t *testing.T) {
	source := "/* Sorts. */\n/*\n * Copyright A\n *\n * Permission to use, if:\n *   * one\n */\nint x;"
	if got, want := licenseComment(source), "\nCopyright A\n\nPermission to use, if:\n  * one\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNpmPackageWithoutLicenseFails(t *testing.T) {
	const lock = `{"packages": {"": {"dependencies": {"direct": "^1"}}}}`
	for missing, report := range map[string]string{
		"direct":   "## indirect - 1.0.0 (MIT)\n\nterms\n",
		"indirect": "## indirect - 1.0.0 (MIT)\n\n## direct - 1.0.0 (MIT)\n\nterms\n",
	} {
		_, err := editorNotices(tree("package-lock.json", lock, "dist/assets/licenses.md", report))
		expectError(t, err, "npm package "+missing+" has no license text")
	}
}
