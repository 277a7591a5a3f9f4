package conformance

import (
	gobuild "go/build"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

// tableRow is a row of a table in a package comment: some names of packages, and then their jobs.
var tableRow = regexp.MustCompile(`(?m)^//\t(\S+(?:, \S+)*)  `)

// The linter enforces the order of the folders. This enforces the order inside those whose package comment states one.
func TestPackagesImportInTheDocumentedOrder(t *testing.T) {
	for file, folder := range map[string]string{
		"exec/engine.go": "exec", "internal/connector/set.go": "internal/connector", "translate/translate.go": "translate/internal",
		"internal/backend/doc.go": "internal/backend", "internal/backend/session/session.go": "internal/backend/session",
	} {
		rows := documentedRows(t, file)
		// childOf gives the name under which the table lists a package, or "" if it is outside the folder.
		childOf := func(dir string) string {
			rest, inside := strings.CutPrefix(dir, folder+"/")
			if name, _, _ := strings.Cut(rest, "/"); inside {
				return name
			}
			return ""
		}
		for dir, imports := range importsUnder(t, folder) {
			from := childOf(dir)
			if rows[from] == 0 {
				t.Errorf("%s does not list %s", file, dir)
			}
			for _, imported := range imports {
				if to := childOf(strings.TrimPrefix(imported, "aurora-sql/")); to != "" && to != from && rows[to] <= rows[from] {
					t.Errorf("%s imports %s, which is not below it in %s", dir, imported, file)
				}
			}
		}
	}
}

// documentedRows gives the row of each package, counting from 1.
func documentedRows(t *testing.T, file string) map[string]int {
	source, err := os.ReadFile("../" + file)
	check(t, err)
	comment, _, _ := strings.Cut(string(source), "\npackage ")
	rows := map[string]int{}
	for i, row := range tableRow.FindAllStringSubmatch(comment, -1) {
		for name := range strings.SplitSeq(row[1], ", ") {
			rows[strings.TrimSuffix(name, "/…")] = i + 1
		}
	}
	return rows
}

// importsUnder lists the imports of the packages beneath a folder, other than those that only support tests.
func importsUnder(t *testing.T, folder string) map[string][]string {
	imports := map[string][]string{}
	check(t, fs.WalkDir(os.DirFS(".."), folder, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || dir == folder {
			return err
		}
		if name := path.Base(dir); name == "testdata" || name == "fixture" || strings.HasSuffix(name, "test") {
			return fs.SkipDir
		}
		if pkg, err := gobuild.ImportDir("../"+dir, 0); err == nil { // a folder may hold only other folders
			imports[dir] = pkg.Imports
		}
		return nil
	}))
	return imports
}
