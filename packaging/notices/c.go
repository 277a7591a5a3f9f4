package main

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// cLibrary is C code that a Go module has copied from another project.
type cLibrary struct {
	name string
	file string // in the module: a license, or C source with the license in a comment
}

// cLibraries lists, for each module that compiles C, whose code that is. No convention says where a module
// keeps such licenses, so a new module has to be read and entered here.
var cLibraries = map[string][]cLibrary{
	"github.com/pganalyze/pg_query_go/v5": {
		{"libpg_query", "LICENSE"},
		{"PostgreSQL", "LICENSE.POSTGRESQL"},
		{"PostgreSQL's snprintf", "parser/src_port_snprintf.c"},
		{"PostgreSQL's strlcpy", "parser/src_port_strlcpy.c"},
		{"PostgreSQL's qsort", "parser/include/postgres/lib/sort_template.h"},
		{"protobuf-c", "parser/protobuf-c.c"},
		{"xxHash", "parser/xxhash.c"},
	},
}

var (
	cComment      = regexp.MustCompile(`(?s)/\*-?(.*?)\*/`)
	commentMargin = regexp.MustCompile(`(?m)^[ \t]*\*? ?`)
	// grant matches the first words of the BSD and ISC licenses.
	grant = regexp.MustCompile(`Redistribution and use|Permission to use`)
)

// cNotices has a notice for each C library that the module bundles.
func (m *module) cNotices() ([]notice, error) {
	libraries, known := cLibraries[m.path]
	if m.hasC && !known {
		return nil, fmt.Errorf("%s compiles C: enter the licenses of that code in cLibraries", m.path)
	}
	var notices []notice
	for _, library := range libraries {
		name := library.name + ", in " + m.path
		content, err := fs.ReadFile(m.files, library.file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		text := string(content)
		if ext := path.Ext(library.file); ext == ".c" || ext == ".h" {
			text = licenseComment(text)
		}
		if strings.TrimSpace(text) == "" {
			return nil, fmt.Errorf("%s: %s has no license", name, library.file)
		}
		notices = append(notices, notice{name, []string{text}})
	}
	return notices, nil
}

// licenseComment is the text of the first comment in C source that grants a license, or empty.
func licenseComment(source string) string {
	for _, comment := range cComment.FindAllStringSubmatch(source, -1) {
		if grant.MatchString(comment[1]) {
			return commentMargin.ReplaceAllString(comment[1], "")
		}
	}
	return ""
}
