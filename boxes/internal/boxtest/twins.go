package boxtest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// Twins is a box under test, and a copy that gets the same input and is now and then replaced by one
// restored from an archive. The test sees what the original does, and fails unless the copy does
// exactly the same.
type Twins struct {
	t     *rapid.T
	build func(operator.Outlet) operator.Box

	Original, Restored operator.Box
	did                [2]Transcript // by each of them, in the latest call
}

// NewTwins makes the operator for a node twice. Only the original's output reaches the outlet.
func NewTwins[S graph.Spec](t *rapid.T, construct operator.Constructor[S], node *graph.Box, out operator.Outlet, env *eval.Env) *Twins {
	w := &Twins{t: t, did: [2]Transcript{{Outlet: out, forwards: true}, {Outlet: out}}}
	w.build = func(out operator.Outlet) operator.Box {
		box, err := construct(node, node.Spec.(S), out, env)
		NoError(t, err)
		return box
	}
	w.Original, w.Restored = w.build(&w.did[0]), w.build(&w.did[1])
	return w
}

// Push pushes a train into both boxes.
func (w *Twins) Push(port int, t *train.Train) error {
	return w.step(false, func(box operator.Box) error { return box.Push(port, t) })
}

// End ends an input of both boxes.
func (w *Twins) End(port int) error {
	return w.step(true, func(box operator.Box) error { return box.End(port) })
}

// Settle settles both boxes.
func (w *Twins) Settle() error {
	return w.step(true, func(box operator.Box) error { return box.(operator.Settler).Settle() })
}

// Ring rings both boxes.
func (w *Twins) Ring() error {
	return w.step(false, func(box operator.Box) error { return box.(operator.Timer).Ring() })
}

// Awaited asks both boxes, and fails unless they agree.
func (w *Twins) Awaited(port int) (watermark int64, waiting bool) {
	return w.ask("Awaited", func(box operator.Box) (int64, bool) { return box.(operator.Waiter).Awaited(port) })
}

// Deadline asks both boxes, and fails unless they agree.
func (w *Twins) Deadline() (at int64, set bool) {
	return w.ask("Deadline", func(box operator.Box) (int64, bool) { return box.(operator.Timer).Deadline() })
}

func (w *Twins) ask(name string, question func(operator.Box) (int64, bool)) (int64, bool) {
	want, wanted := question(w.Original)
	if got, ok := question(w.Restored); ok != wanted || ok && got != want {
		w.t.Fatalf("%s of the restored box = %d, %t, want %d, %t", name, got, ok, want, wanted)
	}
	return want, wanted
}

func (w *Twins) step(settles bool, call func(operator.Box) error) error {
	w.did[0].Lines, w.did[1].Lines = nil, nil
	err, other := call(w.Original), call(w.Restored)
	if want, got := w.did[0].Lines, w.did[1].Lines; !slices.Equal(got, want) || fmt.Sprint(other) != fmt.Sprint(err) {
		w.t.Fatalf("the restored box gave %v after:\n%s\nwant %v after:\n%s", other, strings.Join(got, "\n"), err, strings.Join(want, "\n"))
	}
	if _, isSettler := w.Original.(operator.Settler); err == nil && (settles || !isSettler) {
		if from := [...]operator.Box{w.Original, w.Restored, nil, nil}[rapid.IntRange(0, 3).Draw(w.t, "saved")]; from != nil {
			w.Restored = w.build(&w.did[1])
			Restore(w.t, w.Restored, Save(w.t, from))
		}
	}
	return err
}

// Save gives the archive of a box.
func Save(t Fataler, box operator.Box) []byte {
	var file bytes.Buffer
	NoError(t, state.Save(&file, box.Archive))
	return file.Bytes()
}

// Restore loads an archive into a new box.
func Restore(t Fataler, box operator.Box, file []byte) {
	NoError(t, state.Load(bytes.NewReader(file), int64(len(file)), "archive", box.Archive))
}
