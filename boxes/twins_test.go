package boxes

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// twins is a box under test, and a copy that gets the same input and is now and then replaced by one
// restored from an archive. The test sees what the original does, and fails unless the copy does
// exactly the same.
type twins struct {
	t    *rapid.T
	node *graph.Box
	env  *eval.Env

	original, restored Box
	did                [2]transcript // by each of them, in the latest call
}

func newTwins(t *rapid.T, node *graph.Box, out Outlet, env *eval.Env) *twins {
	w := &twins{t: t, node: node, env: env, did: [2]transcript{{Outlet: out, passesOn: true}, {Outlet: out}}}
	w.original, w.restored = w.build(&w.did[0]), w.build(&w.did[1])
	return w
}

func (w *twins) build(out Outlet) Box {
	box, err := New(w.node, out, w.env)
	succeed(w.t, err)
	return box
}

func (w *twins) Push(port int, t *train.Train) error {
	return w.step(false, func(box Box) error { return box.Push(port, t) })
}

func (w *twins) End(port int) error {
	return w.step(true, func(box Box) error { return box.End(port) })
}

func (w *twins) Settle() error {
	return w.step(true, func(box Box) error { return box.(Settler).Settle() })
}

func (w *twins) Ring() error {
	return w.step(false, func(box Box) error { return box.(Timer).Ring() })
}

func (w *twins) Awaited(port int) (watermark int64, waiting bool) {
	return w.ask("Awaited", func(box Box) (int64, bool) { return box.(Waiter).Awaited(port) })
}

func (w *twins) Deadline() (at int64, set bool) {
	return w.ask("Deadline", func(box Box) (int64, bool) { return box.(Timer).Deadline() })
}

func (w *twins) ask(name string, question func(Box) (int64, bool)) (int64, bool) {
	want, wanted := question(w.original)
	if got, ok := question(w.restored); ok != wanted || ok && got != want {
		w.t.Fatalf("%s of the restored box = %d, %t, want %d, %t", name, got, ok, want, wanted)
	}
	return want, wanted
}

func (w *twins) step(settles bool, call func(Box) error) error {
	w.did[0].lines, w.did[1].lines = nil, nil
	err, other := call(w.original), call(w.restored)
	if want, got := w.did[0].lines, w.did[1].lines; !slices.Equal(got, want) || fmt.Sprint(other) != fmt.Sprint(err) {
		w.t.Fatalf("the restored box gave %v after:\n%s\nwant %v after:\n%s", other, strings.Join(got, "\n"), err, strings.Join(want, "\n"))
	}
	if _, isSettler := w.original.(Settler); err == nil && (settles || !isSettler) {
		if from := [...]Box{w.original, w.restored, nil, nil}[rapid.IntRange(0, 3).Draw(w.t, "saved")]; from != nil {
			w.restored = w.build(&w.did[1])
			restore(w.t, w.restored, save(w.t, from))
		}
	}
	return err
}

func save(t fataler, box Box) []byte {
	var file bytes.Buffer
	succeed(t, state.Save(&file, box.Archive))
	return file.Bytes()
}

func restore(t fataler, box Box, file []byte) {
	succeed(t, state.Load(bytes.NewReader(file), int64(len(file)), "archive", box.Archive))
}

// transcript is an Outlet that writes down all that a box does.
type transcript struct {
	Outlet
	passesOn bool
	lines    []string
}

func (s *transcript) Send(port int, t *train.Train) error {
	s.lines = append(s.lines, fmt.Sprint("port ", port, ", diffs ", t.Diffs))
	for row := range t.Len {
		s.note("row", t, row)
	}
	for i, column := range t.Columns {
		if column.Watermark != train.NoWatermark {
			s.lines = append(s.lines, fmt.Sprint("column ", i, " has watermark ", column.Watermark))
		}
	}
	if !s.passesOn {
		return nil
	}
	return s.Outlet.Send(port, t)
}

func (s *transcript) Late(t *train.Train, row, timeColumn int) {
	if s.note("late", t, row); s.passesOn {
		s.Outlet.Late(t, row, timeColumn)
	}
}

func (s *transcript) Reject(t *train.Train, row int, cause error) error {
	if s.note(cause.Error(), t, row); !s.passesOn {
		return nil
	}
	return s.Outlet.Reject(t, row, cause)
}

func (s *transcript) note(what string, t *train.Train, row int) {
	line := what + ": "
	for _, column := range t.Columns {
		if line += showRow([]train.Value{column.Value(row)}); column.Arrival(row) != train.NoWatermark {
			line += fmt.Sprint("(arrived at ", column.Arrival(row), ") ")
		}
	}
	s.lines = append(s.lines, line)
}
