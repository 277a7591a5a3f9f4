package exec

import "testing"

func TestTheMostUrgentGoesFirstAndNoneStarves(t *testing.T) {
	s := &scheduler{now: func() int64 { return 0 }}
	names := map[*task]string{}
	for i, urgency := range []float64{-1, 0, 1, 2} {
		queued := &task{urgency: func(int64, int64) float64 { return urgency }}
		queued.rated.Store(urgency >= 0)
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
