package commitlog

import (
	"bytes"
	"math"
	"slices"

	"aurora-sql/internal/base/vfs"
)

func hiding(r *Reader, txn *Txn) *Reader {
	r.Hide(txn.Erased(r.stream))
	return r
}

// erase erases the rows whose times are multiples of some number, the transaction's own among them.
func (sim *simulation) erase(txn *Txn, d *draft, input int) error {
	if _, err := sim.Barrier(); err != nil {
		return err
	}
	s, divisor := sim.Stream(uint64(input)), 1+sim.random.Int64N(5)
	var erased RowSetBuilder
	columns := []int{0, RowNumber}
	for _, r := range []*Reader{txn.NewReader(s, columns), s.NewReader(s.First(), columns)} {
		defer r.Close()
		for t, err := r.Next(); t != nil || err != nil; t, err = r.Next() {
			if err != nil {
				return err
			}
			for i, time := range t.Columns[0].Ints {
				if time%divisor == 0 {
					expect(sim.t, erased.Add(t.Columns[1].Ints[i]), true)
				}
			}
		}
	}
	txn.Erase(s, erased.Set())
	m := &d.inputs[input]
	m.rows = slices.DeleteFunc(slices.Clone(m.rows), func(r row) bool { return r.time%divisor == 0 })
	return nil
}

// vacuum rewrites the inputs, and reports whether the log can go on. If all goes well, their files must have the labels of
// the rows that are left, and no more.
func (sim *simulation) vacuum() bool {
	head, err := sim.Barrier()
	sim.trimmed = max(sim.trimmed, head.Position-sim.random.Int64N(40))
	for id := range uint64(inputs) {
		if sim.Stream(id).Cut(); err == nil {
			err = sim.Stream(id).Rewrite(sim.t.Context(), head.Position, Unwanted{Before: sim.trimmed})
		}
	}
	if err == nil {
		err = sim.Purge(func(uint64) bool { return true })
	}
	sim.mu.Lock()
	last, failure := sim.last.Position, sim.failure
	sim.mu.Unlock()
	for w := sim.worlds[len(sim.worlds)-1]; w.position < last; sim.worlds = append(sim.worlds, w) {
		w.position++ // Purge makes empty commits
	}
	if err == nil {
		sim.expectOnlyLiveLabels(sim.worlds[len(sim.worlds)-1])
	}
	return failure == nil
}

func (sim *simulation) expectOnlyLiveLabels(w world) {
	want, got := 0, 0
	paths := []string{sim.files.join(journalName(0)), sim.files.join(journalName(1))}
	for id, m := range w.inputs {
		s := sim.Stream(uint64(id))
		want += len(since(m.rows, s.First()))
		for _, file := range s.filesOf(s.segments) {
			paths = append(paths, sim.files.path(file))
		}
	}
	for _, path := range paths {
		data, err := vfs.ReadFile(sim.fs, path)
		if err != nil {
			return // the injected fault has come
		}
		got += bytes.Count(data, []byte("row "))
	}
	expect(sim.t, got, want)
}

// follower reads the first input a train at a time, through erasures and rewrites.
type follower struct {
	sim    *simulation
	reader *Reader
	next   int64 // the number after that of the last row that it has read
}

func (sim *simulation) follow() *follower {
	s := sim.Stream(0)
	return &follower{sim: sim, reader: s.NewReader(s.First(), []int{RowNumber})}
}

// step reads a train, which must begin with the row that a new reader finds next.
func (f *follower) step() {
	s := f.sim.Stream(0)
	if _, err := f.sim.Barrier(); err != nil {
		return
	}
	if _, _, err := f.reader.Peek(math.MaxInt64); err == nil && f.sim.random.IntN(3) == 0 {
		old := f.reader
		f.reader = s.NewReaderAt(old.Place(), old.columns)
		old.Close()
	}
	t, _ := f.reader.Next()
	if t == nil || t.Len == 0 {
		return
	}
	got, fresh := t.Columns[0].Ints, s.NewReader(s.First(), []int{RowNumber})
	defer fresh.Close()
	for want, _ := fresh.Next(); want != nil; want, _ = fresh.Next() {
		if want.Len > 0 && want.Columns[0].Ints[0] >= f.next {
			if got[0] >= s.oldest().Rows { // a reader may finish what it has of a trimmed segment
				expectSlice(f.sim.t, got, want.Columns[0].Ints)
			}
			break
		}
	}
	f.next = got[len(got)-1] + 1
}
