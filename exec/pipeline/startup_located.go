package pipeline

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/dataflow"
	"aurora-sql/exec/table"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// Located is the pipeline of a stored query whose scans know where to start. Prime, or Pipeline.Replay, ends this
// stage. The other methods are adjustments that may come first.
type Located struct {
	runtime  *Runtime
	query    *Query
	boxes    *dataflow.Network
	progress *Progress
	scans    *Scans
	result   *result
}

// SkipDeleted has the scans start no earlier than the log now does.
func (l *Located) SkipDeleted() {
	for _, s := range l.scans.live {
		s.from = max(s.from, s.stream.Stored().First())
	}
}

// SendDifference has the query of a view send, at the position where it
// catches up, only how its rows differ from those that the view had when the query began.
func (l *Located) SendDifference(view *table.Heap) error {
	old, err := view.RowsAt(l.progress.began.Position)
	if err == nil {
		err = l.result.gather()
	}
	if err != nil {
		return err
	}
	return view.EachTrain(old, func(t *train.Train) error {
		t.Diffs = slices.Repeat([]int8{-1}, t.Len)
		return l.result.gathered.Push(0, t)
	})
}

// LocateLookups is for a pipeline that replays a stored query through a position. If it follows the
// writes, it starts each table early enough that every replayed row looks up what it did the first time, but no
// earlier than lookedUpFrom says. It returns the name of a relation that no longer has all that is needed, or "".
func (l *Located) LocateLookups(position int64, lookedUpFrom func(id uint64) int64) (expired string, _ error) {
	earliest := position + 1
	for _, s := range l.scans.live {
		if s.spec.Contents != nil {
			continue
		}
		earliest = min(earliest, s.from)
		if has, err := s.stream.HasRowsBetween(s.from, s.stream.RetainedFrom(l.runtime.Now())); has {
			return s.spec.Name, err
		}
	}
	if !l.scans.options.FollowsWrites || len(l.query.Graph.LookedUp()) == 0 {
		return "", nil
	}
	l.query.Lookups = map[uint64]int64{}
	for _, s := range l.scans.live {
		if s.spec.Contents == nil {
			continue
		}
		l.query.Lookups[s.spec.Stream] = min(position, max(earliest-1, lookedUpFrom(s.spec.Stream)))
		if s.from = s.contentsAt() + 1; s.stream.Stored().First() > s.from {
			return s.spec.Name, nil
		}
	}
	return "", nil
}

// Prime does all that comes before the first Step: it pushes the present rows of tables, and
// the inputs that end, with their history through a position. Any results are stamped with position 1.
// View is the relation that the query writes, in case it keeps rows from the query before it, or nil to keep none.
func (l *Located) Prime(history int64, view *catalog.Relation) error {
	if err := l.scans.takeContents(); err != nil {
		return err
	}
	l.progress.stamp, l.progress.silent = commitlog.Stamp{Position: 1, Time: l.earliestInput()}, l.progress.sendFrom > 1
	if view != nil {
		if err := l.takeKeptRows(view); err != nil {
			return err
		}
	}
	return l.scans.open(history)
}

// earliestInput is the time of the first commit that the query reads.
func (l *Located) earliestInput() int64 {
	began := l.progress.began
	earliest := began.Time
	for _, s := range l.scans.live {
		reader := s.stream.Stored().NewReader(s.from, nil)
		if stamp, ok, _ := reader.Peek(began.Position); ok { // the scan itself will meet any error
			earliest = min(earliest, stamp.Time)
		}
		reader.Close()
	}
	return earliest
}
