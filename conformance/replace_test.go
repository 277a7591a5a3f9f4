package conformance

import (
	"fmt"
	"sync"
	"testing"
)

// Other sessions commit between the end of a replaced query and the commit that replaces it.
func TestRowsThatComeDuringAReplacementLookTablesUpAtTheirOwnCommits(t *testing.T) {
	const definitions = `
		CREATE OR REPLACE MATERIALIZED VIEW total AS SELECT %[1]d AS era, count(*) FROM migrations;
		CREATE OR REPLACE STREAM priced AS SELECT %[1]d AS era, id, price FROM orders, prices;
		INSERT INTO migrations VALUES (%[1]d)`
	s := startServer(t)
	admin, writer := s.connect(t), s.connect(t)
	admin.query(t, "CREATE STREAM migrations (era int); CREATE STREAM orders (id int); CREATE TABLE prices (price int); INSERT INTO prices VALUES (0)")
	admin.query(t, fmt.Sprintf(definitions, 0))

	const orders = 1000
	var writing sync.WaitGroup
	writing.Go(func() {
		for id := 1; id <= orders; id++ {
			writer.query(t, fmt.Sprintf("UPDATE prices SET price = %[1]d; INSERT INTO orders VALUES (%[1]d)", id))
		}
	})
	for era := 1; era <= 40; era++ {
		expect(t, admin.query(t, fmt.Sprintf(definitions, era)), "CREATE MATERIALIZED VIEW\nCREATE STREAM\nINSERT 0 1\n")
	}
	writing.Wait()
	expect(t, admin.query(t, "SELECT count(*) FROM history.priced WHERE id = price"), fmt.Sprintf("count\n%d\nSELECT 1\n", orders))
}
