//go:build unix

package conformance

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
)

const (
	// Readline turns on bracketed paste before each prompt.
	awaitsInput          = "\x1b[?2004h"
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	pagerMark            = "WENT TO THE PAGER"
)

// screen is a program that runs in a terminal.
type screen struct {
	t    *testing.T
	tty  *os.File
	text string // all that it has printed since the last paste
}

func openScreen(t *testing.T, program string, arguments ...string) *screen {
	command := exec.CommandContext(bounded(t), program, arguments...)
	command.Env = append(os.Environ(), "TERM=xterm", "INPUTRC=/dev/null", "PSQL_HISTORY=/dev/null", "PSQL_PAGER=echo "+pagerMark+"; cat")
	tty, err := pty.StartWithSize(command, &pty.Winsize{Rows: 24, Cols: 80})
	check(t, err)
	t.Cleanup(func() {
		_ = command.Process.Kill() // it may have ended
		tty.Close()
		_ = command.Wait()
	})
	return &screen{t: t, tty: tty}
}

// await reads until the screen satisfies a condition.
func (s *screen) await(done func() bool) {
	s.t.Helper()
	for buffer := make([]byte, 4096); !done(); {
		n, err := s.tty.Read(buffer)
		s.text += string(buffer[:n])
		if err != nil || strings.Contains(s.text, pagerMark) || s.shows("ERROR:  ")() && !s.shows("^C")() { // psql writes two spaces
			s.t.Fatalf("the screen shows (%v):\n%s", err, s.text)
		}
	}
}

func (s *screen) shows(text string) func() bool {
	return func() bool { return strings.Contains(s.text, text) }
}

// eachPsql runs a test with the psql on the path, and with the one that AURORA_TEST_NEW_PSQL names.
// From version 17 psql fetches rows in another way.
func eachPsql(t *testing.T, test func(t *testing.T, psql string)) {
	for name, psql := range map[string]string{"installed": "psql", "new": os.Getenv("AURORA_TEST_NEW_PSQL")} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(psql); err != nil {
				t.Skip("this psql is not installed")
			}
			test(t, psql)
		})
	}
}

func openPsql(t *testing.T, psql, url string) *screen {
	s := openScreen(t, psql, "--no-psqlrc", url)
	if s.await(s.shows("aurora=#")); !s.shows(awaitsInput)() {
		t.Skip("this psql has no bracketed paste")
	}
	return s
}

// paste sends text as a terminal does, and presses Enter.
func (s *screen) paste(text string) {
	s.text = ""
	_, err := s.tty.WriteString(pasteStart + strings.ReplaceAll(text, "\n", "\r") + pasteEnd + "\r")
	check(s.t, err)
}

// interrupt presses Ctrl-C, and waits for the next prompt.
func (s *screen) interrupt() {
	_, err := s.tty.WriteString("\x03")
	check(s.t, err)
	s.await(s.shows(awaitsInput))
}

// run pastes text, and gives what is printed before the next prompt.
func (s *screen) run(text string) string {
	s.t.Helper()
	s.paste(text)
	s.await(s.shows(awaitsInput))
	return unaligned(s.text)
}

var (
	escapeCode = regexp.MustCompile(`\x1b\[[?0-9;]*[A-Za-z]`)
	padding    = regexp.MustCompile(`(?m)^ +| +$| *(\|) *|^-[-+]*$\n`)
)

// unaligned takes the padding and the rules out of psql's tables.
func unaligned(printed string) string {
	return padding.ReplaceAllString(strings.ReplaceAll(escapeCode.ReplaceAllString(printed, ""), "\r", ""), "$1")
}

func TestDocumentsCanBePastedIntoPsql(t *testing.T) {
	for _, path := range []string{"README.md", "docs/tutorial.md"} {
		text := readDocument(t, path)
		eachPsql(t, func(t *testing.T, psql string) {
			s := openPsql(t, psql, startServer(t).url())
			for _, e := range example.FindAllStringSubmatch(text, -1) {
				block, want := e[1], unaligned(e[2])
				if strings.Contains(block, "FETCH_COUNT") { // its query runs on
					s.paste(block)
					s.await(func() bool { return strings.Contains(unaligned(s.text), want) })
				} else if got := s.run(block); !strings.Contains(got, want) {
					t.Errorf("%s shows\n%s\nbut psql prints\n%s", path, want, got)
				}
			}
		})
	}
}

func TestPsqlIsAdvisedOnceHowToSeeAContinuousQuery(t *testing.T) {
	eachPsql(t, func(t *testing.T, psql string) {
		const query, advice = "SELECT v * 111 FROM ticks SINCE BEGINNING", `\set FETCH_COUNT 1 \pset pager off`
		s := openPsql(t, psql, startServer(t).url())
		expect(t, strings.Contains(s.run(createTicks+"; INSERT INTO ticks VALUES (1, 7);"+query+" LIMIT 1;"), "HINT:  If no rows"), false)

		s.paste(query + ";")
		s.await(s.shows(advice))
		s.interrupt()

		s.run(advice)
		s.paste(query + ";")
		s.await(s.shows("777"))
		expect(t, s.shows("FETCH_COUNT")(), false)
	})
}

func TestCommandsShowEscapeCodesAndDoNotSendThem(t *testing.T) {
	binary, server := build(t, "cmd/aurora-sql"), startServer(t)
	const codes = `E'\x1b]0;title\x07\u009b2J'`
	for _, arguments := range [][]string{
		{"--format=table", "SELECT " + codes},
		{"--format=csv", "SELECT " + codes},
		{"--format=json", "SELECT " + codes},
		{"SELECT " + codes + "::int"},
	} {
		s := openScreen(t, binary, append([]string{"tail", "--dsn", server.url()}, arguments...)...)
		if s.await(s.shows(`\u009b2J`)); strings.ContainsAny(s.text, "\x1b\a\u009b") {
			t.Errorf("%q prints %q", arguments, s.text)
		}
	}
	piped, err := exec.CommandContext(bounded(t), binary, "tail", "--dsn", server.url(), "--format=csv", "SELECT "+codes+" AS v").Output()
	check(t, err)
	expect(t, string(piped), "v\n\x1b]0;title\a\u009b2J\n")
}
