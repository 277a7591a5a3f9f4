package testbed

import (
	"testing"
	"time"
)

const (
	// Patience is how long a test waits for what should happen soon. It only turns a hang into a failure.
	Patience = time.Minute
	// Another system gives no signal when it has caught up, so it is asked at this interval.
	pollInterval = 5 * time.Millisecond
	// clockStep is how far a manual clock moves meanwhile, so that retries and other timers come due.
	clockStep = 100 * time.Millisecond
)

// Check fails the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until a function gives some text.
func (s *Server) Eventually(want string, observe func() string) {
	s.t.Helper()
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for deadline := time.Now().Add(Patience); ; <-poll.C {
		got := observe()
		if got == want {
			return
		}
		if time.Now().After(deadline) {
			status, _ := s.Try("TABLE aurora.connectors")
			s.t.Fatalf("still got:\n%.2000s\nwant:\n%.2000s\nconnectors:\n%s", got, want, status)
		}
		if s.Clock != nil {
			s.Clock.Advance(clockStep)
		}
	}
}

// Await waits until a query of the server gives some rows.
func (s *Server) Await(sql, want string) {
	s.t.Helper()
	s.Eventually(want, func() string {
		rows, err := s.Try(sql)
		if err != nil {
			return err.Error()
		}
		return rows
	})
}
