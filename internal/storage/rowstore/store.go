// Package rowstore keeps the rows that a box holds back, and finds them again by time.
//
// A Store copies rows into chunks, each a small train, and names each row by a reference that stays
// good until the row is freed. Chunks that empty are dropped and sparse ones are merged, so memory
// follows the live rows. A Queue gives references back in time order, an Index finds them by key
// and time, and Chains by key alone.
package rowstore

import (
	"math"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Ref names a stored row. References count up from 0, and those of freed rows are used again first,
// so they can index slices that hold more about each row.
type Ref = int32

// None is the reference to no row.
const None Ref = -1

// Store holds rows, with their arrival watermarks.
type Store struct {
	types  []types.Type
	chunks []chunk
	tail   int32   // the chunk that is being filled, or None
	unused []int32 // chunks that have no rows
	spare  chunk   // the memory of the last chunk to be dropped

	places []place // by reference
	free   []Ref
	dead   int // freed rows that still take room in a chunk
	bytes  int // of all the chunks

	least leastTimes

	view    train.Train
	located Located
	widths  []int
	rows    []int32
}

type chunk struct {
	rows   *train.Train
	refs   []Ref        // for each row, None once it is freed
	sent   train.Bitmap // see MarkSent
	live   int
	text   int // bytes in its strings
	digits int // bytes that its decimals point to
	bytes  int
}

type place struct {
	chunk, row int32
	width      uint32
}

// New returns an empty store for rows of the given columns.
func New(columns []graph.Column) *Store {
	schema := graph.Schema{Columns: columns}
	return &Store{types: schema.Types(), tail: None, least: newLeastTimes(schema.TimeColumns())}
}

// Len is the number of rows held.
func (s *Store) Len() int { return len(s.places) - len(s.free) }

// Span is one more than the greatest reference given out.
func (s *Store) Span() int { return len(s.places) }

// At finds a row. The answer is good until the next Add or Free.
func (s *Store) At(ref Ref) (t *train.Train, row int) {
	at := &s.places[ref]
	return s.chunks[at.chunk].rows, int(at.row)
}

// Width is the number of bytes in a row's strings.
func (s *Store) Width(ref Ref) int { return int(s.places[ref].width) }

// Add copies the given rows of a train and appends their references to refs. Columns has the train's
// column for each of the store's.
func (s *Store) Add(refs []Ref, from *train.Train, columns []int, rows []int32) []Ref {
	base := len(refs)
	refs = s.newRefs(refs, len(rows))
	s.setView(from, columns)
	s.fill(refs[base:], from, columns, rows)
	return refs
}

// setView points s.view at the given columns of a train.
func (s *Store) setView(from *train.Train, columns []int) {
	s.view.Columns = s.view.Columns[:0]
	for _, column := range columns {
		s.view.Columns = append(s.view.Columns, from.Columns[column])
	}
}

// fill copies rows of s.view into the store, under the new references.
func (s *Store) fill(refs []Ref, from *train.Train, columns []int, rows []int32) {
	s.widths = Widths(s.widths[:0], from, columns, rows)
	for i, ref := range refs {
		s.places[ref].width = uint32(min(s.widths[i], math.MaxInt32))
	}
	s.copyIn(&s.view, rows, refs)
}

// Widths appends, for each of the given rows, the number of bytes in its strings in some columns.
func Widths(widths []int, t *train.Train, columns []int, rows []int32) []int {
	base := len(widths)
	widths = slices.Grow(widths, len(rows))[:base+len(rows)]
	added := widths[base:]
	clear(added)
	for _, column := range columns {
		if v := t.Columns[column]; v.Type.Layout() == types.Strings {
			for i, row := range rows {
				added[i] += int(v.Offsets[row+1] - v.Offsets[row])
			}
		}
	}
	return widths
}

// newRefs appends so many unused references.
func (s *Store) newRefs(refs []Ref, count int) []Ref {
	for ; count > 0 && len(s.free) > 0; count-- {
		refs = append(refs, s.newRef())
	}
	first := len(s.places)
	s.places = lists.Extend(s.places, first+count)
	for i := range count {
		refs = append(refs, Ref(first+i))
	}
	return refs
}

func (s *Store) newRef() Ref {
	if last := len(s.free) - 1; last >= 0 {
		ref := s.free[last]
		s.free = s.free[:last]
		return ref
	}
	s.places = lists.Extend(s.places, len(s.places)+1)
	return Ref(len(s.places) - 1)
}

// copyIn copies rows to the tail, starting new chunks as it fills, and points their references there.
func (s *Store) copyIn(from *train.Train, rows []int32, refs []Ref) {
	for len(rows) > 0 {
		if s.tail == None || s.chunks[s.tail].full() {
			s.startChunk()
		}
		c := &s.chunks[s.tail]
		n := 0
		for ; n < len(rows) && !c.full(); n++ {
			at := &s.places[refs[n]]
			at.chunk, at.row = s.tail, int32(len(c.refs))
			c.refs, c.text = append(c.refs, refs[n]), c.text+int(at.width)
		}
		c.rows.AppendRows(from, rows[:n])
		c.live += n
		c.countDigits(c.rows.Len - n)
		s.account(c, c.rows.Footprint()+lists.Footprint(c.refs)+c.digits)
		s.least.invalidate(s.tail)
		rows, refs = rows[n:], refs[n:]
	}
}

func (c *chunk) full() bool { return len(c.refs) >= train.TargetRows || c.text >= train.TargetBytes }

// countDigits adds up the memory of the large numerics from row first on.
func (c *chunk) countDigits(first int) {
	for _, column := range c.rows.Columns {
		for row := first; row < len(column.Decimals); row++ {
			c.digits += column.Decimals[row].Footprint()
		}
	}
}

func (s *Store) account(c *chunk, bytes int) {
	s.bytes += bytes - c.bytes
	c.bytes = bytes
}

func (s *Store) startChunk() {
	c := s.spare
	if s.spare = (chunk{}); c.rows == nil {
		c.rows = train.New(s.types)
		if s.tail != None {
			reserveLike(c.rows, s.chunks[s.tail].rows)
			c.refs = make([]Ref, 0, train.TargetRows)
		}
	}
	if last := len(s.unused) - 1; last >= 0 {
		s.tail, s.unused = s.unused[last], s.unused[:last]
		s.chunks[s.tail] = c
	} else {
		s.tail, s.chunks = int32(len(s.chunks)), append(s.chunks, c)
	}
}

// reserveLike gives an empty train room for what a full one holds, so that it need not grow by steps.
func reserveLike(t, full *train.Train) {
	for i, v := range t.Columns {
		like := full.Columns[i]
		v.Ints, v.Floats = slices.Grow(v.Ints, len(like.Ints)), slices.Grow(v.Floats, len(like.Floats))
		v.Decimals = slices.Grow(v.Decimals, len(like.Decimals))
		v.Intervals = slices.Grow(v.Intervals, len(like.Intervals))
		v.Offsets = slices.Grow(v.Offsets, len(like.Offsets))
		v.Bytes = slices.Grow(v.Bytes, min(len(like.Bytes)+len(like.Bytes)/32, train.TargetBytes))
	}
}

// Free drops rows.
func (s *Store) Free(refs []Ref) {
	s.free = append(s.free, refs...)
	s.dead += len(refs)
	for _, ref := range refs {
		at := s.places[ref]
		c := &s.chunks[at.chunk]
		c.refs[at.row] = None
		s.least.forget(at.chunk, c.rows, int(at.row))
		if c.live--; c.live == 0 {
			s.dropChunk(at.chunk)
		}
	}
	if s.Len() == 0 && s.Span() > 4*train.TargetRows {
		s.Reset()
	} else if s.dead > 2*s.Len()+train.TargetRows {
		s.compact()
	}
}

// dropChunk drops a chunk that has no live rows.
func (s *Store) dropChunk(number int32) {
	c := &s.chunks[number]
	s.dead -= len(c.refs)
	if c.text <= 2*train.TargetBytes {
		c.rows.Reset()
		s.spare = chunk{rows: c.rows, refs: c.refs[:0], sent: c.sent[:0]}
	}
	s.account(c, 0)
	if *c = (chunk{}); number == s.tail {
		s.tail = None
	}
	s.unused = append(s.unused, number)
	s.least.invalidate(number)
}

// compact moves the rows of chunks that are mostly dead to the tail.
func (s *Store) compact() {
	var refs []Ref
	for number := range int32(len(s.chunks)) {
		c := s.chunks[number]
		if number == s.tail || 2*c.live >= len(c.refs) {
			continue
		}
		s.rows, refs = s.rows[:0], refs[:0]
		for row, ref := range c.refs {
			if ref != None {
				s.rows, refs = append(s.rows, int32(row)), append(refs, ref)
			}
		}
		s.copyIn(c.rows, s.rows, refs)
		for i, row := range s.rows {
			if c.sent.Has(int(row)) {
				s.MarkSent(refs[i : i+1])
			}
		}
		s.dead += len(refs)
		s.dropChunk(number)
	}
}

// Reset drops all the rows and their memory.
func (s *Store) Reset() {
	*s = Store{types: s.types, tail: None, least: newLeastTimes(s.least.columns)}
}

// Archive saves the rows, or restores them into an empty store.
func (s *Store) Archive(a *state.Archive) *state.IDs { return s.archive(a, s.Add) }

func (s *Store) archive(a *state.Archive, add func([]Ref, *train.Train, []int, []int32) []Ref) *state.IDs {
	refs, buffer := a.IDs(s.Span(), s.free), train.New(s.types)
	columns := lists.UpTo[int](len(s.types))
	a.Rows(refs, state.Rows{
		Buffer: buffer, Width: s.Width,
		Gather:  func(batch []Ref) { s.Gather(buffer, batch) },
		Restore: func() { s.rows = add(s.rows[:0], buffer, columns, lists.UpTo[int32](buffer.Len)) },
	})
	s.archiveSent(a, refs)
	return refs
}

// Bytes is the memory that the store has reserved.
func (s *Store) Bytes() int {
	size := s.bytes + lists.Footprint(s.chunks) + lists.Footprint(s.places) + lists.Footprint(s.free)
	if s.spare.rows != nil {
		size += s.spare.rows.Footprint()
	}
	return size
}
