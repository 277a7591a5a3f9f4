package conformance

import (
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"
)

// panicOnce has the disk panic the first time that it is used from within some function.
func panicOnce(s *testServer, function string) (happened *atomic.Bool) {
	happened = new(atomic.Bool)
	s.disk.Inject(func(string, string) error {
		if strings.Contains(string(debug.Stack()), function) && happened.CompareAndSwap(false, true) {
			panic("injected")
		}
		return nil
	})
	return happened
}

func TestAPanicInTheBackgroundLosesNothing(t *testing.T) {
	for _, function := range []string{"(*Scan).dispatchNext", "(*Heap).advance"} {
		t.Run(function, func(t *testing.T) {
			s := startServer(t)
			client := s.connect(t)
			client.query(t, "CREATE STREAM s (k int)")
			client.query(t, numbered(12, "CREATE MATERIALIZED VIEW v# AS SELECT count(*) FROM s WHERE k < #;"))
			client.query(t, "INSERT INTO s VALUES (0)")
			client.query(t, numbered(12, "TABLE v#;"))
			happened := panicOnce(s, function)
			client.query(t, "INSERT INTO s VALUES (0)")
			for _, sql := range strings.Split(numbered(12, "TABLE v#;"), ";") {
				client.query(t, sql) // the statement that meets the panic may fail
			}
			expect(t, happened.Load(), true)
			expect(t, client.query(t, numbered(12, "TABLE v#;")), strings.Repeat("count\n2\nSELECT 1\n", 12))
		})
	}
}
