package rejects

import (
	"cmp"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
)

const (
	// MaxCount is how many rejects the list keeps.
	MaxCount = 10_000
	// MaxText is how much it keeps of each of their texts.
	MaxText = 8 << 10
	// MaxMessageBytes is how much it keeps of a message that a source has received.
	MaxMessageBytes = 17 << 20
	// maxBytes bounds all the text.
	maxBytes = 32 << 20
	// saveInterval is the least time between two saves that nobody has asked for.
	saveInterval = datetime.Second
)

// File is the name of the list's file of state.
const File = "rejects"

// List is the newest rejects. Any goroutine may use it.
type List struct {
	store  state.Store
	clock  clock.Clock
	logger *slog.Logger
	exists func(relation uint64) bool
	saving sync.Mutex // held while the file has a draft; taken before mu

	mu sync.Mutex
	savedRejects
	bytes   int
	kept    map[uint64]bool   // the connectors whose serials are worth keeping
	durable map[uint64]Serial // last, as the file has it
	unsaved bool
	savedAt int64
	stop    func() // of the timer, if one is set
	closed  bool
}

// savedRejects is what the file has.
type savedRejects struct {
	rejects []Reject          // the oldest first
	last    map[uint64]Serial // by relation
}

// Load reads the saved list. It starts with an empty one if the file is damaged, since no result depends
// on it. Exists reports whether a relation is still there, and so whether its serials are worth keeping.
func Load(store state.Store, clk clock.Clock, logger *slog.Logger, exists func(relation uint64) bool) *List {
	l := &List{store: store, clock: clk, logger: logger, exists: exists}
	l.last, l.savedAt = map[uint64]Serial{}, l.now()-saveInterval
	if _, err := store.Load(File, l.archive); err != nil {
		logger.Error("could not read the saved aurora.rejects, which starts empty", "error", err)
		l.savedRejects = savedRejects{last: map[uint64]Serial{}}
	}
	for _, r := range l.rejects {
		l.bytes += r.size()
	}
	l.kept, l.durable = map[uint64]bool{}, maps.Clone(l.last)
	return l
}

func (l *List) now() int64 { return datetime.FromTime(l.clock.Now()) }

// Has reports whether a reject has been listed before.
func (l *List) Has(serial Serial) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return covers(l.last, serial)
}

// HasSaved is Has for the list as a crash would leave it.
func (l *List) HasSaved(serial Serial) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return covers(l.durable, serial)
}

func covers(lasts map[uint64]Serial, serial Serial) bool {
	last, found := lasts[serial.Relation]
	return found && last.Generation == serial.Generation && last.Number >= serial.Number
}

// KeepSerial says whether a connector exists, and so whether its serials are worth keeping.
func (l *List) KeepSerial(connector uint64, exists bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.kept[connector] = true; !exists {
		delete(l.kept, connector)
	}
}

// Add lists a reject, forgets the oldest ones if there are too many, and has the list saved soon.
func (l *List) Add(r Reject, serial Serial) {
	r.Query, r.Detail, r.Data = Excerpt(r.Query, MaxText), Excerpt(r.Detail, MaxText), Excerpt(r.Data, MaxText)
	l.AddMessage(r, serial)
}

// AddMessage is Add for a reject whose texts are already valid and within their limits.
func (l *List) AddMessage(r Reject, serial Serial) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if serial.Relation != 0 {
		l.last[serial.Relation] = serial
	}
	l.rejects, l.bytes, l.unsaved = append(l.rejects, r), l.bytes+r.size(), true
	for len(l.rejects) > MaxCount || l.bytes > maxBytes {
		l.bytes -= l.rejects[0].size()
		l.rejects[0], l.rejects = Reject{}, l.rejects[1:]
	}
	if l.stop == nil && !l.closed {
		l.stop = l.clock.At(datetime.ToTime(l.savedAt+saveInterval), l.Flush)
	}
}

// All gives the rejects, oldest first.
func (l *List) All() []Reject {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.rejects)
}

// Forget removes some rejects from the list. They leave the file when it is next saved.
func (l *List) Forget(unwanted func(Reject) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rejects = slices.DeleteFunc(l.rejects, func(r Reject) bool {
		if !unwanted(r) {
			return false
		}
		l.bytes, l.unsaved = l.bytes-r.size(), true
		return true
	})
}

// Flush is Save for callers who can do nothing about a failure. It logs one, and the next checkpoint tries again.
func (l *List) Flush() {
	if err := guard.Run(l.logger, "saving aurora.rejects", l.Save); err != nil {
		l.logger.Error("could not save aurora.rejects", "error", err)
	}
}

// Save makes the rejects so far durable.
func (l *List) Save() error {
	l.saving.Lock()
	defer l.saving.Unlock()
	saved, due := l.takeUnsaved()
	if !due {
		return nil
	}
	d, err := l.store.Draft(File, saved.archive)
	if err == nil {
		defer d.Discard()
		err = l.store.Publish([]*state.Draft{d})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.unsaved = l.unsaved || err != nil; err == nil {
		l.durable = saved.last
	}
	return err
}

func (l *List) takeUnsaved() (saved savedRejects, due bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stop != nil {
		l.stop()
		l.stop = nil
	}
	if !l.unsaved || l.closed {
		return saved, false
	}
	l.unsaved, l.savedAt = false, l.now()
	maps.DeleteFunc(l.last, func(id uint64, _ Serial) bool { return !l.kept[id] && !l.exists(id) })
	return savedRejects{slices.Clone(l.rejects), maps.Clone(l.last)}, true
}

// WithoutDraft runs a function during which the list has no draft on disk, so that it may delete stray files.
func (l *List) WithoutDraft(work func() error) error {
	l.saving.Lock()
	defer l.saving.Unlock()
	return work()
}

// Close saves the list for the last time.
func (l *List) Close() {
	l.Flush()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
}

func (s *savedRejects) archive(a *state.Archive) {
	state.Each(a, &s.rejects, func(r *Reject) {
		state.Int(a, &r.Time)
		state.Int(a, &r.Role)
		state.Numbers(a, &r.Inputs)
		for _, text := range []*string{&r.Relation, &r.Query, (*string)(&r.Reason), &r.Detail, &r.Data} {
			state.String(a, text)
		}
	})
	serials := slices.SortedFunc(maps.Values(s.last), func(a, b Serial) int { return cmp.Compare(a.Relation, b.Relation) })
	state.Each(a, &serials, func(serial *Serial) {
		state.Int(a, &serial.Relation)
		state.Int(a, &serial.Generation, &serial.Number)
		s.last[serial.Relation] = *serial
	})
}
