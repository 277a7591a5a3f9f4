package schedule

import "testing"

func TestTheMostUrgentGoesFirstAndNoneStarves(t *testing.T) {
	s := &Scheduler{now: func() int64 { return 0 }}
	names := map[*Task]string{}
	for i, urgency := range []float64{-1, 0, 1, 2} {
		queued := &Task{Urgency: func(int64, int64) float64 { return urgency }}
		queued.SetRated(urgency >= 0)
		names[queued] = []string{"p", "c", "u", "U"}[i] // plain, content, urgent and more so
		s.enqueue(queued)
	}
	var order string
	for range 12 {
		next := s.take()
		order += names[next]
		s.enqueue(next)
	}
	if want := "UUUpUUUcUUUu"; order != want {
		t.Errorf("they ran as %s, not %s", order, want)
	}
}
