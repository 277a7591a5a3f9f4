package boxes

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

var storeArchives = flag.Bool("store", false, "write the archives of the present format, until that has been released")

func TestStoredArchivesAreRestored(t *testing.T) {
	for name, node := range burstNodes() {
		name = strings.ReplaceAll(name, " ", "_")
		env := &eval.Env{}
		original, want := startTranscript(t, node, env)
		pushBurst(t, node, original, 3, 0, train.Insertion)
		pushBurst(t, node, original, 2, 1, train.Insertion)
		if *storeArchives {
			boxtest.NoError(t, os.WriteFile(fmt.Sprintf("testdata/archives/%s.%d", name, state.Version), boxtest.Save(t, original), 0o644))
		}
		env.Now = 100
		finishTranscript(t, node, original, want)
		paths, _ := filepath.Glob("testdata/archives/" + name + ".*")
		if len(paths) == 0 || len(want.Lines) == 0 {
			t.Errorf("%s has no archive, or sends nothing", name)
		}
		for _, path := range paths {
			file, err := os.ReadFile(path)
			boxtest.NoError(t, err)
			restored, got := startTranscript(t, node, env)
			boxtest.Restore(t, restored, file)
			if finishTranscript(t, node, restored, got); !slices.Equal(got.Lines, want.Lines) {
				t.Errorf("%s gives %q, want %q", path, got.Lines, want.Lines)
			}
		}
	}
}

func startTranscript(t *testing.T, node *graph.Box, env *eval.Env) (operator.Box, *boxtest.Transcript) {
	out := &boxtest.Transcript{Outlet: &boxtest.Discard{}}
	box, err := New(node, out, env)
	boxtest.NoError(t, err)
	return box, out
}

// finishTranscript leaves in a transcript what a box sends from now to its end.
func finishTranscript(t *testing.T, node *graph.Box, box operator.Box, out *boxtest.Transcript) {
	out.Lines = nil
	if timer, ok := box.(operator.Timer); ok {
		boxtest.NoError(t, timer.Ring())
	}
	if pushBurst(t, node, box, 3, 2, train.Insertion); node.Input(0).Retracts {
		pushBurst(t, node, box, 3, 0, train.Retraction)
	}
	for port := range node.Inputs {
		boxtest.NoError(t, box.End(port))
	}
}
