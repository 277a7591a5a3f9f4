package exec

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
)

const (
	// So many rejected rows are kept, so much of each of their texts, and so much text in all.
	maxRejects     = 10_000
	maxRejectText  = 8 << 10
	maxRejectBytes = 16 << 20
	// rejectsGrain is the least time between two saves that nobody has asked for.
	rejectsGrain = datetime.Second
	rejectsFile  = "rejects"
)

// rejectSerial numbers the rejects of one persistent query from 1. Other rejects have the zero value.
type rejectSerial struct {
	relation           uint64
	generation, number int64
}

// rejectList keeps the newest rejects, and saves them in one file of state. That file is saved before any
// query's checkpoint, so a replay finds again whatever rejects of persistent queries it lacks.
type rejectList struct {
	engine *Engine
	saving sync.Mutex // held while the file has a draft; taken before mu

	mu sync.Mutex
	savedRejects
	bytes   int
	unsaved bool
	savedAt int64
	stop    func() // of the timer, if one is set
	closed  bool
}

// savedRejects is what the file has.
type savedRejects struct {
	rejects []Reject                // the oldest first
	last    map[uint64]rejectSerial // by relation
}

func (r *Reject) size() int { return len(r.Query) + len(r.Detail) + len(r.Data) + 8*len(r.Inputs) }

// has reports whether a reject has been listed before.
func (l *rejectList) has(serial rejectSerial) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	last, found := l.last[serial.relation]
	return found && last.generation == serial.generation && last.number >= serial.number
}

func (l *rejectList) add(r Reject, serial rejectSerial) {
	r.Query, r.Detail, r.Data = excerpt(r.Query, maxRejectText), excerpt(r.Detail, maxRejectText), excerpt(r.Data, maxRejectText)
	l.mu.Lock()
	defer l.mu.Unlock()
	if serial.relation != 0 {
		l.last[serial.relation] = serial
	}
	l.rejects, l.bytes, l.unsaved = append(l.rejects, r), l.bytes+r.size(), true
	for len(l.rejects) > maxRejects || l.bytes > maxRejectBytes {
		l.bytes -= l.rejects[0].size()
		l.rejects[0], l.rejects = Reject{}, l.rejects[1:]
	}
	if e := l.engine; l.stop == nil && !l.closed {
		l.stop = e.clock.At(datetime.ToTime(l.savedAt+rejectsGrain), e.SaveRejects)
	}
}

// Rejects lists the newest rejected rows, oldest first.
func (e *Engine) Rejects() []Reject {
	e.rejects.mu.Lock()
	defer e.rejects.mu.Unlock()
	return slices.Clone(e.rejects.rejects)
}

// SaveRejects makes the rejects so far durable. If it cannot it logs why, and the next checkpoint tries again.
func (e *Engine) SaveRejects() {
	if err := guard.Run(e.logger, "saving aurora.rejects", e.rejects.save); err != nil {
		e.logger.Error("could not save aurora.rejects", "error", err)
	}
}

func (l *rejectList) save() error {
	l.saving.Lock()
	defer l.saving.Unlock()
	saved, due := l.takeUnsaved()
	if !due {
		return nil
	}
	d, err := l.engine.store.Draft(rejectsFile, saved.archive)
	if err == nil {
		defer d.Discard()
		err = l.engine.store.Publish([]*state.Draft{d})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unsaved = l.unsaved || err != nil
	return err
}

func (l *rejectList) takeUnsaved() (saved savedRejects, due bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stop != nil {
		l.stop()
		l.stop = nil
	}
	if !l.unsaved || l.closed {
		return saved, false
	}
	l.unsaved, l.savedAt = false, l.engine.now()
	maps.DeleteFunc(l.last, func(id uint64, _ rejectSerial) bool { return l.engine.log.Stream(id) == nil })
	return savedRejects{slices.Clone(l.rejects), maps.Clone(l.last)}, true
}

// close saves the list for the last time.
func (l *rejectList) close() {
	l.engine.SaveRejects()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
}

// load starts with an empty list if the file is damaged, since no result depends on it.
func (l *rejectList) load(e *Engine) {
	l.engine, l.last, l.savedAt = e, map[uint64]rejectSerial{}, e.now()-rejectsGrain
	if _, err := e.store.Load(rejectsFile, l.archive); err != nil {
		e.logger.Error("could not read the saved aurora.rejects, which starts empty", "error", err)
		l.savedRejects = savedRejects{last: map[uint64]rejectSerial{}}
	}
	for _, r := range l.rejects {
		l.bytes += r.size()
	}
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
	serials := slices.SortedFunc(maps.Values(s.last), func(a, b rejectSerial) int { return cmp.Compare(a.relation, b.relation) })
	state.Each(a, &serials, func(serial *rejectSerial) {
		state.Int(a, &serial.relation)
		state.Int(a, &serial.generation, &serial.number)
		s.last[serial.relation] = *serial
	})
}
