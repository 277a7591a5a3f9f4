package conformance

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/server"
)

// TestScriptsTuned runs each script with all the engine's shortcuts forced on, and again with all forced off.
func TestScriptsTuned(t *testing.T) {
	if flag.Lookup("rewrite").Value.String() == "true" {
		t.Skip("it records nothing")
	}
	for name, mode := range map[string]tuning.Mode{"on": tuning.Always, "off": tuning.Never} {
		t.Run(name, func(t *testing.T) {
			for directory, style := range map[string]style{"testdata/dialect": {}, "testdata/upgrade": {}, "testdata/postgres": recordingStyle} {
				datadriven.Walk(t, directory, func(t *testing.T, path string) { runTuned(t, path, style, mode) })
			}
		})
	}
}

func runTuned(t *testing.T, path string, style style, mode tuning.Mode) {
	tuned := startServer(t, func(config *server.Config) { config.Tuning = tuning.All(mode) })
	s := &script{server: tuned, url: tuned.url, style: style, clients: map[string]*client{}}
	defer s.disconnect()
	datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
		output := s.command(t, d)
		// A sharded box sends the changes of a commit shard by shard.
		if mode == tuning.Always && slices.Equal(changesSorted(output), changesSorted(d.Expected)) {
			return d.Expected
		}
		return output
	})
}

// changesSorted gives the lines of an output, with the rows of each result of EMIT CHANGES sorted.
func changesSorted(output string) []string {
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		if strings.Contains(line, "| _diff") {
			rows := lines[i+1:]
			slices.Sort(rows[:slices.IndexFunc(rows, func(row string) bool { return !strings.Contains(row, "|") })])
		}
	}
	return lines
}
