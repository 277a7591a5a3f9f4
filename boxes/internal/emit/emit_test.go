package emit

import (
	"errors"
	"slices"
	"testing"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

var times = graph.Schema{Endless: true, Columns: []graph.Column{{Type: types.Int8.Type(), IsTime: true}}}

func appendTimes(to *train.Train, list ...int64) {
	for _, time := range list {
		to.AppendValues(train.Int(types.Int8, time))
	}
}

// trains notes the length and the watermark of each train.
type trains struct {
	boxtest.Discard
	sent      [][2]int64
	rewinding bool
}

func (o *trains) Send(_ int, t *train.Train) error {
	o.sent = append(o.sent, [2]int64{int64(t.Len), t.Columns[0].Watermark})
	return nil
}

func (o *trains) IsRewinding() bool { return o.rewinding }

func TestAWatermarkGoesOutWithTheLastRowsAndOnlyWhenItMoves(t *testing.T) {
	out := &trains{}
	b := NewBuffer(times, out)
	finish := func(watermark int64) { boxtest.NoError(t, b.Finish(func(int) int64 { return watermark })) }
	finish(5)
	appendTimes(b.Rows, 6, 7)
	boxtest.NoError(t, b.MakeRoom(train.TargetRows-2))
	boxtest.NoError(t, b.MakeRoom(train.TargetRows-1))
	appendTimes(b.Rows, 8)
	finish(9)
	finish(9)
	finish(3)
	out.rewinding = true
	finish(4)
	if want := [][2]int64{{0, 5}, {2, 5}, {1, 9}, {0, 4}}; !slices.Equal(out.sent, want) {
		t.Errorf("sent trains of lengths and watermarks %v, want %v", out.sent, want)
	}
}

func TestARowThatFailsTwiceIsRejectedOnceAndLeftOut(t *testing.T) {
	out, cause := boxtest.NewRecorder(t, times), errors.New("overflow")
	r := NewResults(times, out)
	appendTimes(r.Rows, 1, 2, 3)
	boxtest.NoError(t, r.LeaveOut([]eval.RowError{{Row: 1, Err: cause}, {Row: 1, Err: cause}}))
	boxtest.NoError(t, r.Flush())
	if out.ExpectLines([]string{"1 ", "3 "}); len(out.Rejected) != 1 {
		t.Errorf("rejected %v", out.Rejected)
	}
}

func storedRow(time int64) (*rowstore.Store, rowstore.Ref) {
	store, rows := rowstore.New(times.Columns), train.New(times.Types())
	appendTimes(rows, time)
	return store, store.Add(nil, rows, []int{0}, []int32{0})[0]
}

func TestChangesAreSentWithTheirDiffs(t *testing.T) {
	store, ref := storedRow(7)
	out := boxtest.NewView(t, times)
	c := NewChanges(times, out, store)
	boxtest.NoError(t, errors.Join(c.Put(ref, train.Insertion, train.TargetRows+2), c.Put(ref, train.Retraction, train.TargetRows)))
	boxtest.NoError(t, c.Flush())
	out.ExpectLines([]string{"7 ", "7 "})
}

func TestAFailureIsRetractedWithItsCause(t *testing.T) {
	store, ref := storedRow(7)
	out := boxtest.NewRecorder(t, times)
	var failures Failures
	boxtest.NoError(t, errors.Join(failures.Reject(out, 1, store, ref, errors.New("one")), failures.Reject(out, 2, store, ref, errors.New("two"))))
	boxtest.NoError(t, failures.Retract(out, 1, store, ref))
	if len(out.Rejected) != 1 || out.Rejected[0].Error() != "two" || failures[1] != nil {
		t.Errorf("the outlet has %v and the box %v, want only the second failure", out.Rejected, failures)
	}
}
