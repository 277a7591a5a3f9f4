package testbed

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// Turmoil kills the server so many times, and cuts its connections through a proxy, at points that a seed chooses. Each call
// of step must lead to at least so many bytes through the proxy.
func (s *Server) Turmoil(proxy *Proxy, seed uint64, kills, stepBytes int, step func()) {
	s.t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	for range kills {
		for range random.IntN(3) {
			cut := proxy.CutAfter(random.IntN(stepBytes))
			step()
			select {
			case <-cut:
			case <-time.After(Patience):
				s.t.Fatalf("too little has passed through the proxy:\n%s", s.SQL("TABLE aurora.connectors"))
			}
		}
		if random.IntN(2) == 0 { // or else it dies just as it meets a cut
			step()
		}
		s.Restart()
	}
}

// Numbered formats the numbers from 1 on, a line for each.
func Numbered(format string, count int) string {
	list := make([]string, count)
	for i := range list {
		list[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(list, "\n")
}
