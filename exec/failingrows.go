package exec

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/sketch"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
)

// The boxes of a continuous query always leave out a row that fails, so its result is that of the sound
// rows. A materialized view and an EMIT CHANGES cursor also count the failing rows as they are added and
// taken back, and give an error in place of that result while there are any.

const (
	// maxExamples is how many failing rows are kept as they came.
	maxExamples = 16
	// maxFailureText is how much is kept of a failure's message, of its detail, and of its row.
	maxFailureText = 600
	// countedBytes is about what an entry of failingRows.counted takes.
	countedBytes = 40
)

// rowFailure describes a row that cannot be computed. It never changes once it has been shown.
type rowFailure struct {
	code            sqlerr.Code
	message, detail string
	values          string // as the failing box saw them
	// These are set if the row could be traced to a stored one.
	relation, stored string
	lookedUp         bool // what failed is something that it looked up
}

// key is the same for a row's addition and its retraction, only one of which may have been traced.
func (f *rowFailure) key() string {
	return strings.Join([]string{string(f.code), f.message, f.detail, f.values}, "\x00")
}

func failureOf(key string) *rowFailure {
	parts := strings.SplitN(key, "\x00", 4)
	return &rowFailure{code: sqlerr.Code(parts[0]), message: parts[1], detail: parts[2], values: parts[3]}
}

func (f *rowFailure) archive(a *state.Archive) {
	for _, text := range []*string{(*string)(&f.code), &f.message, &f.detail, &f.values, &f.relation, &f.stored} {
		state.String(a, text)
	}
	state.Bool(a, &f.lookedUp)
}

// failingRows is the multiset of a query's rows that fail now.
type failingRows struct {
	all      sketch.Multiset
	examples []rowFailure // some of them, the oldest first
	// stuck is the failure of the first row that looked up something which was failing. Nothing takes that row back.
	stuck []rowFailure
	// presumed says that it began empty at a checkpoint which had counted no error, but may have missed some.
	presumed bool
	// counted then has the hashes of the rows in all, to tell them from those that were missed.
	counted map[uint64]int64

	changed bool         // since the last commit ended
	since   int64        // the position of the first change
	count   atomic.Int64 // as of the last commit, for other goroutines
}

// add counts a row or its retraction. It ignores the retraction of one that was never counted, and then gives false.
func (r *failingRows) add(f rowFailure, diff int8) bool {
	if r.presumed && !r.track(xxh3.HashString(f.key()), int64(diff)) {
		return false
	}
	r.all.Add(f.key(), int64(diff))
	if diff < 0 {
		r.examples = slices.DeleteFunc(r.examples, func(e rowFailure) bool {
			return e.values == f.values && e.message == f.message && (e.stored == f.stored || f.stored == "" || e.stored == "")
		})
	} else if len(r.examples) < maxExamples {
		r.examples = append(r.examples, f)
	}
	if r.all.Len() == 0 {
		r.examples = nil
	}
	return true
}

func (r *failingRows) track(hash uint64, diff int64) bool {
	switch copies := r.counted[hash] + diff; {
	case copies < 0:
		return false
	case r.counted == nil:
		r.counted = map[uint64]int64{hash: copies}
	case copies > 0:
		r.counted[hash] = copies
	default:
		if delete(r.counted, hash); len(r.counted) == 0 {
			r.counted = nil // a map never shrinks
		}
	}
	return true
}

func (r *failingRows) archiveCounted(a *state.Archive) {
	hashes := slices.Sorted(maps.Keys(r.counted))
	state.Numbers(a, &hashes)
	for _, hash := range hashes {
		copies := r.counted[hash]
		if state.Int(a, &copies); a.Loading() {
			r.track(hash, copies)
		}
	}
}

// example gives one of the rows, or nil if there are none.
func (r *failingRows) example() *rowFailure {
	switch {
	case len(r.examples) > 0:
		return new(r.examples[0])
	case r.all.Len() > 0:
		if key, ok := r.all.Sample(); ok {
			return failureOf(key)
		}
		return &rowFailure{code: sqlerr.DataException}
	case len(r.stuck) > 0:
		return new(r.stuck[0])
	}
	return nil
}

func (r *failingRows) bytes() int64 {
	if r == nil {
		return 0
	}
	return int64(r.all.Bytes() + countedBytes*len(r.counted))
}

// recount is for the end of a commit.
func (r *failingRows) recount() {
	r.changed = false
	r.count.Store(r.all.Len() + int64(len(r.stuck)))
}

// describeFailure notes that the failing rows are about to change, and describes the row.
func (p *pipeline) describeFailure(t *train.Train, row int, cause error) rowFailure {
	text := func(t *train.Train, row int) string {
		return excerpt(string(rowformat.AppendCSV(nil, t, row, p.Env.Zone)), maxFailureText)
	}
	fault, position := sqlerr.From(cause), p.stamp.Position
	f := rowFailure{
		code: fault.Code, message: excerpt(fault.Message, maxFailureText), detail: excerpt(fault.Detail, maxFailureText), values: text(t, row),
	}
	if whole, at := p.trace(t, row); whole != nil {
		f.relation, f.stored = p.current.spec.Name, text(whole, at)
		position = cmp.Or(p.current.tracedPosition(), position)
	}
	if !p.failing.changed {
		p.failing.changed, p.failing.since = true, position
	}
	return f
}

// countFailure adds a row of a box to the failing ones, or takes it back.
func (n *node) countFailure(t *train.Train, row int, cause error) error {
	p := n.pipeline
	if p.failing.add(p.describeFailure(t, row, cause), t.Diff(row)) {
		n.failingRows += int64(t.Diff(row))
	}
	return p.host.holdOutput()
}

// endCommit shows the outcome of the commits up to a position: the rows that have been held back, or the failure.
func (p *pipeline) endCommit(position int64) error {
	if p.presentAt != presented && !p.result.held {
		return nil
	}
	if p.failing != nil {
		if err := p.host.showFailing(position); err != nil {
			return err
		}
		p.failing.recount()
	}
	return p.result.sendGathered()
}

// scanned lists the stored relations that the query reads.
func (p *pipeline) scanned() (ids []uint64) {
	for _, s := range p.scans {
		ids = append(ids, s.spec.Stream)
	}
	return ids
}

// archiveFailing reports whether the archive has the failing rows.
func (p *pipeline) archiveFailing(a *state.Archive) (known bool) {
	if a.Version() >= state.WithFailingRows {
		known = p.failing != nil
		state.Bool(a, &known)
	} else if p.failing != nil && p.errorRows.Load() == 0 {
		p.failing.presumed = true
		return false
	}
	if !known || !a.Check(p.failing != nil) {
		p.failing = nil
		return false
	}
	state.Bool(a, &p.failing.presumed)
	p.failing.archiveCounted(a)
	p.failing.all.Archive(a)
	state.Each(a, &p.failing.examples, func(f *rowFailure) { f.archive(a) })
	state.Each(a, &p.failing.stuck, func(f *rowFailure) { f.archive(a) })
	for _, n := range p.nodes {
		state.Int(a, &n.failingRows)
	}
	p.failing.recount()
	return true
}
