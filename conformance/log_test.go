package conformance

import (
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/datadriven"
)

// serverLog keeps what a test's server logs, without the times.
type serverLog struct {
	mu    sync.Mutex
	lines []string
}

// logger also shows warnings and errors in the test's output.
func (l *serverLog) logger(t testing.TB) *slog.Logger {
	dropTime := func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return attr
	}
	output := t.Output()
	keep := writerFunc(func(line []byte) (int, error) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.lines = append(l.lines, string(line)); strings.HasPrefix(string(line), "level=INFO") {
			return len(line), nil
		}
		return output.Write(line)
	})
	return slog.New(slog.NewTextHandler(keep, &slog.HandlerOptions{ReplaceAttr: dropTime}))
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

// command runs the script command log.
func (l *serverLog) command(d *datadriven.TestData) (output string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, line := range l.lines {
		if slices.ContainsFunc(strings.Split(d.Input, "\n"), func(part string) bool { return strings.Contains(line, part) }) {
			output += line
		}
	}
	l.lines = nil
	return output
}
