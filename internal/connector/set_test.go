package connector_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/server"
)

func TestDDLRestartsOnlyTheConnectorsThatItConcerns(t *testing.T) {
	s, in, out := testbed.Start(t), newSystem(t, "in"), newSystem(t, "out")
	runs := func(s *system) any { return s.runs }
	both := func() string { return in.observe(runs)() + " " + out.observe(runs)() }
	s.SQL("CREATE STREAM a (v int); CREATE STREAM b (v int);" +
		"CREATE SOURCE i INTO a FROM fake WITH (" + in.with + "); CREATE SINK o FROM b INTO fake WITH (" + out.with + ")")
	s.SQL("CREATE TABLE other (v int); CREATE MATERIALIZED VIEW n AS SELECT count(*) FROM a; CREATE USER someone; GRANT SELECT ON a, b TO someone")
	in.publish("p", `{"v": 1}`)
	s.SQL("INSERT INTO b VALUES (2)")
	s.Await("TABLE n", "1")
	out.awaitWritten(s, "+2")
	s.Eventually("1 1", both)

	s.SQL("ALTER STREAM a ADD COLUMN w int")
	in.publish("p", `{"v": 3, "w": 4}`)
	s.Await("TABLE history.a", "1|NULL\n3|4")
	s.Eventually("2 1", both)
}

func TestAConnectorStopsWhileItsOwnerLacksAPrivilege(t *testing.T) {
	s, in := testbed.Start(t), newSystem(t, "")
	s.SQL("CREATE STREAM s (v int); CREATE USER ann IN ROLE aurora_connect; GRANT INSERT ON s TO ann; GRANT CREATE ON SCHEMA public TO ann")
	s.Connect("ann").SQL("CREATE SOURCE i INTO s FROM fake WITH (" + in.with + ")")
	s.SQL("REVOKE INSERT ON s FROM ann")
	in.publish("p", `{"v": 1}`)
	s.Await("SELECT state, rows FROM aurora.connectors", "failed|0")
	s.SQL("GRANT INSERT ON s TO ann")
	s.Await("SELECT state, rows FROM aurora.connectors", "running|1")
}

func TestWhatADroppedConnectorLeftIsRemovedEvenAfterARestart(t *testing.T) {
	s, in := testbed.Start(t), newSystem(t, "")
	s.SQL("CREATE STREAM s (v int); CREATE SOURCE i INTO s FROM fake WITH (" + in.with + ")")
	in.change(func(s *system) { s.down = true })
	s.SQL("DROP STREAM s CASCADE")
	if notices := strings.Join(s.Notices, "\n"); !strings.Contains(notices, "what it left in the other system has not: the system is down") {
		t.Fatalf("got the notices:\n%s", notices)
	}
	s.Restart()
	in.change(func(s *system) { s.down = false })
	s.Eventually("1", in.observe(func(s *system) any { return s.cleaned }))
}

func TestACopyOfTheServerLeavesOtherSystemsAloneUntilItIsResumed(t *testing.T) {
	var config *server.Config
	s := testbed.Start(t, func(c *server.Config) { config, c.FS, c.DataDir = c, vfs.OS{}, t.TempDir() })
	kept, dropped := newSystem(t, "kept"), newSystem(t, "dropped")
	s.SQL("CREATE STREAM s (v int); CREATE SOURCE kept INTO s FROM fake WITH (" + kept.with + "); CREATE SOURCE dropped INTO s FROM fake WITH (" + dropped.with + ")")
	s.Stop()
	copied := t.TempDir()
	testbed.Check(t, os.CopyFS(copied, os.DirFS(config.DataDir)))
	config.DataDir = copied
	s.Resume()
	s.AwaitState("kept", "failed", "ALTER SOURCE kept RESUME")
	s.SQL("DROP SOURCE dropped; ALTER SOURCE kept RESUME")
	s.Restart()
	s.Eventually("3", kept.observe(func(s *system) any { return s.runs }))
	s.Eventually("1 0", dropped.observe(func(s *system) any { return fmt.Sprint(s.runs, s.cleaned) }))
}
