package conformance

import (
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
