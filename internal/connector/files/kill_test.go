package files_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"aurora-sql/conformance/testbed"
	"aurora-sql/internal/base/lists"
)

var (
	kills = flag.Int("kills", 6, "how often each seeded run kills the server")
	seed  = flag.Uint64("seed", 1, "the seed of the runs that kill the server")
)

// startSeaweed runs a real store, which checks signatures.
func startSeaweed(t *testing.T) *bucket {
	program, dir := testbed.Find(t, "weed"), t.TempDir()
	identities := filepath.Join(dir, "s3.json")
	testbed.Check(t, os.WriteFile(identities, fmt.Appendf(nil,
		`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`, accessKey, secretKey), 0o600))
	address := testbed.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	args := []string{"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", "-s3.config=" + identities, "-s3.port=" + port,
		"-master.volumeSizeLimitMB=64", "-volume.max=100", "-master.telemetry=false", "-s3.port.iceberg=0"}
	for _, name := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc"} {
		_, port, _ := net.SplitHostPort(testbed.FreeAddress(t))
		args = append(args, "-"+name+"="+port)
	}
	testbed.StartDaemon(t, address, syscall.SIGKILL, func() *exec.Cmd { return exec.Command(program, args...) })
	b := &bucket{t: t}
	testbed.Check(t, b.create(address))
	return b
}

func TestEachRowOnceAcrossKillsAndCuts(t *testing.T) {
	eachPlace(t, killAndCut)
	t.Run("SeaweedFS", func(t *testing.T) {
		b := startSeaweed(t)
		killAndCut(t, b)
		uploadInParts(t, b)
		s := testbed.Start(t)
		s.SQL("CREATE STREAM s (n int)")
		s.Refuse("CREATE SINK snk FROM s INTO files WITH ("+strings.Replace(b.options(""), secretKey, "wrong", 1)+")", "28P01", "SignatureDoesNotMatch")
	})
}

// killAndCut has numbers go from files of text to a stream, from there to Parquet, and by a second stream to text again. A
// consumer takes the last files away as they appear.
func killAndCut(t *testing.T, p place) {
	const perFile = 70_000 // more than two commits
	s, random := testbed.StartProcess(t), rand.New(rand.NewPCG(*seed, 0))
	p.put("in/.keep", "")
	p.put("middle/.keep", "")
	s.SQL(fmt.Sprintf(`CREATE STREAM s (n int); CREATE STREAM back (n int);
		CREATE SOURCE src INTO s FROM files WITH (%s, format = 'csv', poll = '10ms');
		CREATE SINK to_parquet FROM s INTO files WITH (%s, format = 'parquet', roll = '50ms');
		CREATE SOURCE from_parquet INTO back FROM files WITH (%[2]s, format = 'parquet', poll = '10ms');
		CREATE SINK snk FROM back INTO files WITH (%s, format = 'text', roll = '10ms', roll_size = '50kB')`, p.options("in"), p.options("middle"), p.options("out")))
	taken := map[string]string{}
	consume := func() {
		names, _ := p.list()
		for _, name := range names {
			if strings.HasPrefix(name, "out/") {
				taken[name] += p.get(name)
				p.remove(name)
			}
		}
	}
	total := 0
	for round := range *kills {
		name, text := fmt.Sprintf("in/%05d.csv", round), "n\n"+numbered(total, total+perFile)+"bad\n"
		if total += perFile; round%2 == 1 {
			name, text = name+".gz", compressed(t, "gzip", text)
		}
		if b, ok := p.(*bucket); ok {
			b.proxy.CutAfter(random.IntN(600_000))
		}
		p.put(name, text)
		// The kill comes when one of the four connectors has got some way into this file's rows.
		connector := []string{"src", "to_parquet", "from_parquet", "snk"}[random.IntN(4)]
		passed := fmt.Sprintf("SELECT rows >= %d FROM aurora.connectors WHERE name = '%s'", total-perFile+random.IntN(perFile), connector)
		s.Eventually("t", func() string { consume(); return s.SQL(passed) })
		s.Restart()
	}
	s.Await("SELECT count(*), count(DISTINCT n) FROM history.back", fmt.Sprintf("%d|%[1]d", total))
	want := s.SQL("TABLE history.back") + "\n"
	s.Eventually(want, func() string {
		consume()
		return strings.Join(lists.Map(slices.Sorted(maps.Keys(taken)), func(name string) string { return taken[name] }), "")
	})
	s.Expect("SELECT count(*), max(n) FROM history.s", fmt.Sprintf("%d|%d", total, total-1))
	s.Expect("SELECT count(*), count(DISTINCT detail) FROM aurora.rejects WHERE data = 'bad'", fmt.Sprintf("%d|%[1]d", *kills))
	s.Restart()
	p.remove("in/.keep")
	p.remove("middle/.keep")
	awaitDrafts(s, p, 0)
}
