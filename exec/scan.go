package exec

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"aurora-sql/boxes"
	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
)

// scan feeds a pipeline from one stream.
type scan struct {
	node    *node
	spec    *graph.Scan
	stream  *stream
	planned *catalog.Relation // the stream's definition when the query began
	from    int64             // the first position that it reads
	reader  *commitlog.Reader // nil while a feed serves it
	written *commitlog.Reader // of a transaction's own rows, which follow the history
	next    commitlog.Stamp   // of the train that Peek found
	// These are set where its transaction has changed the definition, or will add output of a query.
	redefined *catalog.Relation
	stored    commitlog.Definition
	pending   *pending

	// rows is what a scan of contents starts with.
	rows     contents.Overlay
	snapshot *snapshot // which counts those rows, if they are a cursor's
	shape    contents.Shape
	partners []*partnerKeys // by column of the key, where a join chooses its values
	scanSharing
	timeColumns []int
	promised    []int64 // the last watermark of each, or nil if they are to be recalled

	// These concern the train being pushed.
	isTick  bool // it was stored with no rows
	train   train.Train
	present []contents.Row // its rows, if it is of the contents that a continuous query starts with
	skipped train.Bitmap   // the rows already listed as late, which several boxes may find

	heads []train.Vector // copies of the columns' heads, to take the watermarks off history
}

// rowNumbers serves as the Origins of every stored train that is no longer than it.
var rowNumbers = numberRows(4 * train.TargetRows)

func numberRows(count int) []int32 {
	numbers := make([]int32, count)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

func origins(rows int) []int32 {
	if rows <= len(rowNumbers) {
		return rowNumbers[:rows:rows]
	}
	return numberRows(rows)
}

// pushNext reads the next live train and pushes it through the boxes.
func (s *scan) pushNext() error {
	p := s.node.pipeline
	p.meter.switchTo(s.node)
	defer p.meter.switchTo(nil)
	if err := s.read(); err != nil {
		return err
	}
	t := &s.train
	s.skipped = s.skipped[:0]
	t.Origins, p.current = origins(t.Len), s
	s.noteWatermarks(t)
	if s.promised == nil {
		if err := s.recallWatermarks(t); err != nil {
			return err
		}
	}
	p.takingBack = s.takesBack(t)
	defer func() { p.takingBack = false }()
	return s.node.emit(t)
}

// read takes the train that peek has found.
func (s *scan) read() (err error) {
	if s.reader == nil {
		t, isTick := s.member.Load().next()
		s.train, s.isTick = *t, isTick
	} else if s.train, err = s.nextFrom(s.reader); err == nil {
		s.isTick = s.train.Len == 0
	}
	return cmp.Or(err, s.checkColumns())
}

func (s *scan) newReader() *commitlog.Reader {
	if s.redefined != nil {
		return s.stream.stored.NewReaderAs(s.stored, s.from, s.spec.Columns)
	}
	return s.stream.stored.NewReader(s.from, s.spec.Columns)
}

func (s *scan) nextFrom(reader *commitlog.Reader) (train.Train, error) {
	return nextTrain(reader, s.spec.Columns, cmp.Or(s.redefined, s.stream.relation()))
}

// whole finds a row of the train being pushed, with all the stream's columns. It gives nil if it
// cannot: damage to a column that the query does not read is not its concern.
func (s *scan) whole(row int) (*train.Train, int) {
	if len(s.present) > 0 {
		t := train.New(s.shape.Columns)
		s.shape.Decode(t.Columns, s.present[row])
		t.Len = 1
		return t, 0
	}
	if s.reader == nil {
		return s.member.Load().whole(row)
	}
	t, _ := s.reader.Whole()
	return t, row
}

// tracedPosition is that of the row which whole last found, if it may be earlier than its train's, and else 0.
func (s *scan) tracedPosition() int64 {
	if m := s.member.Load(); m != nil && s.reader == nil && len(s.present) == 0 {
		return m.source.position
	}
	return 0
}

// open starts a live scan, and tells the boxes the watermarks that stood before its first position.
func (s *scan) open() error {
	s.reader = s.newReader()
	marks := train.New(s.node.box.Schema.Types())
	for _, column := range s.node.box.Schema.TimeColumns() {
		marks.Columns[column].Watermark = s.stream.stored.WatermarkAt(s.from-1, s.spec.Columns[column])
	}
	return s.node.emit(marks)
}

// pushHistory pushes all that the stream has up to a position.
func (s *scan) pushHistory(position int64) error {
	s.reader = s.newReader()
	if err := s.pushUpTo(position); err != nil {
		return err
	}
	if s.written == nil {
		return s.emitPending(s.node.pipeline.began.time, s.pushPast)
	}
	s.reader.Close()
	s.reader, s.written = s.written, nil
	return s.pushUpTo(never)
}

func (s *scan) pushUpTo(position int64) error {
	for !s.node.finished {
		if ok, err := s.peek(position); err != nil || !ok {
			return err
		}
		stored, err := s.nextFrom(s.reader)
		if err := cmp.Or(err, s.checkColumns()); err != nil {
			return err
		}
		if err := s.pushPast(&stored); err != nil {
			return err
		}
	}
	return nil
}

// peek reports whether there is a train whose position is within a limit.
func (s *scan) peek(limit int64) (ok bool, err error) {
	m := s.member.Load()
	if s.starved = false; m == nil {
		s.next, ok, err = s.reader.Peek(limit)
		return ok, err
	}
	if s.reader != nil { // it reads by itself what the feed had begun before it joined
		if s.next, ok, err = s.reader.Peek(min(limit, m.from-1)); ok || err != nil || limit < m.from-1 {
			return ok, err
		}
		s.reader.Close()
		s.reader = nil
	}
	ok, expelled := m.peek(limit)
	if expelled {
		s.leave()
		return s.peek(limit)
	}
	return ok, nil
}

// checkColumns fails if a replaced query no longer has a column that is read. One that it never had
// is read for the rows from before the column changed its type.
func (s *scan) checkColumns() error {
	relation := s.stream.relation()
	if relation == s.planned || s.redefined != nil {
		return nil
	}
	for i, slot := range s.spec.Columns {
		if slot != graph.CommitTime && relation.InSlot(slot) < 0 && s.planned.InSlot(slot) >= 0 {
			return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of %s "%s" is gone`, s.node.box.Schema.Columns[i].Name, relation.Kind, relation.Name).
				WithDetail("Its query has been replaced.")
		}
	}
	return nil
}

// backfill gives a train that was stored before a column was added the default that the column had then.
func backfill(t *train.Train, at int, column catalog.Column) error {
	if column.Backfill == nil {
		return nil
	}
	value, err := codec.ParseBinary(column.Type, column.Backfill)
	if err != nil {
		return err
	}
	t.Columns = slices.Clone(t.Columns)
	t.Columns[at] = train.NewVector(t.Columns[at].Type)
	for range t.Len {
		t.Columns[at].AppendValue(value)
	}
	return nil
}

// pushContents pushes the rows that a table or a view had when the query began.
func (s *scan) pushContents() error {
	rows := s.rows.From(s.prefixes()...)
	defer s.dropContents()
	if s.node.box.Schema.Endless {
		return s.pushTraceable(rows)
	}
	return decodeRows(s.shape, rows, s.spec.Columns, s.node.emitUnlessFinished)
}

func (s *scan) dropContents() {
	if s.rows = (contents.Overlay{}); s.snapshot != nil {
		s.snapshot.release(s)
		s.snapshot = nil
	}
}

// pushTraceable pushes rows of contents so that one which fails can be shown whole.
func (s *scan) pushTraceable(rows iter.Seq2[contents.Row, int64]) error {
	p := s.node.pipeline
	defer func() { p.current, s.present = nil, nil }()
	noted := func(yield func(contents.Row, int64) bool) {
		for row, count := range rows {
			for range count {
				if s.present = append(s.present, row); !yield(row, 1) {
					return
				}
			}
		}
	}
	return decodeRows(s.shape, noted, s.spec.Columns, func(t *train.Train) (bool, error) {
		defer func() { t.Origins, s.present = nil, s.present[:0] }()
		t.Origins, p.current = origins(t.Len), s
		return s.node.emitUnlessFinished(t)
	})
}

// emitUnlessFinished is emit for a source that has to be told when to stop.
func (n *node) emitUnlessFinished(t *train.Train) (more bool, err error) {
	err = n.emit(t)
	return !n.finished, err
}

// pushPast pushes a stored train as history, in which no row is late.
func (s *scan) pushPast(t *train.Train) error {
	s.heads = slices.Grow(s.heads[:0], len(t.Columns))[:len(t.Columns)]
	s.train = train.Train{Columns: s.train.Columns[:0], Len: t.Len}
	for i, column := range t.Columns {
		s.heads[i] = *column
		s.heads[i].Watermark, s.heads[i].Arrivals = train.NoWatermark, nil
		s.train.Columns = append(s.train.Columns, &s.heads[i])
	}
	return s.node.emit(&s.train)
}

// emit sends a train from a box that has no input.
func (n *node) emit(t *train.Train) error {
	if n.finished {
		return nil
	}
	n.rowsIn.Add(int64(t.Len))
	if err := n.Send(0, t); !errors.Is(err, boxes.ErrSatisfied) {
		return err
	}
	return n.finish()
}

// pushFinite runs, one after another, the sources that end. They go before any live input, so that
// a join has the whole of a finite side when the first endless row comes. System has the rows of system views.
func (p *pipeline) pushFinite(position int64, system map[*graph.Box][]*train.Train) error {
	defer p.meter.switchTo(nil)
	for _, n := range p.nodes {
		if len(n.box.Inputs) > 0 || n.box.Schema.Endless || p.finished() {
			continue
		}
		p.meter.switchTo(n)
		if err := p.drain(n, position, system[n.box]); err != nil {
			return err
		}
	}
	return nil
}

func (p *pipeline) drain(n *node, position int64, system []*train.Train) (err error) {
	switch s := p.scanAt(n.box); {
	case n.operator != nil:
		return n.end(0)
	case s == nil:
		for i := 0; i < len(system) && err == nil && !n.finished; i++ {
			err = n.emit(system[i])
		}
	case s.spec.Contents != nil:
		err = s.pushContents()
	default:
		err = s.pushHistory(position)
	}
	if err != nil || n.finished {
		return err
	}
	return n.finish()
}

// openLive starts the live scans. Tables and views give their rows at once, and streams nothing new.
func (p *pipeline) openLive() error {
	for _, s := range p.live {
		if s.spec.Contents != nil {
			if err := s.pushContents(); err != nil {
				return err
			}
		}
	}
	p.direct = false
	silent := p.silent
	defer func() { p.silent = silent }()
	p.silent = true
	for _, s := range p.live {
		if err := s.open(); err != nil {
			return err
		}
	}
	return nil
}
