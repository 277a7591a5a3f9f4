package apply_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/exec/transaction"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/connector/apply"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

type row struct {
	key  int64
	text string
}

// fixture is a table of such rows, and a transaction that changes it.
type fixture struct {
	t        *testing.T
	log      *commitlog.Log
	engine   *exec.Engine
	table    *catalog.Relation
	txn      *transaction.Transaction
	changes  *apply.Changes
	pending  *format.Rows
	rejected int
}

func newFixture(t *testing.T, mirrored, keyed bool, budget int64) *fixture {
	disk, clk, logger := &vfs.Memory{}, clock.NewManual(time.Unix(1e9, 0)), slog.New(slog.DiscardHandler)
	log, err := commitlog.Open(disk, "data", clk, logger)
	check(t, err)
	t.Cleanup(func() { log.Close() })
	f := &fixture{t: t, log: log, engine: exec.New(log, state.Store{FS: disk, Dir: "data"}, memory.NewBudget(budget), clk, logger, tuning.Options{})}
	t.Cleanup(f.engine.Close)
	f.table = &catalog.Relation{ID: 1, Name: "t", Kind: catalog.Table, Columns: []catalog.Column{{Name: "key", Type: types.Int8.Type()}, {Name: "text", Type: types.Text.Type()}}}
	if mirrored {
		f.table.Mirror = &catalog.Mirror{}
	}
	if keyed {
		f.table.Key = []int{0}
	}
	txn := log.Begin()
	txn.Define(1, commitlog.Definition{Name: "t", Columns: f.table.Types(), EventTime: -1, MaxAhead: -1})
	_, err = txn.Commit(true)
	check(t, err)
	f.engine.Attach(f.table)
	f.begin()
	return f
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) begin() {
	f.txn, f.pending = f.engine.Begin(), format.NewRows(f.table.Types())
	f.changes = apply.New(f.txn, func(*format.Rows, int, error) { f.rejected++ })
}

// add queues a change. An update with no text leaves that unchanged.
func (f *fixture) add(op format.Op, r row) {
	text := train.Text(r.text)
	if text.Null = r.text == ""; text.Null && op == format.UpdateAfter {
		f.pending.Unchanged[1].Add(f.pending.Len)
	}
	f.pending.SetOp(f.pending.Len, op)
	f.pending.AppendValues(train.Int(types.Int8, r.key), text)
}

func (f *fixture) flush() error {
	defer f.pending.Reset()
	return f.changes.Apply(context.Background(), f.table, f.pending)
}

func (f *fixture) commit() (err error) {
	defer f.begin()
	defer f.txn.Abort()
	if err = f.flush(); err == nil {
		err = f.changes.Finish()
	}
	if err == nil {
		_, err = f.txn.Commit(true)
	}
	return err
}

// replay gives the table's rows from its log, in which no key may ever have two rows, or a row be retracted that is not there.
func (f *fixture) replay() (rows []row) {
	counts, perKey := map[row]int{}, map[int64]int{}
	reader := f.log.Stream(1).NewReader(1, []int{0, 1})
	defer reader.Close()
	for t, err := reader.Next(); t != nil || err != nil; t, err = reader.Next() {
		check(f.t, err)
		for i := range t.Len {
			r := row{t.Columns[0].Ints[i], string(t.Columns[1].Text(i))}
			counts[r] += int(t.Diff(i))
			if perKey[r.key] += int(t.Diff(i)); counts[r] < 0 || f.table.Key != nil && perKey[r.key] > 1 {
				f.t.Fatalf("key %d has %d rows, and the count of one is %d", r.key, perKey[r.key], counts[r])
			}
		}
	}
	for r, count := range counts {
		rows = append(rows, slices.Repeat([]row{r}, count)...)
	}
	return sorted(rows)
}

func sorted(rows []row) []row {
	return slices.SortedFunc(slices.Values(rows), func(a, b row) int { return int(a.key-b.key)*2 + strings.Compare(a.text, b.text) })
}

// changeAtRandom makes one change, both to the table and to a list of its rows.
func (f *fixture) changeAtRandom(random *rand.Rand, model []row) []row {
	keyed := f.table.Key != nil
	fresh := row{random.Int64N(400), strings.Repeat(string(rune('a'+random.IntN(2))), 300)}
	withKey := slices.IndexFunc(model, func(r row) bool { return keyed && r.key == fresh.key })
	victim, choice := random.IntN(max(len(model), 1)), random.IntN(3000)
	switch {
	case choice == 0:
		f.add(format.Truncate, row{})
		return nil
	case withKey >= 0 && choice < 500:
		f.add(format.UpdateAfter, row{key: fresh.key})
	case withKey >= 0 && f.table.Mirror == nil && choice%2 == 0:
		f.add(format.Insert, fresh)
		model[withKey] = fresh
	case withKey >= 0:
		f.add(format.UpdateAfter, fresh)
		model[withKey] = fresh
	case len(model) == 0 || choice < 1500:
		f.add(format.Insert, fresh)
		return append(model, fresh)
	case choice < 2200:
		f.add(format.Delete, model[victim])
		return slices.Delete(model, victim, victim+1)
	case keyed:
		f.add(format.UpdateBefore, row{key: model[victim].key})
		f.add(format.UpdateAfter, row{key: fresh.key})
		model[victim].key = fresh.key
	default:
		f.add(format.UpdateBefore, model[victim])
		f.add(format.UpdateAfter, fresh)
		model[victim] = fresh
	}
	return model
}

func TestRandomChangesGiveTheRowsOfAModel(t *testing.T) {
	for variant := range 4 {
		mirrored, keyed := variant&1 != 0, variant&2 != 0
		t.Run(fmt.Sprintf("mirrored=%t,keyed=%t", mirrored, keyed), func(t *testing.T) {
			f, random := newFixture(t, mirrored, keyed, 8<<20), rand.New(rand.NewPCG(1, uint64(variant)))
			var model []row
			for range 12 {
				for range 1 + random.IntN(3000) { // up to about eight rounds
					if model = f.changeAtRandom(random, model); random.IntN(200) == 0 {
						check(t, f.flush())
					}
				}
				check(t, f.commit())
				if got := f.replay(); !slices.Equal(got, sorted(model)) {
					t.Fatalf("the table's %d rows are not the model's %d", len(got), len(model))
				}
			}
		})
	}
}

// fill writes so many rows of a kilobyte, and reports the most memory that was in use besides the table's.
func (f *fixture) fill(op format.Op, rows int64, letter string) (peak int64, err error) {
	for key := int64(0); key < rows && err == nil; key++ {
		if f.add(op, row{key, strings.Repeat(letter, 1000)}); f.pending.Len == 100 {
			err = f.flush()
			status := f.engine.Memory.Status()
			peak = max(peak, status.Used-status.Pinned)
		}
	}
	return peak, err
}

func TestACommitMayChangeAMirrorThatFillsTheMemoryManyTimesOver(t *testing.T) {
	f := newFixture(t, true, true, 16<<20)
	for i, letters := range []string{"a", "bcd"} {
		for _, letter := range letters {
			peak, err := f.fill([]format.Op{format.Insert, format.UpdateAfter}[i], 5000, string(letter))
			if check(t, err); peak > 1<<20 {
				t.Fatalf("the changes took %d bytes", peak)
			}
		}
		check(t, f.commit())
	}
	if rows := f.replay(); len(rows) != 5000 || rows[0].text[0] != 'd' || rows[4999].text[0] != 'd' {
		t.Fatalf("the table has %d rows, or not the last values", len(rows))
	}
}

func TestAMirrorThatOutgrowsTheMemoryIsRefused(t *testing.T) {
	if _, err := newFixture(t, true, true, 16<<20).fill(format.Insert, 7000, "a"); !sqlerr.Is(err, sqlerr.OutOfMemory) {
		t.Fatalf("got %v", err)
	}
}

func TestRowsThatAreTruncatedAndInsertedAgainDoNotChange(t *testing.T) {
	f := newFixture(t, true, true, 16<<20)
	for _, rows := range []int64{5000, 4999} {
		f.add(format.Truncate, row{})
		_, err := f.fill(format.Insert, rows, "a")
		check(t, err)
		check(t, f.commit())
	}
	if changes := f.log.Stream(1).Rows(); changes != 5001 {
		t.Fatalf("the log has %d changes", changes)
	}
}

func TestAChangeToARowThatIsNotThere(t *testing.T) {
	for _, op := range []format.Op{format.Delete, format.UpdateAfter} {
		mirror, shared := newFixture(t, true, true, 0), newFixture(t, false, true, 0)
		mirror.add(op, row{key: 1})
		if err := mirror.commit(); !errors.As(err, &driver.Diverged{}) {
			t.Errorf("a mirror gave %v", err)
		}
		shared.add(op, row{key: 1})
		if check(t, shared.commit()); len(shared.replay()) != 0 || (shared.rejected == 1) != (op == format.UpdateAfter) {
			t.Errorf("a shared table has %v, and rejected %d", shared.replay(), shared.rejected)
		}
	}
}

func TestARowThatRepeatsAUniqueKeyIsRejected(t *testing.T) {
	f := newFixture(t, false, true, 0)
	text := graph.IndexKey{Value: expr.NewColumn(1, types.Text.Type())}
	f.engine.SetIndexes(1, []*graph.Index{{ID: 2, Signature: "text", Keys: []graph.IndexKey{text}, Uniqueness: graph.UniqueAtOnce}})
	f.add(format.Insert, row{1, "a"})
	f.add(format.Insert, row{2, "b"})
	f.add(format.Insert, row{3, "a"})
	check(t, f.commit())
	f.add(format.Insert, row{1, "a"}) // no row is in its own way
	f.add(format.UpdateBefore, row{2, "b"})
	f.add(format.UpdateAfter, row{2, "a"})
	check(t, f.commit())
	if rows := f.replay(); f.rejected != 2 || !slices.Equal(rows, []row{{1, "a"}, {2, "b"}}) {
		t.Errorf("rejected %d rows, and kept %v", f.rejected, rows)
	}
}
