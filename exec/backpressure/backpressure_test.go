package backpressure

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"aurora-sql/exec/notify"
)

func TestWritersGetHalfOfWhatALaggingReaderReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const input, other, rows = 1, 2, 1000
		var c Controller
		var progress notify.Broadcast
		throttle := c.NewThrottle(func() map[uint64]bool { return map[uint64]bool{input: true} }, progress.Subscribe)
		ctx, cancel := context.WithCancel(t.Context())
		results := make(chan error, 10)
		write := func(relation uint64, trains int) {
			for range trains {
				results <- c.Admit(ctx, relation, rows)
			}
		}
		read := func(rows int64, lagging bool) {
			throttle.Update(rows, lagging)
			progress.Notify()
		}
		expect := func(when string, count int, want error) {
			t.Helper()
			if synctest.Wait(); len(results) != count {
				t.Fatalf("%s: %d writes have ended, not %d", when, len(results), count)
			}
			for range count {
				if err := <-results; !errors.Is(err, want) {
					t.Fatalf("%s: got %v, want %v", when, err, want)
				}
			}
		}

		read(0, true)
		go write(input, 5)
		expect("before the reader has read anything", 0, nil)
		go write(other, 1)
		expect("for another stream", 1, nil)
		read(4*rows, true)
		expect("once it has read four trains", 2, nil)
		read(0, false)
		expect("once its lag is tolerable", 3, nil)

		read(0, true)
		go write(input, 1)
		expect("when it lags again", 0, nil)
		cancel()
		expect("after a cancel", 1, context.Canceled)
		if throttle.Release(); c.Active() {
			t.Error("a released throttle is still active")
		}
	})
}
