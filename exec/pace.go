package exec

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/internal/value/datetime"
)

const (
	// toleratedLag is how far a persistent query may fall behind, by the times of commits, before it slows writers.
	toleratedLag = datetime.Second
	// toleratedLossyLag is for one that may shed. It gets that far behind only if what it cannot shed is too much.
	toleratedLossyLag = datetime.Minute
	// maxCredit bounds the burst that writers can save up.
	maxCredit = 1 << 20
)

// pace lets the writers upstream of a lagging query, or feed, add one row for every two that it reads, so
// that it catches up without their ever being stopped.
type pace struct {
	engine  *Engine
	reads   []*stream
	moved   *broadcast       // after each slice of the work
	inputs  map[*stream]bool // all that are upstream; set when it first lags
	lagging atomic.Bool
	credit  atomic.Int64
}

// laggards are the queries that slow writers now.
type laggards struct {
	mu   sync.Mutex
	list atomic.Pointer[[]*pace] // replaced, never changed, so that a writer needs no lock
}

// lags reports whether a query that has more input is too far behind.
func (q *persistent) lags() bool {
	tolerated := toleratedLag
	if len(q.quality().Loss) > 0 {
		tolerated = toleratedLossyLag
	}
	return q.engine.log.Head().Time-q.stamp.Time > tolerated
}

// update is told of each slice of the work.
func (p *pace) update(rows int64, lagging bool) {
	p.set(lagging)
	if p.lagging.Load() && p.credit.Load() < maxCredit {
		p.credit.Add(rows / 2)
	}
}

// set is called by one goroutine at a time.
func (p *pace) set(lagging bool) {
	if p.lagging.Swap(lagging) == lagging {
		return
	}
	if p.credit.Store(0); p.inputs == nil {
		p.inputs = map[*stream]bool{}
		p.addInputs(p.reads)
	}
	all := &p.engine.laggards
	all.mu.Lock()
	defer all.mu.Unlock()
	list := slices.DeleteFunc(slices.Clone(all.now()), func(other *pace) bool { return other == p })
	if lagging {
		list = append(list, p)
	}
	all.list.Store(&list)
}

func (p *pace) addInputs(streams []*stream) {
	for _, s := range streams {
		if !p.inputs[s] {
			if p.inputs[s] = true; s.producer() != nil {
				p.addInputs(s.producer().inputs())
			}
		}
	}
}

func (l *laggards) now() []*pace {
	if list := l.list.Load(); list != nil {
		return *list
	}
	return nil
}

// Admit waits until some rows may be written to a stream or a table.
func (e *Engine) Admit(ctx context.Context, relation *catalog.Relation, rows int) error {
	laggards := e.laggards.now()
	if len(laggards) == 0 && relation.Options.MaxBytes == 0 {
		return nil
	}
	s, err := e.stream(relation.ID, relation.Name)
	if err != nil {
		return err
	}
	for _, p := range laggards {
		if p.inputs[s] {
			if err := p.spend(ctx, int64(rows)+rowsPerTrain); err != nil {
				return err
			}
		}
	}
	return e.makeRoom(ctx, s)
}

func (p *pace) spend(ctx context.Context, rows int64) error {
	moved := make(signal, 1)
	defer p.moved.subscribe(moved.raise)()
	for p.lagging.Load() && p.credit.Load() <= 0 {
		select {
		case <-moved:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	p.credit.Add(-rows)
	return nil
}
