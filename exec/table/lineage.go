package table

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/storage/contents"
)

// The log says only which rows a commit has retracted and added. Which has become which is known to the writer alone, and
// matters only to the statements that read the table before that commit and have yet to lock its rows.

// move is the update or the deletion of a row.
type move struct {
	from, to   contents.Row
	step       int32 // the moves of one statement have the same, and do not lead into one another
	isDeletion bool
}

// moment orders the moves of a row.
type moment struct {
	position int64
	step     int32
}

func (m moment) after(other moment) bool {
	return m.position > other.position || m.position == other.position && m.step > other.step
}

// departure is the moves that the copies of one row have made at one moment. Only a table without a key can have several.
type departure struct {
	moment
	moves []*move
}

// movesOfCommit is all that one commit has done to the rows that a table had.
type movesOfCommit struct {
	position int64
	moves    []move
	bytes    int64
}

// lineage has the moves that have been committed since the oldest Follower of a table began.
type lineage struct {
	published atomic.Int64 // counts the commits that it has been given

	mu         sync.Mutex
	followers  map[*Follower]struct{}
	commits    []movesOfCommit
	indexed    int // how many of the commits are in departures, which is filled only when somebody asks
	departures map[contents.Row][]*departure
	account    *memory.Account
	bytes      int64
}

// A move takes moveBytes in its transaction, and departureBytes besides its rows once it has been published and indexed.
const moveBytes, departureBytes = 56, 128

func (l *lineage) join(f *Follower, budget *memory.Budget) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.followers == nil {
		l.followers, l.account = map[*Follower]struct{}{}, budget.Open(memory.Nobody, nil)
	}
	f.joined, l.followers[f] = l.published.Load(), struct{}{}
}

func (l *lineage) leave(f *Follower) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.followers, f)
	l.trim()
}

func (l *lineage) publish(position int64, moves []move) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(moves) == 0 || len(l.followers) == 0 {
		return
	}
	c := movesOfCommit{position: position, moves: moves}
	for _, m := range moves {
		c.bytes += departureBytes + int64(m.from.Size())
	}
	l.commits, l.bytes = append(l.commits, c), l.bytes+c.bytes
	if l.published.Add(1); !l.account.Hold(l.bytes) {
		clear(l.followers) // each finds that out when it next asks
		l.trim()
	}
}

// trim forgets the commits that came before every follower.
func (l *lineage) trim() {
	var needed int64
	for f := range l.followers {
		needed = max(needed, l.published.Load()-f.joined)
	}
	if needed == 0 {
		l.commits, l.indexed, l.departures, l.bytes = nil, 0, nil, 0
		l.account.Release()
		return
	}
	for int64(len(l.commits)) > needed {
		if l.indexed > 0 {
			l.unindex(l.commits[0])
			l.indexed--
		}
		l.bytes -= l.commits[0].bytes
		l.commits[0], l.commits = movesOfCommit{}, l.commits[1:]
	}
	l.account.Hold(l.bytes)
}

func (l *lineage) index() {
	if l.departures == nil {
		l.departures = map[contents.Row][]*departure{}
	}
	for _, c := range l.commits[l.indexed:] {
		for i := range c.moves {
			m := &c.moves[i]
			at, list := moment{c.position, m.step}, l.departures[m.from]
			if len(list) == 0 || list[len(list)-1].moment != at {
				list = append(list, &departure{moment: at})
				l.departures[m.from] = list
			}
			last := list[len(list)-1]
			last.moves = append(last.moves, m)
		}
	}
	l.indexed = len(l.commits)
}

func (l *lineage) unindex(c movesOfCommit) {
	for _, m := range c.moves {
		list := l.departures[m.from]
		if later := slices.IndexFunc(list, func(d *departure) bool { return d.position > c.position }); later < 0 {
			delete(l.departures, m.from)
		} else {
			l.departures[m.from] = list[later:]
		}
	}
}

// since gives the departures of a row after a moment. It reports false if they had to be forgotten for want of memory.
func (l *lineage) since(f *Follower, row contents.Row, at moment) (later []*departure, known bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, known = l.followers[f]; !known {
		return nil, false
	}
	l.index()
	list := l.departures[row]
	return list[sort.Search(len(list), func(i int) bool { return list[i].after(at) }):], true
}
