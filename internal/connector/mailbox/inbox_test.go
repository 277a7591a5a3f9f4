package mailbox

import (
	"io"
	"testing"
	"time"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/connector/driver"
)

type runtime struct {
	driver.Runtime
	clock    clock.Clock
	mostHeld int64
}

func (r *runtime) Clock() clock.Clock { return r.clock }

func (r *runtime) Hold(bytes int64) error {
	r.mostHeld = max(r.mostHeld, bytes)
	return nil
}

func TestAnInboxKeepsOrderWithinItsBound(t *testing.T) {
	const count, size = 10_000, 1 << 20
	inbox, rt, next := NewInbox[int](), &runtime{clock: clock.NewManual(time.Time{})}, 0
	go func() {
		for i := range count {
			_ = inbox.Put(t.Context(), i, size) // it fails only once the test is over
		}
	}()
	_ = inbox.Drain(t.Context(), rt, func(messages []int) error {
		for _, message := range messages {
			if next++; message != next-1 {
				t.Fatalf("got message %d, want %d", message, next-1)
			}
		}
		if next == count {
			return io.EOF
		}
		return nil
	})
	if rt.mostHeld > inboxBytes+size+overhead {
		t.Errorf("it held %d bytes", rt.mostHeld)
	}
}
