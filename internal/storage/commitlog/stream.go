package commitlog

import (
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// CommitTime is the number of the hidden column _time.
const CommitTime = -2

// Definition is what the log needs to know of a stream.
type Definition struct {
	Name      string       `json:"name,omitempty"` // for messages
	Columns   []types.Type `json:"columns"`
	EventTime int          `json:"event_time"` // a column, or negative for none
	Slack     int64        `json:"slack"`
	MaxAhead  int64        `json:"max_ahead"`           // negative for no limit
	MaxBytes  int64        `json:"max_bytes,omitempty"` // the size to which the stream is trimmed, or 0
	Required  Required     `json:"required,omitzero"`
	// MaxStep is the furthest that one row may move the watermark, 0 for no limit, or ProportionalStep.
	MaxStep int64 `json:"max_step,omitempty"`
	// BehindClock keeps the watermark behind the clock, by Slack and ClockMargin together.
	BehindClock bool  `json:"behind_clock,omitempty"`
	ClockMargin int64 `json:"clock_margin,omitempty"`
	// LocalClock is set if the event times are local times, without a zone, rather than instants.
	LocalClock *LocalClock `json:"local_clock,omitempty"`
	// A derived stream is filled by its Writer, and stores the watermarks of its TimeColumns.
	Derived     bool  `json:"derived"`
	TimeColumns []int `json:"time_columns"`
}

// Required names the last column that every committed row must have, because it is NOT NULL.
type Required struct {
	Columns int    `json:"columns"` // the number of columns up to and including it
	Name    string `json:"name"`
}

// normalized returns a private copy, in which TimeColumns is set for an input stream too.
func (d Definition) normalized() *Definition {
	d.Columns, d.TimeColumns = slices.Clone(d.Columns), slices.Clone(d.TimeColumns)
	if !d.Derived {
		d.TimeColumns = nil
		if d.EventTime >= 0 {
			d.TimeColumns = []int{d.EventTime}
		}
	}
	return &d
}

// check fails if the definition is invalid, or cannot replace old, which may be nil.
func (d *Definition) check(old *Definition) error {
	notTime := func(i int) bool { return i < 0 || i >= len(d.Columns) || d.Columns[i].Layout() != types.Ints }
	if d.Slack < 0 || slices.ContainsFunc(d.TimeColumns, notTime) {
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "a stream's slack or time column is invalid")
	}
	sameLayout := func(a, b types.Type) bool { return a.Layout() == b.Layout() }
	if old != nil && (d.Derived != old.Derived || !slices.Equal(d.TimeColumns, old.TimeColumns) ||
		!slices.EqualFunc(d.Columns[:min(len(d.Columns), len(old.Columns))], old.Columns, sameLayout)) {
		return sqlerr.Unsupported("changing the time column or the existing columns of a stream")
	}
	return nil
}

// checkTrain checks that a train suits the stream. It may lack columns that have since been added.
func (d *Definition) checkTrain(t *train.Train, derived bool) error {
	fits := d.Derived == derived && len(t.Columns) <= len(d.Columns) &&
		slices.EqualFunc(t.Columns, d.Columns[:len(t.Columns)], func(v *train.Vector, column types.Type) bool {
			return v.Type.Layout() == column.Layout() && v.Len() >= t.Len
		}) &&
		!slices.ContainsFunc(d.TimeColumns, func(i int) bool { return i >= len(t.Columns) })
	if !fits {
		return sqlerr.New(sqlerr.InternalError, "rows of %v do not suit the stream they were written to", t.Types())
	}
	return nil
}

// Stream holds the stored rows of one stream, table or materialized view.
type Stream struct {
	id          uint64
	log         *Log
	def         atomic.Pointer[Definition]
	visible     atomic.Pointer[point] // readers stop here
	dropped     atomic.Bool
	erasures    atomic.Pointer[Erasures] // changed under log.mu
	firstTime   atomic.Pointer[firstTime]
	dropPending bool        // its drop has a position, but may not be durable; under log.mu
	pendingDef  *Definition // its newest definition that has a position, durable or not; under log.mu
	synced      int64       // the offset up to which its segments are durable; under log.checkpointing

	mu          sync.Mutex
	start       *point // what came before has been trimmed
	tip         *point // the end of what is written; for an input it changes only under log.mu too
	segments    []segment
	sealed      bool     // the next commit starts a segment
	seekPoints  []*point // where a search can start in the newest segment
	subscribers []*func()
}

func newStream(l *Log, id uint64, def *Definition) *Stream {
	origin := &point{
		Greatest:   train.NoWatermark,
		Watermarks: slices.Repeat([]int64{train.NoWatermark}, len(def.TimeColumns)),
	}
	s := &Stream{id: id, log: l, start: origin, tip: origin}
	s.def.Store(def)
	s.visible.Store(origin)
	return s
}

// Last is the stamp of the newest visible train, or zero if there has been none.
func (s *Stream) Last() Stamp { return s.visible.Load().Last }

// First is the oldest position from which the stream can be read. It is 1 until a Trim.
func (s *Stream) First() int64 { return s.oldest().Last.Position + 1 }

// Rows is the number of rows that are stored, and not erased.
func (s *Stream) Rows() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	end := s.visible.Load().Rows
	removed, _ := s.removedFrom(s.start)
	return max(end-s.start.Rows-removed-s.Erasures().orNone().Rows.count(s.start.Rows, end), 0)
}

// RowsAfter counts the stored rows of the commits after a position, with any that have been erased.
func (s *Stream) RowsAfter(position int64) int64 {
	p, _, _ := s.seek(func(last Stamp, _ int64) bool { return last.Position <= position })
	return s.visible.Load().Rows - p.Rows
}

// Bytes is the space that the stored rows take.
func (s *Stream) Bytes() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, removed := s.removedFrom(s.start)
	return s.visible.Load().Bytes - s.start.Bytes - removed
}

// Written counts all the rows and bytes ever written to the stream, trimmed or not.
func (s *Stream) Written() (rows, bytes int64) {
	end := s.visible.Load()
	return end.Rows, end.Bytes
}

func (s *Stream) oldest() *point {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.start
}

// Watermark is the watermark of the event time or, for a stream without one, the time of its last commit.
func (s *Stream) Watermark() int64 {
	column := s.def.Load().EventTime
	if column < 0 {
		column = CommitTime
	}
	return s.watermark(s.visible.Load(), column)
}

// WatermarkAt is a column's watermark after all commits up to and including a position.
//
// Like PositionAtCommitTime and PositionAtEventTime, it cannot fail. After a read error they return an earlier answer,
// which is safe, and leave the error to the reader that starts there.
func (s *Stream) WatermarkAt(position int64, column int) int64 {
	if end := s.visible.Load(); end.Last.Position <= position {
		return s.watermark(end, column)
	}
	p, _, _ := s.seek(func(last Stamp, _ int64) bool { return last.Position <= position })
	if p.Last.Position > position { // it has been trimmed
		return train.NoWatermark
	}
	return s.watermark(p, column)
}

// GreatestAt is the greatest value that any time column has had in the commits through a position.
func (s *Stream) GreatestAt(position int64) (int64, error) {
	p, _, err := s.seek(func(last Stamp, _ int64) bool { return last.Position <= position })
	return p.Greatest, err
}

func (s *Stream) watermark(p *point, column int) int64 {
	if column == CommitTime && p.Last.Position > 0 {
		return p.Last.Time
	}
	if i := slices.Index(s.def.Load().TimeColumns, column); i >= 0 {
		return p.Watermarks[i]
	}
	return train.NoWatermark
}

// PositionAtCommitTime is the position of the first commit to the stream at or after t, or the one after Last if there
// is none. If that commit has been trimmed, the result is some trimmed position.
func (s *Stream) PositionAtCommitTime(t int64) int64 {
	return s.positionAfter(func(last Stamp, _ int64) bool { return last.Time < t })
}

// positionAfter is the position of the first commit that is not skipped. If that commit has been trimmed, it is the
// last trimmed position.
func (s *Stream) positionAfter(skip skipFunc) int64 {
	if start := s.oldest(); start.Offset > 0 && !skip(start.Last, start.Greatest) {
		return start.Last.Position
	}
	_, position, _ := s.seek(skip)
	return position
}

// SeekCommitTime is PositionAtCommitTime among the stored commits only. It also returns any read error that made its
// answer too early.
func (s *Stream) SeekCommitTime(t int64) (int64, error) {
	_, position, err := s.seek(func(last Stamp, _ int64) bool { return last.Time < t })
	return position, err
}

// PositionAtEventTime is the position of the first commit by which some row has a time column at or past t. In other
// respects it is like PositionAtCommitTime, which it uses for a stream with no time column.
func (s *Stream) PositionAtEventTime(t int64) int64 {
	if len(s.def.Load().TimeColumns) == 0 {
		return s.PositionAtCommitTime(t)
	}
	return s.positionAfter(func(_ Stamp, greatest int64) bool { return greatest < t })
}

// Subscribe arranges for wake to be called when more of the stream becomes visible, or the stream is dropped. wake must
// not block. A commit in progress may still call it after cancel returns.
func (s *Stream) Subscribe(wake func()) (cancel func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subscribers = append(s.subscribers, &wake)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.subscribers = slices.DeleteFunc(slices.Clone(s.subscribers), func(f *func()) bool { return f == &wake })
	}
}

func (s *Stream) wake() {
	s.mu.Lock()
	subscribers := s.subscribers
	s.mu.Unlock()
	for _, wake := range subscribers {
		(*wake)()
	}
}
