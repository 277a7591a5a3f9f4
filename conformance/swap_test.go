package conformance

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"aurora-sql/conformance/testbed"
)

// This is how dbt deploys a model. The reader has no more than the privilege that each new model is given.
func TestSwappingByRenamesLeavesNoGap(t *testing.T) {
	for kind, definition := range map[string]string{
		"VIEW": "CREATE VIEW x__tmp AS SELECT %d AS n FROM one", "TABLE": "CREATE TABLE x__tmp (n int); INSERT INTO x__tmp VALUES (%d)",
		"MATERIALIZED VIEW": "CREATE MATERIALIZED VIEW x__tmp AS SELECT %d AS n FROM one",
	} {
		t.Run(kind, func(t *testing.T) {
			s := testbed.Start(t)
			build := func(n int) string { return fmt.Sprintf(definition, n) + "; GRANT SELECT ON x__tmp TO reader; " }
			s.SQL("CREATE ROLE reader LOGIN; CREATE TABLE one (n int); INSERT INTO one VALUES (1); " + build(1) + "ALTER TABLE x__tmp RENAME TO x")
			var done atomic.Bool
			var readers sync.WaitGroup
			defer readers.Wait()
			defer done.Store(true)
			for _, reader := range []*testbed.Conn{s.Connect("reader"), s.Connect("reader")} {
				readers.Go(func() {
					for !done.Load() {
						if got, err := reader.Try("SELECT n > 0 FROM x"); err != nil || got != "t" {
							t.Errorf("got %q, %v", got, err)
							return
						}
					}
				})
			}
			for n := 2; n < 60 && !t.Failed(); n++ {
				s.SQL("BEGIN; " + build(n) + "ALTER TABLE x RENAME TO x__backup; ALTER TABLE x__tmp RENAME TO x; COMMIT")
				s.SQL("DROP " + kind + " x__backup CASCADE")
				s.Expect("TABLE x", fmt.Sprint(n))
			}
		})
	}
}
