// Package unique makes writes to a stream idempotent: it finds the rows whose keys the stream has stored a short time before.
//
// A Set has the keys that have been committed within that time. It is built from the log, so a crash cannot leave the two
// apart. A Batch has the keys that one transaction has written. Transactions are optimistic. Each leaves out the keys that
// the Set has when it writes them, and those that the Set has gained by the time that it commits. So the first to commit a
// key stores its row, and a transaction that is open holds up no other.
//
// A Set's mutex is never held while its holder waits for a transaction.
package unique

import (
	"fmt"
	"slices"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/exec/checkpoint"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// generationsPerPeriod trades the memory of expired keys, which stay until all of their generation has expired, against the
// number of tables in which a key has to be looked up.
const generationsPerPeriod = 4

// Config is what all the sets of a database share.
type Config struct {
	Log    *commitlog.Log
	Memory *memory.Budget
	Store  state.Store // has their checkpoints
	Clock  clock.Clock
}

// Set is the keys that a stream has stored within its unique_for. Any goroutine may use it.
type Set struct {
	config   *Config
	relation *catalog.Relation // the definition that it was made for
	rule     catalog.Uniqueness
	types    []types.Type // of the key
	stored   *commitlog.Stream
	saved    checkpoint.Tracker
	hidden   commitlog.RowSet // see Hide

	mu          sync.Mutex
	loaded      bool
	stopped     bool
	generations []*generation // oldest first
	commits     int64         // how many have added keys
	claims      []*Batch      // those that are committing, or are about to
	pinned      int64
	stopTimer   func() // nil unless a generation is waiting to be dropped
}

// generation has the keys that came within one stretch of time.
type generation struct {
	keys        *keys.Table
	times       []int64 // by id, when the key was last stored
	first, last int64
}

// NewSet makes the set of a stream that has a unique_key. It reads nothing until it is first used, and must be stopped.
func NewSet(config *Config, relation *catalog.Relation, stored *commitlog.Stream) *Set {
	rule := relation.Options.Unique
	keyTypes := lists.Map(rule.Key, func(slot int) types.Type { return relation.StoredTypes()[slot] })
	return &Set{config: config, relation: relation, rule: rule, types: keyTypes, stored: stored}
}

// Rule gives the options that the set is for. A nil set is that of a stream without them.
func (s *Set) Rule() catalog.Uniqueness {
	if s == nil {
		return catalog.Uniqueness{}
	}
	return s.rule
}

// Stop gives back the set's share of the memory. A transaction that is under way may still use it.
func (s *Set) Stop() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped = true; s.stopTimer != nil {
		s.stopTimer()
	}
	s.measure()
}

// cutoff is the time of the newest commit whose keys have expired. Like a commit's time, it does not go back with the clock.
func (s *Set) cutoff() int64 {
	return saturating.Sub(max(s.config.Log.Head().Time, datetime.FromTime(s.config.Clock.Now())), s.rule.For)
}

// strikeStored removes the keys that have been stored within the period. The caller holds mu.
func (s *Set) strikeStored(p *probe) {
	cutoff := s.cutoff()
	for _, g := range slices.Backward(s.generations) {
		p.strike(g.keys, func(id int32) bool { return g.times[id] > cutoff })
	}
}

// add notes that some keys were stored at a time. The caller holds mu.
func (s *Set) add(p *probe, time int64) {
	if len(p.rows) == 0 {
		return
	}
	if n := len(s.generations); n == 0 || time-s.generations[n-1].first > s.rule.For/generationsPerPeriod {
		s.generations = append(s.generations, &generation{keys: keys.NewTable(s.types), first: time, last: time})
	}
	g := s.generations[len(s.generations)-1]
	g.last = max(g.last, time)
	for _, id := range p.insert(g.keys) {
		if int(id) == len(g.times) {
			g.times = append(lists.Grow(g.times, 1), time)
		}
		g.times[id] = max(g.times[id], time)
	}
	s.measure()
	s.setTimer()
}

// setTimer sees to it that the oldest generation is dropped once it has expired. The caller holds mu.
func (s *Set) setTimer() {
	if s.stopTimer != nil || s.stopped || len(s.generations) == 0 {
		return
	}
	if expiry := saturating.Add(s.generations[0].last, s.rule.For); datetime.CheckTimestamp(expiry) == nil && datetime.IsFinite(expiry) {
		s.stopTimer = s.config.Clock.At(datetime.ToTime(expiry), s.dropExpired)
	}
}

func (s *Set) dropExpired() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for cutoff := s.cutoff(); len(s.generations) > 0 && s.generations[0].last <= cutoff; {
		s.generations = slices.Delete(s.generations, 0, 1)
	}
	s.stopTimer = nil
	s.measure()
	s.setTimer()
}

// measure charges the keys to the memory budget. They are never refused here, because writers are refused instead. The
// caller holds mu.
func (s *Set) measure() {
	var size int64
	for i := 0; i < len(s.generations) && !s.stopped; i++ {
		size += int64(s.generations[i].keys.Bytes() + lists.Footprint(s.generations[i].times))
	}
	s.config.Memory.Pin(size - s.pinned)
	s.pinned = size
}

// checkRoom fails unless the set may grow by so many bytes. The caller holds mu.
func (s *Set) checkRoom(bytes int64) error {
	if s.config.Memory.MayPin(bytes) {
		return nil
	}
	return s.config.Memory.Refuse(fmt.Sprintf(`the unique keys of stream "%s"`, s.relation.Name), s.pinned+bytes).
		WithHint("They are kept in memory, as tables are, until they expire. Shorten unique_for, or raise --memory.")
}
