package conformance

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"aurora-sql/internal/server"
)

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Each cursor stops in the middle of a train of 4 MB. Those that are refused or evicted must let go of it.
func TestIdleCursorsStayWithinTheMemory(t *testing.T) {
	const memory = 64 << 20
	client := startServer(t, func(config *server.Config) { config.Memory = memory }).connect(t)
	client.query(t, "CREATE STREAM s (k int, p text); INSERT INTO s SELECT g, lpad('', 4000) FROM generate_series(1, 2000) g")
	before := liveHeap()
	for i := range 50 {
		client.query(t, fmt.Sprintf("DECLARE c%d CURSOR WITH HOLD FOR SELECT k, p FROM history.s WHERE k %% 2 = 0", i))
		client.query(t, fmt.Sprintf("MOVE 1 IN c%d", i))
	}
	if grown := liveHeap() - before; grown > memory {
		t.Errorf("the cursors hold %d MB", grown>>20)
	}
	expect(t, client.query(t, "SELECT count(*) FROM history.s"), "count\n2000\nSELECT 1\n")
}

func TestOneRolesIdleCursorsGiveWayToAnothersWrite(t *testing.T) {
	s := startServer(t, func(config *server.Config) { config.Memory = 64 << 20 })
	owner, guest := s.connect(t), s.connect(t)
	owner.query(t, "CREATE TABLE t (k int PRIMARY KEY); CREATE ROLE guest")
	guest.query(t, "SET SESSION AUTHORIZATION guest")
	refused := false
	for i := 0; i < 100 && !refused; i++ {
		guest.query(t, fmt.Sprintf("DECLARE c%d CURSOR WITH HOLD FOR SELECT repeat('a', 500) || g FROM generate_series(1, 100000) g", i))
		refused = strings.Contains(guest.query(t, fmt.Sprintf("FETCH 1 c%d", i)), "53200")
	}
	expect(t, refused, true)
	expect(t, owner.query(t, "INSERT INTO t SELECT generate_series(1, 50000)"), "INSERT 0 50000\n")
}
