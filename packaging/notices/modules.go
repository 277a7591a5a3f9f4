package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

var (
	// licenseFile matches the name of a module's own license.
	licenseFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying)(-\w+)?(\.txt|\.md)?$`)
	// companionFile matches the names of files that a license may require to go with it.
	companionFile = regexp.MustCompile(`(?i)^(notice|patents)(\.txt|\.md)?$`)
)

// module is a Go module, or the standard library, some of whose packages are linked into the binary.
type module struct {
	path, version string
	files         fs.FS
	packages      []string // the directories of the linked packages, within files
	hasC          bool     // whether any of them compiles C or C++ of its own
}

// listedPackage is what is needed of the output of go list.
type listedPackage struct {
	Dir              string
	Standard         bool
	CFiles, CXXFiles []string
	Module           *struct {
		Path, Version, Dir string
		Main               bool
	}
}

// linkedModules asks the go command what a program is made of, apart from this project's own code.
func linkedModules(program string) ([]*module, error) {
	goRoot, err := goCommand("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	listing, err := goCommand("list", "-pgo=off", "-buildvcs=false", "-deps", "-json", program)
	if err != nil {
		return nil, err
	}
	byPath := map[string]*module{}
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		var p listedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		name, version, root := "Go runtime and standard library", runtime.Version(), goRoot
		if !p.Standard {
			if p.Module.Main {
				continue
			}
			name, version, root = p.Module.Path, p.Module.Version, p.Module.Dir
		}
		m := byPath[name]
		if m == nil {
			m = &module{path: name, version: version, files: os.DirFS(root)}
			byPath[name] = m
		}
		m.packages = append(m.packages, path.Join(".", strings.TrimPrefix(p.Dir, root)))
		// The C in runtime/cgo is the Go project's own.
		m.hasC = m.hasC || !p.Standard && len(p.CFiles)+len(p.CXXFiles) > 0
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b *module) int { return strings.Compare(a.path, b.path) }), nil
}

func goCommand(args ...string) (output string, err error) {
	command := exec.Command("go", args...)
	command.Stderr = os.Stderr
	printed, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(printed)), nil
}

// notice has the module's license, and those of any code that it has copied from elsewhere, which by
// convention lie in or above the directory of that code.
func (m *module) notice() (notice, error) {
	n := notice{name: m.path + " " + m.version}
	licensed := false
	for _, dir := range withAncestors(m.packages) {
		entries, err := fs.ReadDir(m.files, dir)
		if err != nil {
			return notice{}, fmt.Errorf("%s: %w", n.name, err)
		}
		for _, entry := range entries {
			isLicense := licenseFile.MatchString(entry.Name())
			if entry.IsDir() || !isLicense && !companionFile.MatchString(entry.Name()) {
				continue
			}
			text, err := fs.ReadFile(m.files, path.Join(dir, entry.Name()))
			if err != nil {
				return notice{}, fmt.Errorf("%s: %w", n.name, err)
			}
			licensed = licensed || isLicense && dir == "." && len(bytes.TrimSpace(text)) > 0
			if !slices.Contains(n.texts, string(text)) {
				n.texts = append(n.texts, string(text))
			}
		}
	}
	if !licensed {
		return notice{}, fmt.Errorf("%s has no license file", n.name)
	}
	return n, nil
}

// withAncestors lists some directories and all that contain them, each once, with the root first.
func withAncestors(dirs []string) []string {
	below := map[string]bool{}
	for _, dir := range dirs {
		for ; dir != "."; dir = path.Dir(dir) {
			below[dir] = true
		}
	}
	return append([]string{"."}, slices.Sorted(maps.Keys(below))...)
}
