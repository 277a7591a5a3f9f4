package main

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// storedLicenses has npm/PACKAGE.txt for each package in the page whose license Vite does not report:
// a font that only a style sheet names, a package that is published without its license, and the bundler.
//
//go:embed npm
var storedLicenses embed.FS

// bundler adds a little code of its own to the page.
const bundler = "rolldown"

// viteHeading starts a package's section in Vite's report, as in "## react - 19.3.1 (MIT)".
var viteHeading = regexp.MustCompile(`(?m)^## (\S+) - \d.*$`)

// editorNotices has a notice for each npm package in the editor's page. It needs no Node, since Vite's
// report of what it has bundled is committed with the page.
func editorNotices(web fs.FS) ([]notice, error) {
	report, err := fs.ReadFile(web, "dist/assets/licenses.md")
	if err != nil {
		return nil, err
	}
	lock, err := readLockFile(web)
	if err != nil {
		return nil, err
	}
	licenses := parseViteReport(string(report))
	names := slices.AppendSeq([]string{bundler}, maps.Keys(licenses))
	names = slices.AppendSeq(names, maps.Keys(lock[""].Dependencies))
	slices.Sort(names)

	var notices []notice
	for _, name := range slices.Compact(names) {
		text := licenses[name]
		if text == "" {
			stored, err := storedLicenses.ReadFile("npm/" + name + ".txt")
			if err != nil {
				return nil, fmt.Errorf("npm package %s has no license text: add it as packaging/notices/npm/%[1]s.txt", name)
			}
			text = string(stored)
		}
		notices = append(notices, notice{fmt.Sprintf("%s %s, in the editor", name, lock["node_modules/"+name].Version), []string{text}})
	}
	return notices, nil
}

// parseViteReport maps each package's name to its license, which is empty if Vite found none.
func parseViteReport(report string) map[string]string {
	licenses := map[string]string{}
	sections := viteHeading.Split(report, -1)[1:]
	for i, heading := range viteHeading.FindAllStringSubmatch(report, -1) {
		licenses[heading[1]] = strings.TrimSpace(sections[i])
	}
	return licenses
}

// lockedPackage is an entry of package-lock.json.
type lockedPackage struct {
	Version      string
	Dependencies map[string]string
}

// readLockFile gives the packages by their directories. The editor's own is "".
func readLockFile(web fs.FS) (map[string]lockedPackage, error) {
	content, err := fs.ReadFile(web, "package-lock.json")
	if err != nil {
		return nil, err
	}
	var lock struct{ Packages map[string]lockedPackage }
	if err := json.Unmarshal(content, &lock); err != nil {
		return nil, fmt.Errorf("package-lock.json: %w", err)
	}
	return lock.Packages, nil
}
