package stream

import (
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/exec/notify"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/retention"
)

// Retention decides what the log keeps of a stream, by its retention period, its max_bytes and the bookmarks of its sinks.
type Retention struct {
	stored     *commitlog.Stream
	relation   *atomic.Pointer[catalog.Relation]
	bookmarks  sync.Map         // the keys are of type *Bookmark
	sinksMoved notify.Broadcast // when a bookmark has moved, stalled or gone
}

// period is how long the log keeps the stream's commits.
func (r *Retention) period() retention.Period {
	if r.relation.Load().HasContents() {
		return r.relation.Load().Options.ChangeRetention
	}
	return r.relation.Load().Options.Retention
}

// oldestKept is the earliest time of a commit that has not expired.
func (r *Retention) oldestKept(now int64) int64 { return r.stored.Holds().Oldest(r.period(), now) }

// Expiry is when there will next be something to delete from the stream, at the earliest.
func (r *Retention) Expiry(now int64) int64 {
	if r.IsOverfull() {
		return now
	}
	return r.stored.Holds().Expiry(r.period(), min(r.stored.TrimTime(), now), now)
}

// ExpiredBefore is the position before which whole files have expired.
func (r *Retention) ExpiredBefore(now int64) int64 {
	return max(r.stored.SegmentAtCommitTime(r.oldestKept(now)), r.WithinMaxBytes())
}

// WithinMaxBytes is the first position that max_bytes leaves the stream.
func (r *Retention) WithinMaxBytes() int64 {
	if limit := r.relation.Load().Options.MaxBytes; limit > 0 {
		return r.stored.PositionWithin(limit)
	}
	return r.stored.First()
}

// IsOverfull reports whether the stream has more than its max_bytes.
func (r *Retention) IsOverfull() bool {
	return r.relation.Load().Options.MaxBytes > 0 && r.WithinMaxBytes() > r.stored.First()
}

// Trim lets the log delete what has expired, except from a position on, and except what a sink has yet to read.
// If expired rows remain, their file is sealed so that it can be deleted later.
func (r *Retention) Trim(now, neededFrom int64) {
	if r.Expiry(now) > now {
		return
	}
	r.stored.Trim(min(r.UnreadBySinks(r.ExpiredBefore(now)), neededFrom))
	if r.Expiry(now) <= now {
		r.stored.Seal()
	}
}

// bookmarkBefore finds the earliest bookmark that is wanted and holds something before a position, or gives nil.
func (r *Retention) bookmarkBefore(position int64, wanted func(*Bookmark) bool) (earliest *Bookmark) {
	for key := range r.bookmarks.Range {
		if b := key.(*Bookmark); b.done.Load()+1 < position && wanted(b) {
			earliest, position = b, b.done.Load()+1
		}
	}
	return earliest
}

// UnreadBySinks lowers a position to the first that some sink has yet to read.
func (r *Retention) UnreadBySinks(position int64) int64 {
	if b := r.bookmarkBefore(position, func(*Bookmark) bool { return true }); b != nil {
		return min(position, b.done.Load()+1)
	}
	return position
}

// CheckSinks fails if a sink that has stopped holds a stream's rows from before a position.
func (r *Retention) CheckSinks(position int64) error {
	b := r.bookmarkBefore(position, func(b *Bookmark) bool { return b.stalled.Load() })
	if b == nil {
		return nil
	}
	return sqlerr.New(sqlerr.DiskFull, `stream "%s" has reached its max_bytes, and sink "%s" has yet to read its oldest rows`, r.relation.Load().Name, b.sink).
		WithHint("See aurora.connectors for why. Resume or drop that sink, or raise max_bytes.")
}
