package schedule

import (
	"log/slog"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func started(t *testing.T) *Scheduler {
	s := New(func() int64 { return 0 }, slog.New(slog.DiscardHandler))
	s.Start()
	t.Cleanup(s.Close)
	return s
}

func TestWakesDuringASliceCauseOneMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, proceed := started(t), make(chan struct{})
		var slices atomic.Int64
		task := &Task{Run: func() bool {
			slices.Add(1)
			<-proceed
			return false
		}}
		for range 3 {
			s.Wake(task)
			synctest.Wait()
		}
		close(proceed)
		if synctest.Wait(); slices.Load() != 2 {
			t.Errorf("the task ran %d times, want 2", slices.Load())
		}
	})
}

func TestTasksThatAreSetAsideLeaveWorkersForTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, proceed := started(t), make(chan struct{})
		defer close(proceed)
		var long *Task
		for range runtime.GOMAXPROCS(0) {
			long = &Task{Run: func() bool { <-proceed; return false }}
			s.Wake(long)
		}
		var ran atomic.Bool
		s.Wake(&Task{Run: func() bool { ran.Store(true); return false }})
		if synctest.Wait(); ran.Load() {
			t.Fatal("more tasks ran than there are workers")
		}
		s.SetAside(long)
		if synctest.Wait(); !ran.Load() {
			t.Error("the short task still waits")
		}
	})
}
