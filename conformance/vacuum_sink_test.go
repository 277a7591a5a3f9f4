package conformance

import (
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

func TestDDLCommitsWhileVacuumFullWaitsForASink(t *testing.T) {
	server := startServer(t)
	vacuum, definer := server.connect(t), server.connect(t)
	vacuum.query(t, "CREATE STREAM a (k int); CREATE STREAM b (k int)")
	expect(t, vacuum.query(t, "CREATE SINK feed FROM a INTO STREAM b"), "CREATE SINK\n")
	definer.query(t, "BEGIN; LOCK b; CREATE TABLE other (v int)")
	vacuum.query(t, "INSERT INTO a VALUES (1), (2)")
	vacuum.query(t, "DELETE FROM history.a WHERE k = 2")
	vacuum.send(t, &pgproto3.Query{String: "VACUUM FULL a"})
	check(t, server.clock.AwaitTimer(bounded(t), 30*time.Second))
	expect(t, definer.query(t, "COMMIT"), "COMMIT\n")
	expect(t, vacuum.answer(t), "VACUUM\n")
}

// The sink is up to date when the vacuum begins to wait for another, and falls behind meanwhile.
func TestDDLCommitsWhileVacuumFullWaitsForASinkThatFallsBehind(t *testing.T) {
	server := startServer(t)
	vacuum, first, second, other := server.connect(t), server.connect(t), server.connect(t), server.connect(t)
	vacuum.query(t, "CREATE STREAM a (k int); CREATE STREAM b (k int); CREATE STREAM a_out (k int); CREATE STREAM b_out (k int)")
	vacuum.query(t, "CREATE SINK from_a FROM a INTO STREAM a_out; CREATE SINK from_b FROM b INTO STREAM b_out")
	first.query(t, "BEGIN; LOCK b_out")
	second.query(t, "BEGIN; LOCK a_out")
	vacuum.query(t, "INSERT INTO b VALUES (1), (2)")
	vacuum.query(t, "DELETE FROM history.b WHERE k = 2")
	vacuum.send(t, &pgproto3.Query{String: "VACUUM FULL a, b"})
	check(t, server.clock.AwaitTimer(bounded(t), 30*time.Second))
	other.query(t, "INSERT INTO a VALUES (1), (2)")
	other.query(t, "DELETE FROM history.a WHERE k = 2")
	server.clock.Advance(time.Second) // so that the next timer is another
	first.query(t, "COMMIT")
	expect(t, other.query(t, "SELECT k FROM b_out SINCE BEGINNING LIMIT 1"), "k\n1\nSELECT 1\n")
	check(t, server.clock.AwaitTimer(bounded(t), 30*time.Second))
	expect(t, other.query(t, "CREATE TABLE other (v int)"), "CREATE TABLE\n")
	second.query(t, "COMMIT")
	expect(t, vacuum.answer(t), "VACUUM\n")
}

func TestVacuumFullDoesNotFailForAViewThatIsDroppedWhileItWaits(t *testing.T) {
	server := startServer(t, withMemory(16<<20))
	vacuum, other := server.connect(t), server.connect(t)
	vacuum.query(t, "CREATE STREAM u (k int); CREATE MATERIALIZED VIEW wide AS SELECT count(DISTINCT lpad(k::text, 1000)) FROM u")
	vacuum.query(t, "INSERT INTO u SELECT generate_series(1, 20000)")
	if answer := vacuum.query(t, "VACUUM FULL"); !strings.HasPrefix(answer, `ERROR 53200: could not vacuum "wide"`) {
		t.Fatalf("the view has not failed: %s", answer)
	}
	vacuum.query(t, "CREATE STREAM s (k int); CREATE STREAM copies (k int); CREATE SINK feed FROM s INTO STREAM copies")
	other.query(t, "BEGIN; LOCK copies")
	vacuum.query(t, "INSERT INTO s VALUES (1), (2)")
	vacuum.query(t, "DELETE FROM history.s WHERE k = 2")
	vacuum.send(t, &pgproto3.Query{String: "VACUUM FULL"})
	check(t, server.clock.AwaitTimer(bounded(t), 30*time.Second))
	expect(t, other.query(t, "DROP MATERIALIZED VIEW wide; COMMIT"), "DROP MATERIALIZED VIEW\nCOMMIT\n")
	expect(t, vacuum.answer(t), "VACUUM\n")
}
