package simulation

import (
	"math/rand/v2"
	"testing"

	"aurora-sql/internal/base/vfs"
)

// A restore creates a derived stream with rows that its query could not give again. The disk fails at each call of that in turn.
func TestARestoredStreamHasAllItsHistoryOrIsAbsent(t *testing.T) {
	const restore = "CREATE STREAM d WITH (sent_rows = 'sent') AS SELECT v FROM s"
	for _, kind := range []string{"crash", "I/O error", "full disk"} {
		for calls, isOver := int64(0), false; !isOver && !t.Failed(); calls++ {
			isOver = true
			t.Run(kind, func(t *testing.T) {
				s := &simulation{t: t, random: rand.New(rand.NewPCG(uint64(calls), 3)), tally: map[string]int{}, faulty: newMachine(t, &vfs.Memory{}, epoch)}
				m := s.faulty
				m.must("CREATE STREAM s (v int); CREATE STREAM sent (v int); INSERT INTO sent SELECT generate_series(1, 3000)")
				s.inject(kind, calls, 2)
				_, failure := m.run(restore)
				isOver = !s.hasStruck()
				s.recover()
				for range 2 {
					if exists := m.must("SELECT to_regclass('d')")[0] != ""; !exists && failure == nil {
						t.Fatal("the stream is lost")
					} else if !exists {
						failure = nil
						m.must(restore)
					}
					if got := m.must("SELECT count(*) FROM history.d")[0]; got != "3000" {
						t.Fatalf("after a fault at call %d, the stream has %s rows", calls, got)
					}
					s.restart()
				}
			})
		}
	}
}
