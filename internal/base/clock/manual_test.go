package clock

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestAdvanceFiresDueTimersInOrder(t *testing.T) {
	m, fired := NewManual(time.Unix(0, 0)), ""
	m.AfterFunc(3*time.Second, func() { fired += "c" })
	stop := m.AfterFunc(2*time.Second, func() { fired += "stopped" })
	m.AfterFunc(2*time.Second, func() { fired += "b" })
	m.AfterFunc(time.Second, func() { fired += "a"; stop() })

	if m.Advance(3*time.Second - 1); fired != "ab" {
		t.Errorf("just before the last timer, fired %q", fired)
	}
	if m.Advance(1); fired != "abc" || m.Now().Unix() != 3 {
		t.Errorf("at %v, fired %q", m.Now(), fired)
	}
}

func TestAwaitTimer(t *testing.T) {
	m := NewManual(time.Unix(0, 0))
	go m.AfterFunc(time.Second, func() {})
	if err := m.AwaitTimer(t.Context(), time.Second); err != nil {
		t.Fatal(err)
	}
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := m.AwaitTimer(canceled, time.Minute); !errors.Is(err, context.Canceled) {
		t.Errorf("waiting for a timer that nobody set gave %v", err)
	}
}

func TestATimerForAnInstantAllowsForAJump(t *testing.T) {
	start := time.Unix(0, 0)
	m, fired := NewManual(start), make(chan struct{}, 2)
	m.Advance(time.Minute)
	m.At(start.Add(time.Second), func() { fired <- struct{}{} })
	<-fired
	m.At(start.Add(time.Hour), func() { fired <- struct{}{} })
	if m.Advance(58 * time.Minute); len(fired) != 0 {
		t.Fatal("the timer fired early")
	}
	if m.Advance(time.Minute); len(fired) != 1 {
		t.Fatal("the timer did not fire when it was due")
	}
}
