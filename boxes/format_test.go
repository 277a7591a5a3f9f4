package boxes

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
)

var storeArchives = flag.Bool("store", false, "write the archives of the present format, until that has been released")

func TestStoredArchivesAreRestored(t *testing.T) {
	for name, node := range burstNodes() {
		name = strings.ReplaceAll(name, " ", "_")
		env := &eval.Env{}
		original, want := startTranscript(t, node, env)
		pushBurst(t, node, original, 3, 0, added)
		pushBurst(t, node, original, 2, 1, added)
		if *storeArchives {
			succeed(t, os.WriteFile(fmt.Sprintf("testdata/archives/%s.%d", name, state.Version), save(t, original), 0o644))
		}
		env.Now = 100
		finishTranscript(t, node, original, want)
		paths, _ := filepath.Glob("testdata/archives/" + name + ".*")
		if len(paths) == 0 || len(want.lines) == 0 {
			t.Errorf("%s has no archive, or sends nothing", name)
		}
		for _, path := range paths {
			file, err := os.ReadFile(path)
			succeed(t, err)
			restored, got := startTranscript(t, node, env)
			restore(t, restored, file)
			if finishTranscript(t, node, restored, got); !slices.Equal(got.lines, want.lines) {
				t.Errorf("%s gives %q, want %q", path, got.lines, want.lines)
			}
		}
	}
}

func startTranscript(t *testing.T, node *graph.Box, env *eval.Env) (Box, *transcript) {
	out := &transcript{Outlet: &discard{}}
	box, err := New(node, out, env)
	succeed(t, err)
	return box, out
}

// finishTranscript leaves in a transcript what a box sends from now to its end.
func finishTranscript(t *testing.T, node *graph.Box, box Box, out *transcript) {
	out.lines = nil
	if timer, ok := box.(Timer); ok {
		succeed(t, timer.Ring())
	}
	if pushBurst(t, node, box, 3, 2, added); node.Input(0).Retracts {
		pushBurst(t, node, box, 3, 0, takenBack)
	}
	for port := range node.Inputs {
		succeed(t, box.End(port))
	}
}
