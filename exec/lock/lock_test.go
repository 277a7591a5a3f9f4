package lock_test

import (
	"context"
	"errors"
	"testing"

	"aurora-sql/exec/lock"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
)

type holder struct {
	*lock.Holder
	t *testing.T
}

func holders(t *testing.T, budget int64) (m *lock.Manager, a, b, c holder) {
	m = lock.NewManager(clock.System{}, memory.NewBudget(budget))
	next := func(pid int32) holder {
		h := m.NewHolder(memory.Nobody)
		h.PID = pid
		return holder{h, t}
	}
	return m, next(1), next(2), next(3)
}

func (h holder) try(tag lock.Tag, mode lock.Mode, want bool) {
	h.t.Helper()
	if granted, err := h.TryAcquire(tag, mode); granted != want || err != nil {
		h.t.Fatalf("holder %d asked for %s: got %v and %v", h.PID, mode, granted, err)
	}
}

// queue returns once a request has been queued, and gives a function that waits for its outcome.
func (h holder) queue(ctx context.Context, tag lock.Tag, mode lock.Mode) (expect func(error)) {
	queued, done := make(chan struct{}), make(chan error, 1)
	h.Waiting = func() { close(queued) }
	go func() { done <- h.Acquire(ctx, tag, mode) }()
	<-queued
	return func(want error) {
		h.t.Helper()
		if err := <-done; !errors.Is(err, want) {
			h.t.Fatalf("holder %d got %v, want %v", h.PID, err, want)
		}
	}
}

var first, second = lock.Relation(1), lock.Relation(2)

func TestModesConflictAsInPostgres(t *testing.T) {
	for i, line := range []string{".......X", "......XX", "....XXXX", "...XXXXX", "..XX.XXX", "..XXXXXX", ".XXXXXXX", "XXXXXXXX"} {
		for j, cell := range line {
			_, a, b, _ := holders(t, 0)
			a.try(first, lock.AccessShare+lock.Mode(i), true)
			b.try(first, lock.AccessShare+lock.Mode(j), cell == '.')
		}
	}
}

func TestAReleaseWakesOnlyTheNextInLine(t *testing.T) {
	m, a, b, c := holders(t, 0)
	a.try(first, lock.Share, true)
	expectB := b.queue(t.Context(), first, lock.Exclusive)
	expectC := c.queue(t.Context(), first, lock.Share)
	a.try(first, lock.Exclusive, true) // it does not queue behind those who wait for it
	a.ReleaseTo(0)
	if expectB(nil); len(m.Waits()) != 1 {
		t.Fatalf("the waits are %v", m.Waits())
	}
	b.ReleaseTo(0)
	expectC(nil)
	if c.ReleaseTo(0); len(m.List()) > 0 {
		t.Fatalf("%v are left", m.List())
	}
}

func TestAWaiterThatGivesUpLetsOthersThrough(t *testing.T) {
	_, a, b, c := holders(t, 0)
	ctx, cancel := context.WithCancel(t.Context())
	a.try(first, lock.Share, true)
	expectB := b.queue(ctx, first, lock.Exclusive)
	expectC := c.queue(t.Context(), first, lock.Share)
	cancel()
	expectB(context.Canceled)
	expectC(nil)
}

func TestTwoUpgradesDeadlock(t *testing.T) {
	_, a, b, _ := holders(t, 0)
	row := lock.Row(1, "key")
	a.try(row, lock.ForShare, true)
	b.try(row, lock.ForShare, true)
	expectA := a.queue(t.Context(), row, lock.Modify)
	const detail = "Process 2 waits for AccessExclusiveLock on a row of relation 16385; blocked by process 1.\n" +
		"Process 1 waits for ExclusiveLock on a row of relation 16385; blocked by process 2."
	if err := b.Acquire(t.Context(), row, lock.Write); !sqlerr.Is(err, sqlerr.DeadlockDetected) || sqlerr.From(err).Detail != detail {
		t.Fatalf("got %#v", err)
	}
	b.ReleaseTo(0)
	expectA(nil)
}

func TestACycleThroughTheOrderOfAQueueIsNoDeadlock(t *testing.T) {
	_, a, b, c := holders(t, 0)
	a.try(first, lock.Share, true)
	c.try(second, lock.Exclusive, true)
	expectB := b.queue(t.Context(), first, lock.Exclusive)
	expectC := c.queue(t.Context(), first, lock.Share)
	expectA := a.queue(t.Context(), second, lock.Share)
	expectC(nil)
	c.ReleaseTo(0)
	expectA(nil)
	a.ReleaseTo(0)
	expectB(nil)
}

func TestLocksCountAgainstTheMemory(t *testing.T) {
	_, a, _, _ := holders(t, 1<<20)
	for key := range uint32(1 << 20) {
		if _, err := a.TryAcquire(lock.Advisory(lock.AdvisoryKey{Low: key}), lock.Share); sqlerr.Is(err, sqlerr.OutOfMemory) {
			return
		}
	}
	t.Fatal("there is no limit")
}
