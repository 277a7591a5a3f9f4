package commitlog

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"

	"aurora-sql/internal/value/train"
)

var schedules = flag.Int("schedules", 80, "how many seeds the simulation runs")

// The simulation has two inputs, a derived stream, and one stream that comes and goes.
const (
	inputs    = 2
	derivedID = 9
	maxAhead  = 30
)

// model is the naive account of one input.
type model struct {
	rows             []row
	watermark, slack int64
}

// world is what the log should hold at a position.
type world struct {
	position int64
	inputs   [inputs]model
	scratch  uint64 // the id of the stream that comes and goes, which is also in the metadata
}

// draft is a world in the making, and what its receipt should say.
type draft struct {
	world
	late, ahead int64
}

func (d *draft) arrive(input int, time, now int64) {
	m := &d.inputs[input]
	arrival := train.NoWatermark
	if time < m.watermark {
		arrival = m.watermark
		d.late++
	}
	m.rows = append(slices.Clip(m.rows), row{d.position, time, arrival})
	if time > now+maxAhead {
		d.ahead++
	} else {
		m.watermark = max(m.watermark, time-m.slack)
	}
}

type simulation struct {
	*fixture
	random  *rand.Rand
	worlds  []world // from the newest that must survive a crash to the newest that may
	trimmed int64   // nothing from this position on may be gone
	writer  *Writer
}

// TestSimulation runs random work into an I/O error or a crash at a random call, again and again,
// and after each recovery compares the log with the model.
func TestSimulation(t *testing.T) {
	for seed := range uint64(*schedules) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			sim := &simulation{fixture: newFixture(t, tinyLimits), random: rand.New(rand.NewPCG(seed, 1))}
			start := world{position: 1, scratch: 100}
			sim.commit(func(txn *Txn) {
				for i := range inputs {
					txn.Define(uint64(i), Definition{Columns: events.Columns, MaxAhead: maxAhead})
					start.inputs[i].watermark = train.NoWatermark
				}
				txn.Define(derivedID, derivedEvents)
				txn.Define(start.scratch, events)
				txn.Put("scratch", fmt.Append(nil, start.scratch))
			})
			sim.worlds = []world{start}
			for range 4 {
				sim.run()
				sim.recover()
				sim.verify()
			}
		})
	}
}

func (sim *simulation) injectFault(within int) {
	errs := []error{syscall.EIO, syscall.ENOSPC}
	// A fault that never ends stands for a crash at that call.
	lengths := []int{1, 3, 1 << 30, 1 << 30}
	sim.fs.FailCalls(1+sim.random.IntN(within), lengths[sim.random.IntN(len(lengths))], errs[sim.random.IntN(len(errs))])
}

func (sim *simulation) run() {
	sim.injectFault(400)
	sim.writer = sim.Stream(derivedID).Writer()
	follower := sim.follow()
	defer follower.reader.Close()
	for range 25 {
		follower.step()
		sim.clock.now.Add(sim.random.Int64N(10))
		switch sim.random.IntN(12) {
		case 0:
			_ = sim.Checkpoint()
		case 1:
			sim.trimmed = max(sim.trimmed, sim.Head().Position-sim.random.Int64N(20))
			s := sim.Stream(uint64(sim.random.IntN(inputs)))
			s.Trim(sim.trimmed)
			s.Seal()
			_ = sim.DeleteTrimmed()
		case 2, 3:
			sim.derive()
		case 4:
			if !sim.vacuum() {
				return
			}
		default:
			if !sim.transact() {
				return
			}
		}
	}
}

// derivedAt is the derived stream's output for a position, in two trains.
func derivedAt(position int64) []int64 { return upTo(int(position * 7 % 30)) }

func (sim *simulation) derive() {
	s, head := sim.Stream(derivedID), sim.Head().Position
	for position := s.Last().Position + 1; position <= head; position++ {
		for range 2 {
			_ = sim.writer.Write(Stamp{Position: position}, eventsAt(derivedAt(position)...)) // Complete fails too
		}
	}
	if err := sim.writer.Complete(head); err != nil {
		sim.writer = s.Writer()
	}
}

// transact reports whether the log can go on.
func (sim *simulation) transact() bool {
	d := draft{world: sim.worlds[len(sim.worlds)-1]}
	d.position++
	txn := sim.Begin()
	defer txn.Abort()
	redefines := sim.random.IntN(6) == 0
	if redefines { // the commit's own rows go by the new slack
		d.inputs[0].slack = sim.random.Int64N(40)
	}
	for range 1 + sim.random.IntN(3) {
		mark, before := txn.Savepoint(), d
		if err := sim.statement(txn, &d); err != nil || sim.random.IntN(6) == 0 {
			txn.RollbackTo(mark)
			d = before
		}
	}
	if own, err := drain(hiding(txn.NewReader(sim.Stream(0), []int{0, 1}), txn)); err == nil {
		expectSlice(sim.t, timesOf(own), timesOf(since(d.inputs[0].rows, d.position)))
	}
	if redefines && sim.redefine(txn, &d) != nil {
		return true
	}
	durable := sim.random.IntN(3) > 0
	receipt, err := txn.Commit(durable)
	if err != nil {
		sim.mu.Lock()
		defer sim.mu.Unlock()
		if sim.failure != nil {
			sim.worlds = append(sim.worlds, d.world)
		}
		return sim.failure == nil
	}
	expect(sim.t, receipt.Position, d.position)
	sim.worlds = append(sim.worlds, d.world)
	sim.worlds = sim.worlds[sim.Head().Position-sim.worlds[0].position:]
	if durable {
		expect(sim.t, len(sim.worlds), 1)
	}
	return true
}

func (sim *simulation) statement(txn *Txn, d *draft) error {
	input, now := sim.random.IntN(inputs), sim.clock.now.Load()
	s := sim.Stream(uint64(input))
	switch sim.random.IntN(8) {
	case 0:
		watermark := now + sim.random.Int64N(40) - 20
		d.inputs[input].watermark = max(d.inputs[input].watermark, watermark)
		return txn.Advance(s, watermark)
	case 1:
		return txn.Append(sim.Stream(d.scratch), eventsAt(upTo(sim.random.IntN(60))...))
	case 2:
		return sim.erase(txn, d, input)
	}
	for range 1 + sim.random.IntN(3) {
		times := make([]int64, 1+sim.random.IntN(1+sim.random.IntN(25)))
		spread := 1 + sim.random.Int64N(50)
		for i := range times {
			times[i] = now + int64(i) + sim.random.Int64N(spread)
			d.arrive(input, times[i], now)
		}
		if err := txn.Append(s, eventsAt(times...)); err != nil {
			return err
		}
	}
	return nil
}

func (sim *simulation) redefine(txn *Txn, d *draft) error {
	txn.Define(0, Definition{Columns: events.Columns, Slack: d.inputs[0].slack, MaxAhead: maxAhead})
	txn.Drop(d.scratch)
	d.scratch++
	err := txn.Append(txn.Draft(d.scratch, events), eventsAt(upTo(sim.random.IntN(60))...))
	txn.Define(d.scratch, events)
	txn.Put("scratch", fmt.Append(nil, d.scratch))
	return err
}

// recover loses power, or only the process, and then interrupts a first try at recovery too.
func (sim *simulation) recover() {
	sim.background.Wait()
	sim.fs.Inject(func(string, string) error { return syscall.EIO })
	_ = sim.Close()
	if sim.random.IntN(4) > 0 {
		sim.fs = sim.fs.Crash(sim.random)
	}
	sim.injectFault(60)
	if l, err := open(sim.fs, testDir, sim.clock, quiet, tinyLimits); err == nil {
		_ = l.Close()
	}
	sim.reopen(sim.fs.Crash(sim.random))
}

func since(rows []row, position int64) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.position < position })
}

func (sim *simulation) verify() {
	i := slices.IndexFunc(sim.worlds, func(w world) bool { return w.position == sim.Head().Position })
	if i < 0 {
		sim.t.Fatalf("recovered position %d, want %d or a little later", sim.Head().Position, sim.worlds[0].position)
	}
	w := sim.worlds[i]
	sim.worlds = []world{w}
	expect(sim.t, string(sim.Metadata()["scratch"]), fmt.Sprint(w.scratch))
	expect(sim.t, sim.Stream(w.scratch-1), nil)
	_, err := drain(sim.Stream(w.scratch).NewReader(1, []int{0, 1}))
	sim.must(err)
	for id, m := range w.inputs {
		s := sim.Stream(uint64(id))
		if s.First() > max(sim.trimmed, 1) {
			sim.t.Fatalf("stream %d starts at %d, though trimmed only to %d", id, s.First(), sim.trimmed)
		}
		rows, err := drain(s.NewReader(s.First(), []int{0, 1}))
		sim.must(err)
		expectSlice(sim.t, rows, since(m.rows, s.First()))
		expect(sim.t, s.Watermark(), m.watermark)
		expect(sim.t, s.Rows(), int64(len(rows)))
	}
	var want []int64
	for position := range sim.Stream(derivedID).Last().Position + 1 {
		want = slices.Concat(want, derivedAt(position), derivedAt(position))
	}
	sim.expectTimes(sim.Stream(derivedID), 1, want...)
}
