package checkpoint

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"aurora-sql/exec/notify"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
)

// draftBytes is how much disk the drafts of one batch may take before they replace their older versions.
const draftBytes = 64 << 20

// Manager publishes and removes the files of state.
type Manager struct {
	log           *commitlog.Log
	store         state.Store
	clock         clock.Clock
	beforePublish func() error

	lock    notify.Lock
	backups sync.Map // the keys are the *state.Copy of each backup under way

	count, bytes, failures atomic.Int64
}

// NewManager makes a manager. BeforePublish makes durable whatever, beside the log, a replay from the
// new checkpoints would not produce again.
func NewManager(log *commitlog.Log, store state.Store, clk clock.Clock, beforePublish func() error) *Manager {
	return &Manager{log: log, store: store, clock: clk, beforePublish: beforePublish, lock: notify.NewLock()}
}

// Lock takes the lock that is held to change the files of state, or to trim the log.
func (m *Manager) Lock(ctx context.Context) error { return m.lock.Acquire(ctx) }

// Unlock frees that lock.
func (m *Manager) Unlock() { m.lock.Unlock() }

// Save checkpoints some savers. One that fails does not stop the rest. The caller holds the lock.
func (m *Manager) Save(ctx context.Context, savers []Saver) (err error) {
	for len(savers) > 0 {
		if failure := m.saveBatch(ctx, &savers); failure != nil {
			if ctx.Err() != nil {
				return failure
			}
			m.failures.Add(1)
			err = failure
		}
	}
	return err
}

// saveBatch takes savers off the front of a list. They share one checkpoint of the log, whose cost is in
// proportion to the whole catalog.
func (m *Manager) saveBatch(ctx context.Context, savers *[]Saver) (failure error) {
	var drafts []*state.Draft
	var published []func()
	for size := int64(0); len(*savers) > 0 && size < draftBytes; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		s := (*savers)[0]
		*savers = (*savers)[1:]
		d, position, err := s.Draft(ctx)
		if err != nil {
			failure = err
		} else if d != nil {
			defer d.Discard()
			size += d.Size
			drafts, published = append(drafts, d), append(published, func() {
				s.Checkpoint().Note(position, d.Size, datetime.FromTime(m.clock.Now()))
				s.Checkpoint().outdated.Store(false)
				m.count.Add(1)
				m.bytes.Add(d.Size)
			})
		}
	}
	if len(drafts) == 0 {
		return failure
	}
	// State must never be ahead of the output that a crash would leave.
	if err := errors.Join(m.log.Checkpoint(), m.beforePublish()); err != nil {
		return err
	}
	for _, d := range drafts {
		m.preserve(d.Name())
	}
	if err := m.store.Publish(drafts); err != nil {
		return err
	}
	for _, note := range published {
		note()
	}
	return failure
}

// RemoveUnwanted deletes all files of state but the wanted ones. The caller holds the lock.
func (m *Manager) RemoveUnwanted(wanted map[string]bool) error {
	return m.store.RemoveUnused(func(name string) bool {
		if !wanted[name] {
			m.preserve(name)
		}
		return wanted[name]
	})
}

// Status counts the files of state that have been written since the server started.
type Status struct{ Count, Bytes, Failures int64 }

// Status describes the checkpoints so far. Its failures include those of the log's own checkpoints.
func (m *Manager) Status() Status {
	return Status{m.count.Load(), m.bytes.Load(), m.failures.Load() + m.log.CheckpointFailures()}
}
