// Command notices prints the licenses of all third-party code in the server's binary: the Go runtime, the Go
// modules, the C libraries that they bundle, and the npm packages in the editor's page. It fails if one is
// missing. Run it from the project's root:
//
//	go run ./packaging/notices
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
)

const preface = "The aurora-sql binary contains the following third-party software, under the terms given here.\n"

// notice is a piece of third-party software, and the texts that must be distributed with it.
type notice struct {
	name  string
	texts []string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("notices: ")
	notices, err := collect()
	if err != nil {
		log.Fatal(err)
	}
	if _, err := fmt.Print(format(notices)); err != nil {
		log.Fatal(err)
	}
}

func collect() ([]notice, error) {
	modules, err := linkedModules("./cmd/aurora-sql")
	if err != nil {
		return nil, err
	}
	var goNotices, cNotices []notice
	for _, m := range modules {
		n, err := m.notice()
		if err != nil {
			return nil, err
		}
		bundled, err := m.cNotices()
		if err != nil {
			return nil, err
		}
		goNotices, cNotices = append(goNotices, n), append(cNotices, bundled...)
	}
	npmNotices, err := editorNotices(os.DirFS("web"))
	if err != nil {
		return nil, err
	}
	return slices.Concat(goNotices, cNotices, npmNotices), nil
}

func format(notices []notice) string {
	var out strings.Builder
	out.WriteString(preface)
	rule := strings.Repeat("=", 80)
	for _, n := range notices {
		fmt.Fprintf(&out, "\n%[1]s\n%s\n%[1]s\n", rule, n.name)
		for _, text := range n.texts {
			fmt.Fprintf(&out, "\n%s\n", strings.Trim(text, "\n"))
		}
	}
	return out.String()
}
