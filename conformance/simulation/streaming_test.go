package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// streaming is a workload of writes to a fixed schema, under persistent queries that come and go, while time passes.
type streaming struct {
	*simulation
	writer  writer
	rows    int              // acknowledged, in stream a
	defined map[string]query // by name
}

func TestRecoveryAgreesWithATwinThatNeverFails(t *testing.T) {
	simulate(t, *schedules, func(sim *simulation) workload {
		s := &streaming{simulation: sim, writer: writer{random: sim.random}, defined: map[string]query{}}
		s.faulty.must(schema)
		s.twin.must(schema)
		for range 3 {
			s.define()
		}
		return s
	})
}

func (s *streaming) step() {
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
}

func (s *streaming) write() {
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
func (s *streaming) define() {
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

func (s *streaming) passTime() {
	d := time.Duration(1+s.random.IntN(90)) * time.Second
	s.t.Log("-- ", d, " pass")
	s.faulty.clock.Advance(d)
	s.twin.clock.Advance(d)
}

func (s *streaming) verify() {
	reads := slices.Clone(schemaReads)
	for _, name := range slices.Sorted(maps.Keys(s.defined)) {
		reads = append(reads, s.defined[name].read(name))
	}
	s.faulty.agree(s.twin, reads)
	if got := s.faulty.must("SELECT coalesce(sum(count), 0) FROM sums")[0]; got != strconv.Itoa(s.rows) {
		s.t.Fatalf("%s rows were counted, and %d written", got, s.rows)
	}
}
