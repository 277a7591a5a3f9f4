package simulation

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"aurora-sql/internal/base/vfs"
)

var (
	schedules = flag.Int("schedules", 40, "how many schedules to run")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first")
)

const stepsPerSchedule = 24

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// simulation is one schedule under way.
type simulation struct {
	t            *testing.T
	random       *rand.Rand
	faulty, twin *machine
	writer       writer
	rows         int              // acknowledged, in stream a
	defined      map[string]query // by name
	fault        *fault
	suspect      bool // a fault has struck since the last comparison
	tally        map[string]int
}

// fault is a run of calls to the disk that fail. If it is a crash, all the later ones do.
type fault struct {
	kind   string
	struck atomic.Bool
}

func TestRecoveryAgreesWithATwinThatNeverFails(t *testing.T) {
	tally := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+uint64(*schedules) && tally["failures"] < 5; seed++ {
		passed := t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			s := &simulation{
				t: t, random: random, writer: writer{random: random}, defined: map[string]query{}, tally: tally,
				faulty: newMachine(t, &vfs.Memory{}, epoch), twin: newMachine(t, &vfs.Memory{}, epoch),
			}
			s.run()
		})
		if !passed {
			tally["failures"]++
		}
	}
	t.Log(tally)
}

func (s *simulation) run() {
	s.faulty.must(schema)
	s.twin.must(schema)
	for range 3 {
		s.define()
	}
	for range stepsPerSchedule {
		if s.fault == nil {
			s.arm(150)
		}
		switch n := s.random.IntN(12); {
		case n < 6:
			s.write()
		case n < 8:
			s.define()
		case n < 10:
			s.attempt("CHECKPOINT", nil)
		default:
			s.passTime()
		}
		if s.fault != nil && s.fault.struck.Load() {
			s.recover()
			s.suspect = true
		}
		if s.suspect {
			s.verify()
		}
	}
	s.disarm()
	s.restart()
	s.verify()
}

// arm has the disk fail at one of its next so many calls.
func (s *simulation) arm(calls int) {
	f := &fault{kind: []string{"crash", "crash", "I/O error", "full disk"}[s.random.IntN(4)]}
	wait, lasts := s.random.IntN(calls), 1+s.random.IntN(4)
	s.fault = f
	s.faulty.disk.Inject(func(op, _ string) error {
		if wait--; wait >= 0 || f.kind != "crash" && wait < -lasts || f.kind == "full disk" && op != "write" && op != "create" {
			return nil
		}
		if f.struck.Store(true); f.kind == "full disk" {
			return syscall.ENOSPC
		}
		return syscall.EIO
	})
}

// disarm ends a fault, which for a crash takes a restart.
func (s *simulation) disarm() {
	f := s.fault
	if f == nil {
		return
	}
	s.fault = nil
	if f.kind == "crash" {
		s.restart()
	}
	s.faulty.disk.Inject(nil)
	if f.struck.Load() {
		s.tally[f.kind]++
		s.t.Log("-- ", f.kind)
	}
}

// recover does what an operator would. Only a crash, or an I/O error that stays, takes a restart.
func (s *simulation) recover() {
	kind := s.fault.kind
	if s.disarm(); kind == "crash" {
		return
	}
	// This also waits for maintenance to give back the reserve, until when rows and ticks are refused.
	if _, failure := s.faulty.run("CHECKPOINT"); failure != nil && kind == "I/O error" {
		s.restart()
	}
}

// restart cuts the power. The first try to start again may be cut short too.
func (s *simulation) restart() {
	m := s.faulty
	cut := func() {
		survivor := m.disk.Crash(s.random)
		m.stop()
		m.disk = survivor
	}
	if cut(); s.random.IntN(4) == 0 {
		m.disk.FailCalls(1+s.random.IntN(80), 1<<30, syscall.EIO)
		_ = m.start()
		s.tally["crash during recovery"]++
		cut()
	}
	check(s.t, m.start())
}

// attempt runs a statement. If a fault makes it fail, a probe says whether it took effect all the same.
func (s *simulation) attempt(sql string, tookEffect func() bool) bool {
	s.t.Log(sql)
	s.tally["statements"]++
	_, failure := s.faulty.run(sql)
	switch {
	case failure == nil:
		return true
	case failure.Code == "72000" && strings.Contains(failure.Message, "cannot be rebuilt"):
		return false
	case s.fault == nil || !s.fault.struck.Load() || failure.Code != "53100" && failure.Code != "58030":
		s.t.Fatalf("%v", failure)
	}
	s.tally["statements that failed"]++
	s.t.Log("-- it failed: ", failure)
	s.recover()
	s.suspect = true
	return tookEffect != nil && tookEffect()
}

func (s *simulation) write() {
	sql, rows := s.writer.next()
	stored := func() bool {
		return s.faulty.must(fmt.Sprint("SELECT id FROM commits WHERE id = ", s.writer.id))[0] != ""
	}
	if s.attempt(sql, stored) {
		s.twin.must(sql)
		s.rows += rows
	}
}

// define creates, replaces or drops a persistent query.
func (s *simulation) define() {
	i := s.random.IntN(len(queries))
	if names := slices.Sorted(maps.Keys(s.defined)); len(names) > 3 && s.random.IntN(2) == 0 {
		i, _ = strconv.Atoi(names[s.random.IntN(len(names))][1:])
	}
	q, name := queries[i], fmt.Sprint("q", i)
	sql := q.create(name, 2+s.random.IntN(5))
	_, exists := s.defined[name]
	drops := exists && s.random.IntN(3) == 0
	if drops {
		sql = fmt.Sprintf("DROP %s %s", q.kind(), name)
	}
	show := fmt.Sprintf("SHOW CREATE %s %s", q.kind(), name)
	before, _ := s.twin.run(show)
	if len(before) > 0 && strings.HasSuffix(before[0], sql[strings.Index(sql+" AS ", " AS "):]) && !drops {
		return // a probe could not tell the new query from the old
	}
	if exists && !drops {
		// A read makes the ticks that are due. They could otherwise reach either the old query or the new.
		s.attempt(q.read(name), nil)
		s.twin.must(q.read(name))
	}
	changed := func() bool {
		after, _ := s.faulty.run(show)
		return !slices.Equal(before, after)
	}
	if s.attempt(sql, changed) {
		if s.twin.must(sql); drops {
			delete(s.defined, name)
		} else {
			s.defined[name] = q
		}
	}
}

func (s *simulation) passTime() {
	d := time.Duration(1+s.random.IntN(90)) * time.Second
	s.t.Log("-- ", d, " pass")
	s.faulty.clock.Advance(d)
	s.twin.clock.Advance(d)
}

func (s *simulation) verify() {
	reads := slices.Clone(schemaReads)
	for _, name := range slices.Sorted(maps.Keys(s.defined)) {
		reads = append(reads, s.defined[name].read(name))
	}
	s.faulty.agree(s.twin, reads)
	if got := s.faulty.must("SELECT coalesce(sum(count), 0) FROM sums")[0]; got != strconv.Itoa(s.rows) {
		s.t.Fatalf("%s rows were counted, and %d written", got, s.rows)
	}
	s.suspect = false
	s.tally["comparisons"]++
}
