package conformance

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
)

func TestUpgrade(t *testing.T) {
	datadriven.Walk(t, "testdata/upgrade", func(t *testing.T, path string) {
		server := startServer(t)
		(&script{server: server, url: server.url}).run(t, path)
	})
}

func TestNothingExpiresInABackupOfTheLastRelease(t *testing.T) {
	s, files := startServer(t), readFiles(t, "testdata/released/retention")
	delete(files, "RESERVE") // which a backup does not have
	s.restartOn(t, files)
	expect(t, s.connect(t).query(t, "TABLE history.daily"), "v\n2\nSELECT 1\n")
}

// upgradeCommand runs the script command upgrade.
func (s *testServer) upgradeCommand(t *testing.T, d *datadriven.TestData) {
	name, _, _ := strings.Cut(filepath.Base(d.Pos), ":")
	dir := filepath.Join("testdata/released", name)
	if binary := os.Getenv("AURORA_TEST_RELEASE"); binary != "" {
		runRelease(t, binary, dir, d.Input)
	}
	s.restartOn(t, readFiles(t, dir))
}

func readFiles(t *testing.T, dir string) map[string][]byte {
	entries, err := os.ReadDir(dir)
	check(t, err)
	files := map[string][]byte{}
	for _, entry := range entries {
		files[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name()))
		check(t, err)
	}
	return files
}

// runRelease has an earlier release write a new directory. Each line of the script is a message.
func runRelease(t *testing.T, binary, dir, script string) {
	check(t, os.RemoveAll(dir))
	release := exec.CommandContext(t.Context(), binary, "serve", "--listen=127.0.0.1:0", "--http=", "--data", dir)
	log, err := release.StderrPipe()
	check(t, err)
	check(t, release.Start())
	line, err := bufio.NewReader(log).ReadString('\n')
	check(t, err)
	c := connect(t, urlOf(regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(line)[1]))
	for sql := range strings.Lines(script) {
		if answer := c.query(t, sql); strings.Contains(answer, "ERROR") {
			t.Fatalf("%s: %s", sql, answer)
		}
	}
	c.close()
	check(t, release.Process.Signal(os.Interrupt))
	check(t, release.Wait())
	check(t, os.Truncate(filepath.Join(dir, "RESERVE"), 0)) // it is large, and its bytes mean nothing
}
