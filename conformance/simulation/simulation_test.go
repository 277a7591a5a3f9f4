package simulation

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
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
	fault        *fault
	suspect      bool // a fault has struck since the last comparison
	restarts     int
	tally        map[string]int
}

// workload is what a schedule does between the faults.
type workload interface {
	step()
	// verify compares the two machines. No fault is armed meanwhile.
	verify()
}

// fault is a run of calls to the disk that fail. If it is a crash, all the later ones do.
type fault struct {
	kind   string
	wait   atomic.Int64 // how many calls are to succeed first
	struck atomic.Bool
}

// hasten has the fault strike within so many calls.
func (f *fault) hasten(calls int) {
	if wait := f.wait.Load(); wait > int64(calls) {
		f.wait.CompareAndSwap(wait, int64(calls))
	}
}

// simulate runs some schedules, each of which begins with no fault.
func simulate(t *testing.T, count int, begin func(*simulation) workload) {
	tally := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+uint64(count) && tally["failures"] < 5; seed++ {
		passed := t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &simulation{
				t: t, random: rand.New(rand.NewPCG(seed, 0)), tally: tally,
				faulty: newMachine(t, &vfs.Memory{}, epoch), twin: newMachine(t, &vfs.Memory{}, epoch),
			}
			s.run(begin(s))
		})
		if tally["schedules"]++; !passed {
			tally["failures"]++
		}
	}
	t.Log(tally)
}

func (s *simulation) run(w workload) {
	verify := func() {
		w.verify()
		s.suspect = false
		s.tally["comparisons"]++
	}
	for range stepsPerSchedule {
		if s.fault == nil {
			s.arm(150)
		}
		if w.step(); s.hasStruck() {
			s.recover()
		}
		if s.suspect {
			verify()
		}
	}
	s.disarm()
	s.restart()
	verify()
}

func (s *simulation) hasStruck() bool { return s.fault != nil && s.fault.struck.Load() }

// isFromFault reports whether the disk has made a statement fail.
func (s *simulation) isFromFault(failure *pgconn.PgError) bool {
	return failure != nil && s.hasStruck() && (failure.Code == "53100" || failure.Code == "58030")
}

// arm has the disk fail at one of its next so many calls.
func (s *simulation) arm(calls int) {
	kind := []string{"crash", "crash", "I/O error", "full disk"}[s.random.IntN(4)]
	s.inject(kind, int64(s.random.IntN(calls)), int64(1+s.random.IntN(4)))
}

// inject has a fault begin after so many calls. Unless it is a crash, it lasts for so many.
func (s *simulation) inject(kind string, after, lasts int64) {
	f := &fault{kind: kind}
	f.wait.Store(after)
	s.fault = f
	s.faulty.disk.Inject(func(op, _ string) error {
		if wait := f.wait.Add(-1); wait >= 0 || f.kind != "crash" && wait < -lasts || f.kind == "full disk" && op != "write" && op != "create" {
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
	s.suspect = true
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
	s.restarts++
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
	case !s.isFromFault(failure):
		s.t.Fatalf("%v", failure)
	}
	s.tally["statements that failed"]++
	s.t.Log("-- it failed: ", failure)
	s.recover()
	return tookEffect != nil && tookEffect()
}
