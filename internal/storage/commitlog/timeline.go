package commitlog

import (
	"math/rand/v2"
	"slices"

	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/datetime"
)

// A restored backup, or any other copy of a directory, shares its history with the original and then diverges. So that
// no position means one commit in the copy and another in the original, the copy skips a random number of positions.
// That starts a new timeline.
const (
	minSkip = 1 << 40 // more commits than the original will make
	maxSkip = 1 << 44 // few enough that a thousand restores leave positions exact in JavaScript
)

// gap is the range of positions that was skipped between two timelines.
type gap struct {
	After  int64 `json:"after"`  // the last position of the earlier timeline
	Before int64 `json:"before"` // the head at which the later one began
}

// startTimeline moves the head past a new gap. Only recovery calls it.
func (l *Log) startTimeline() {
	head := l.Head()
	head.Position += minSkip + rand.Int64N(maxSkip-minSkip)
	l.gaps, l.last = append(l.gaps, gap{l.last.Position, head.Position}), head
	l.head.Store(&head)
}

// Timeline is 0 until the directory has been restored or copied, and then a number that no other copy has.
func (l *Log) Timeline() int64 {
	if len(l.gaps) == 0 {
		return 0
	}
	return l.gaps[len(l.gaps)-1].Before
}

// Skipped reports whether a position lies in the gap between two timelines. If so, it also returns the last position
// before the gap.
func (l *Log) Skipped(position int64) (last int64, skipped bool) {
	for _, g := range l.gaps {
		if g.After < position && position < g.Before {
			return g.After, true
		}
	}
	return 0, false
}

// CommitsBetween counts the commits after one position, up to another.
func (l *Log) CommitsBetween(after, last int64) int64 {
	count := max(last-after, 0)
	for _, g := range l.gaps {
		count -= max(min(last, g.Before)-max(after, g.After), 0)
	}
	return count
}

// CommitsBehind counts the commits of the log from a position to the stream's last.
func (s *Stream) CommitsBehind(position int64) int64 {
	return s.log.CommitsBetween(position, s.Last().Position)
}

// noteRestore suspends retention after the recovery of a backup or a copy. written is the time of its manifest.
func (l *Log) noteRestore(written int64) {
	taken := max(written, l.last.Time)
	l.logger.Warn("the data directory is a backup or a copy: nothing expires until rows are written, and then for one more retention period",
		"taken", datetime.ToTime(taken), "position", l.last.Position)
	if holds := l.Holds(); !awaitsRows(holds) {
		holds = append(holds, retention.Hold{From: taken, Resumed: retention.Never})
		l.holds.Store(&holds)
	}
}

// Holds lists the times during which a restore keeps rows from expiring. It must not be changed.
func (l *Log) Holds() retention.Holds { return *l.holds.Load() }

// Holds returns the log's Holds.
func (s *Stream) Holds() retention.Holds { return s.log.Holds() }

func awaitsRows(holds retention.Holds) bool {
	return len(holds) > 0 && holds[len(holds)-1].Resumed == retention.Never
}

// resumeRetention notes the first commit with rows since a restore. The caller holds l.mu.
func (l *Log) resumeRetention(c *commit) {
	if holds := l.Holds(); awaitsRows(holds) && slices.ContainsFunc(c.writes, func(w write) bool { return w.entry.rows > 0 }) {
		resumed := slices.Clone(holds)
		resumed[len(resumed)-1].Resumed = c.stamp.Time
		l.holds.Store(&resumed)
	}
}
