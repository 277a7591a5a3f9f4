package notify

import (
	"context"
	"errors"
	"testing"
)

func TestSignalsThatWaitCountAsOne(t *testing.T) {
	s := NewSignal()
	s.Raise()
	s.Raise()
	if <-s; len(s) > 0 {
		t.Error("the signal is still raised after it was received")
	}
}

func TestBroadcastCallsASubscriberUntilItCancels(t *testing.T) {
	var b Broadcast
	var first, second int
	cancel := b.Subscribe(func() { first++ })
	b.Subscribe(func() { second++ })
	b.Notify()
	cancel()
	b.Notify()
	if first != 1 || second != 2 {
		t.Errorf("they were called %d and %d times, want 1 and 2", first, second)
	}
}

func TestAcquireGivesUpWithTheCauseOfItsContext(t *testing.T) {
	l, cause := NewLock(), errors.New("shutting down")
	l.Lock()
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	if err := l.Acquire(ctx); !errors.Is(err, cause) || l.TryLock() {
		t.Fatalf("a held lock gave %v, or was taken twice", err)
	}
	if l.Unlock(); !l.TryLock() {
		t.Error("the lock is not free after Unlock")
	}
}
