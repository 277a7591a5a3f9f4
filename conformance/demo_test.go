//go:build unix

package conformance

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestDemoTourCanBePastedIntoPsql(t *testing.T) {
	binary, scratch := build(t, "cmd/aurora-sql"), t.TempDir()
	demo := exec.CommandContext(t.Context(), binary, "demo", "--listen=127.0.0.1:0", "--http=")
	demo.Env, demo.Stderr = append(os.Environ(), "TMPDIR="+scratch), t.Output()
	output, err := demo.StdoutPipe()
	check(t, err)
	check(t, demo.Start())
	t.Cleanup(func() { _ = demo.Wait() }) // by now its context has killed it

	var lines []string
	for printed := bufio.NewScanner(output); printed.Scan() && !strings.HasPrefix(printed.Text(), "Ctrl-C"); {
		if line, indented := strings.CutPrefix(printed.Text(), "    "); indented {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		t.Fatal("the demo printed nothing to type")
	}
	address := regexp.MustCompile(`^psql -h (\S+) -p (\d+) -U aurora aurora$`).ReplaceAllString(lines[0], "$1:$2")
	eachPsql(t, func(t *testing.T, psql string) {
		checkTour(t, openPsql(t, psql, urlOf(address)).run(strings.Join(lines[1:], "\n")+"\n"))
	})

	c := connect(t, urlOf(address))
	expect(t, c.query(t, "SELECT name FROM aurora.streams WHERE retention IS NOT NULL ORDER BY 1"), "name\naverages\nhot\nreadings\nSELECT 3\n")
	c.close()

	expect(t, countFiles(t, scratch), 1)
	check(t, demo.Process.Signal(os.Interrupt))
	check(t, demo.Wait())
	expect(t, countFiles(t, scratch), 0)
}

func checkTour(t *testing.T, got string) {
	for what, pattern := range map[string]string{
		"an average":        `^kitchen\|20\S+ \S+\|\d+\|[\d.]+$`,
		"a sliding maximum": `^20\S+ \S+\|[\d.]+$`,
		"the view":          `^boiler(\|[\d.]+){4}$`,
		"its worth":         `qos_loss`,
		"the boxes":         `Filter`,
		"the source":        `^sensors\|running\|\d{3,}$`,
	} {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(got) {
			t.Errorf("%s is missing from:\n%s", what, got)
		}
	}
}

func countFiles(t *testing.T, dir string) int {
	entries, err := os.ReadDir(dir)
	check(t, err)
	return len(entries)
}
