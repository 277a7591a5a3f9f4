package connector

import (
	"context"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate"
)

const (
	// stepInterval is how often a busy source commits, and about the longest that a step gathers rows.
	stepInterval = 10 * datetime.Millisecond
	retryAfter   = datetime.Second
)

// run is a connector's work under one version of the catalog. It has no goroutine of its own: its
// steps are taken in the clock's callbacks, so a manual clock returns with the rows committed.
type run struct {
	connector *connector
	host      *Host
	relation  *catalog.Relation
	target    *catalog.Relation
	among     *catalog.Snapshot
	ctx       context.Context
	cancel    context.CancelFunc
	woken     atomic.Bool // a call of work is scheduled and has not begun

	mu        sync.Mutex // held while it works
	stopTimer func()
	reader    reader // nil until it has been opened; the fields below are reset with it
	plan      *translate.ConnectorPlan
	env       eval.Env
	row       *eval.Program
	account   *memory.Account
	held      int64
	refusal   error // the budget's refusal of more memory, if any
}

func newRun(c *connector, relation *catalog.Relation, among *catalog.Snapshot) *run {
	r := &run{connector: c, host: c.host, relation: relation, target: among.Lookup(relation.Connector.Into), among: among}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	r.stopTimer, r.account = func() {}, c.host.Memory.OpenPersistent(nil)
	return r
}

// begin schedules the first step. It keeps the previous run's due time, so that a flood of DDL cannot put the step off
// for ever.
func (r *run) begin() {
	c := r.connector
	if r.relation.Kind == catalog.Sink {
		r.wake()
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sleepUntil(min(c.wakeAt, r.host.now()+stepInterval))
}

func (r *run) sleepUntil(time int64) {
	if r.connector.wakeAt = time; time != never {
		r.stopTimer = r.host.Clock.At(datetime.ToTime(time), r.work)
	}
}

// wake asks for a step, and does not block.
func (r *run) wake() {
	if !r.woken.Swap(true) {
		go guard.Do(r.host.Logger, r.relation.Name, r.work)
	}
}

// work takes the steps that are due.
func (r *run) work() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.woken.Store(false)
	r.stopTimer()
	for r.ctx.Err() == nil {
		var next int64
		err := guard.Run(r.host.Logger, r.relation.Name, func() (err error) {
			next, err = r.attempt()
			return err
		})
		if err != nil && r.ctx.Err() == nil {
			r.closeReader()
			r.connector.fail(err)
			next = r.host.now() + retryAfter
		}
		if next > r.host.now() && r.ctx.Err() == nil {
			r.sleepUntil(next)
			return
		}
	}
}

func (r *run) attempt() (next int64, err error) {
	if r.reader == nil {
		if err := r.openReader(); err != nil {
			return 0, err
		}
	}
	s := newStep(r)
	defer s.txn.Abort()
	if next, err = r.reader.fill(s); err != nil {
		return 0, err
	}
	if err := s.commit(); err != nil {
		return 0, err
	}
	r.reader.committed(s.progress)
	r.connector.advance(s)
	return next, nil
}

func (r *run) openReader() (err error) {
	if r.connector.unreadable != nil {
		return r.connector.unreadable
	}
	if r.plan, r.env, err = r.host.Plan(r.relation, r.among); err != nil {
		return err
	}
	r.env.Supervisor = r
	if r.row, err = eval.Compile(r.plan.Row, &r.env); err != nil {
		return err
	}
	r.reader, err = r.connector.driver.open(r)
	return err
}

func (r *run) closeReader() {
	if r.reader != nil {
		r.reader.close()
	}
	r.account.Release()
	r.reader, r.row, r.held, r.refusal = nil, nil, 0, nil
}

// end waits for a run that has been canceled.
func (r *run) end() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopTimer()
	r.closeReader()
}

// Poll implements builtin.Supervisor.
func (r *run) Poll() error {
	if r.refusal != nil {
		return r.refusal
	}
	return r.ctx.Err()
}

// Grow implements builtin.Supervisor.
func (r *run) Grow(bytes int) error {
	if r.held += int64(bytes); !r.account.Hold(r.held) {
		r.refusal = r.host.Memory.Refuse("the rows of a "+string(r.relation.Kind), r.held)
	}
	return r.refusal
}
