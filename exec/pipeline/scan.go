package pipeline

import (
	"cmp"

	"aurora-sql/catalog"
	"aurora-sql/exec/dataflow"
	"aurora-sql/exec/layout"
	"aurora-sql/exec/sharedscan"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/table"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// scan is a running Scan box. It reads one stream, by itself or from a shared scan.
type scan struct {
	set      *Scans
	progress *Progress
	node     *dataflow.Node
	spec     *graph.Scan
	stream   *stream.Stream
	planned  *catalog.Relation // the stream's definition when the query began
	from     int64             // the first position that it reads
	reader   *commitlog.Reader // nil while a shared scan serves it
	next     commitlog.Stamp   // of the train that peek has found
	scanSharing
	scanErasures

	// These are set if the pipeline has an overlay.
	writes    Writes
	written   *commitlog.Reader // of the transaction's own rows, which follow the history
	redefined *catalog.Relation // if the transaction has changed the definition
	stored    commitlog.Definition

	// These are for a scan of a table or a view.
	rows      contents.Overlay // what it starts with
	snapshot  *table.Snapshot  // charges a cursor with the memory of those rows
	shape     contents.Shape
	probes    []*probe
	treeBytes int64 // the memory of a tree that it has built for itself

	timeColumns []int
	watermarks  []int64 // the last of each time column, or nil if they have to be found in the log

	// These concern the train being pushed.
	isTick  bool // it was stored with no rows
	train   train.Train
	present []contents.Row // its rows, if it is of the contents that a continuous query starts with
	skipped train.Bitmap   // the rows already listed as late, which several boxes may find

	heads []train.Vector // shallow copies of the columns, to take the watermarks off history
}

func (s *scan) input() stream.Input {
	return stream.Input{Stream: s.stream, Box: s.node.Box, Spec: s.spec}
}

func (s *scan) newReader() (reader *commitlog.Reader) {
	if s.redefined != nil {
		reader = s.stream.Stored().NewReaderAs(s.stored, s.from, s.spec.Columns)
	} else {
		reader = s.stream.Stored().NewReader(s.from, s.spec.Columns)
	}
	reader.Hide(s.hidden)
	return reader
}

func (s *scan) nextFrom(reader *commitlog.Reader) (train.Train, error) {
	return layout.Read(reader, s.spec.Columns, cmp.Or(s.redefined, s.stream.Relation()))
}

// open starts a live scan, and tells the boxes the watermarks that stood before its first position.
func (s *scan) open() error {
	s.reader = s.newReader()
	marks := train.New(s.node.Box.Schema.Types())
	for _, column := range s.node.Box.Schema.TimeColumns() {
		marks.Columns[column].Watermark = s.stream.Stored().WatermarkAt(s.from-1, s.spec.Columns[column])
	}
	return s.node.Emit(marks)
}

// peek reports whether there is a train whose position is within a limit, or may be once a shared scan has got there.
func (s *scan) peek(limit int64) (ok bool, err error) {
	sub := s.subscriber.Load()
	if s.waiting = false; sub == nil {
		s.next, ok, err = s.reader.Peek(limit)
		return ok, err
	}
	if s.reader != nil { // it reads by itself what the shared scan had begun before it subscribed
		if s.next, ok, err = s.reader.Peek(min(limit, sub.From()-1)); ok || err != nil || limit < sub.From()-1 {
			return ok, err
		}
		s.reader.Close()
		s.reader = nil
	}
	var found sharedscan.Peeked
	if s.next, found = sub.Peek(limit); found == sharedscan.Detached {
		s.leaveShared()
		return s.peek(limit)
	}
	s.waiting = found == sharedscan.Pending
	return found != sharedscan.Nothing, nil
}

// pushNext reads the next live train and pushes it through the boxes.
func (s *scan) pushNext() error {
	s.set.boxes.Charge(s.node)
	defer s.set.boxes.Charge(nil)
	if err := s.read(); err != nil {
		return err
	}
	t := &s.train
	s.skipped, s.hasRead = s.skipped[:0], true
	t.Origins, s.set.current = origins(t.Len), s
	s.noteWatermarks(t)
	if s.watermarks == nil {
		if err := s.recallWatermarks(t); err != nil {
			return err
		}
	}
	if s.rewinds(t) {
		return s.node.EmitRewind(t)
	}
	return s.node.Emit(t)
}

// read takes the train that peek has found.
func (s *scan) read() (err error) {
	if s.reader == nil {
		t, isTick := s.subscriber.Load().Next()
		s.train, s.isTick = *t, isTick
	} else if s.train, err = s.nextFrom(s.reader); err == nil {
		s.isTick = s.train.Len == 0
	}
	return cmp.Or(err, s.checkColumns())
}

// checkColumns fails if DDL has dropped or retyped a column that is read. It allows a column that was already gone when
// this query began, which is read for the rows from before a change of its type.
func (s *scan) checkColumns() error {
	relation := s.stream.Relation()
	if relation == s.planned || s.redefined != nil {
		return nil
	}
	for i, slot := range s.spec.Columns {
		if slot == graph.CommitTime {
			continue
		}
		if was, is := s.planned.InSlot(slot), relation.InSlot(slot); was >= 0 && (is < 0 || !isStill(relation.Columns[is].Type, s.planned.Columns[was].Type)) {
			detail := "It has been dropped, or given another type."
			if relation.IsPersistent() {
				detail = "Its query has been replaced."
			}
			return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of %s "%s" is gone`, s.node.Box.Schema.Columns[i].Name, relation.Kind, relation.Name).
				WithDetail("%s", detail)
		}
	}
	return nil
}

// isStill ignores what a type's definition may have changed, such as its name.
func isStill(is, was types.Type) bool { return is.Kind == was.Kind && is.Mod() == was.Mod() }

// rewinds notes the watermarks of the train that a live scan has read, and reports whether any is lower than before.
func (s *scan) rewinds(t *train.Train) (lower bool) {
	for i, column := range s.timeColumns {
		watermark := t.Columns[column].Watermark
		lower, s.watermarks[i] = lower || watermark < s.watermarks[i], watermark
	}
	return lower
}

// recallWatermarks finds those that stood before a train, for a scan that has just started or has left a shared scan.
// If the train takes one back, the boxes are first shown the higher one: the scan may have skipped the train that raised it.
func (s *scan) recallWatermarks(t *train.Train) error {
	s.timeColumns = s.node.Box.Schema.TimeColumns()
	s.watermarks = make([]int64, len(s.timeColumns))
	marks, lower := train.New(t.Types()), false
	for i, column := range s.timeColumns {
		s.watermarks[i] = s.stream.Stored().WatermarkAt(s.progress.stamp.Position-1, s.spec.Columns[column])
		marks.Columns[column].Watermark = s.watermarks[i]
		lower = lower || t.Columns[column].Watermark < s.watermarks[i]
	}
	if !lower {
		return nil
	}
	return s.node.Emit(marks)
}

// rowNumbers serves as the Origins of every stored train that is no longer than it.
var rowNumbers = lists.UpTo[int32](4 * train.TargetRows)

func origins(rows int) []int32 {
	if rows <= len(rowNumbers) {
		return rowNumbers[:rows:rows]
	}
	return lists.UpTo[int32](rows)
}

// whole reads a row of the train being pushed again, with all the stream's columns. It gives nil if it
// cannot: damage to a column that the query does not read is not its concern.
func (s *scan) whole(row int) (*train.Train, int) {
	if len(s.present) > 0 {
		t := train.New(s.shape.Columns)
		s.shape.Decode(t.Columns, s.present[row])
		return layout.Shown(&train.Train{Columns: t.Columns, Len: 1}, s.shape.Place, s.stream.Relation()), 0
	}
	if s.reader == nil {
		return s.subscriber.Load().Whole(row)
	}
	return layout.Whole(s.reader, s.stream.Relation()), row
}

// wholePosition is the position of the row that whole last found, if that may be earlier than its train's, and otherwise 0.
func (s *scan) wholePosition() int64 {
	if sub := s.subscriber.Load(); sub != nil && s.reader == nil && len(s.present) == 0 {
		return sub.WholePosition()
	}
	return 0
}
