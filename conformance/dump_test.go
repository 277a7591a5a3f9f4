package conformance

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// dumpWarning is a line that says what the restored server will lack, and so is not in the dump of that.
var dumpWarning = regexp.MustCompile(`(?m)^\\warn 'WARNING.*\n`)

func (s *testServer) dump(t *testing.T) string {
	conn, err := pgconn.Connect(bounded(t), s.url())
	check(t, err)
	defer conn.Close(bounded(t))
	var text strings.Builder
	_, err = conn.CopyTo(bounded(t), &text, "DUMP TO STDOUT")
	check(t, err)
	return dumpWarning.ReplaceAllString(text.String(), "")
}

// Package dump has the other tests of dumps.
func TestWhatScriptsLeaveIsRestoredFromADump(t *testing.T) {
	for _, name := range []string{"access", "alter_stream", "derived_streams", "replace_windows", "sequences", "superboxes", "user_types"} {
		t.Run(name, func(t *testing.T) {
			original, copied := startServer(t), startServer(t)
			(&script{server: original, url: original.url}).run(t, filepath.Join("testdata", "dialect", name))
			text := original.dump(t)
			psql(t, copied, text)
			expect(t, copied.dump(t), text)
		})
	}
}
