package sharedscan_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"aurora-sql/catalog"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/exec/sharedscan"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/tuning"
)

type row = exectest.Row

// query is a consumer that reads only when its test says so.
type query struct {
	sharedscan.Consumer
	*sharedscan.Subscriber
	woken   atomic.Bool
	marks   []sharedscan.Mark
	skipped int64
}

func (q *query) Wake()                    { q.woken.Store(true) }
func (q *query) Marks() []sharedscan.Mark { return q.marks }
func (q *query) CountSkipped(rows int64)  { q.skipped += rows }
func (*query) IsAwaited() bool            { return false }

// drain reads all that has been dispatched, and goes to sleep.
func (q *query) drain(head int64) (rows []row) {
	for {
		if _, found := q.Peek(head); found != sharedscan.Ready {
			q.woken.Store(false)
			q.Sleep()
			return rows
		}
		t, _ := q.Next()
		rows = append(rows, exectest.Rows(t)...)
	}
}

type fixture struct {
	*exectest.Database
	input stream.Input
	scan  *sharedscan.Scan
}

func newFixture(t *testing.T) fixture {
	db := exectest.NewDatabase(t)
	shared := db.Runtime(tuning.Always)
	input := exectest.Input(exectest.Attach(shared, db.Create(catalog.Stream, "s")))
	return fixture{db, input, shared.SharedScans.Follow(input.Stream)}
}

func (f fixture) subscribe(key *sharedscan.Key, marks ...sharedscan.Mark) *query {
	q, head := &query{marks: marks}, f.Log.Head().Position
	q.Subscriber = f.scan.Subscribe(q, sharedscan.Request{Columns: f.input.Spec.Columns, Types: f.input.Box.Schema.Types(), Key: key}, head+1, false)
	synctest.Wait()
	q.drain(head)
	return q
}

func (f fixture) write(rows ...row) int64 {
	defer synctest.Wait()
	return f.Append(f.input.Stream.Relation(), rows...)
}

func TestASubscriberIsWokenOnlyByItsKeyOrItsMark(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		all := f.subscribe(nil)
		one := f.subscribe(sharedscan.KeyOf(f.input, exectest.KeyIs(1)))
		two := f.subscribe(sharedscan.KeyOf(f.input, exectest.KeyIs(2)), sharedscan.Mark{Slot: exectest.Time, Watermark: 10})

		head := f.write(row{1, 1, 0}, row{2, 3, 0}, row{3, 1, 0})
		if through, asleep := two.SleptThrough(head); two.woken.Load() || !asleep || through != head || two.Uncounted() != 3 {
			t.Fatal("a subscriber did not sleep through the rows of other keys")
		}
		exectest.ExpectRows(t, one.drain(head), row{1, 1, 0}, row{3, 1, 0})
		exectest.ExpectRows(t, all.drain(head), row{1, 1, 0}, row{2, 3, 0}, row{3, 1, 0})

		head = f.write(row{10, 3, 0})
		if one.woken.Load() || !two.woken.Load() {
			t.Fatal("the watermark woke the wrong subscribers")
		}
		if exectest.ExpectRows(t, two.drain(head)); two.skipped != 4 {
			t.Errorf("%d rows were counted as skipped, want 4", two.skipped)
		}
	})
}

func TestASubscriberThatFallsBehindReadsOnByItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		q := f.subscribe(nil)
		q.drain(f.write(row{0, 0, 0}))
		var head int64
		for time := range int64(10) {
			head = f.write(slices.Repeat([]row{{1 + time, 0, 0}}, 500)...)
		}
		if _, found := q.Peek(head); found != sharedscan.Detached {
			t.Fatalf("Peek gives %v, not Detached", found)
		}
		reader := q.Resume()
		defer reader.Close()
		_, _, err := reader.Peek(head)
		exectest.Check(t, err)
		next, err := reader.Next()
		exectest.Check(t, err)
		exectest.ExpectRows(t, exectest.Rows(next)[:1], row{1, 0, 0})
	})
}
