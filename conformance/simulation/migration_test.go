package simulation

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// migration is a workload of transactions that mix DDL and rows. Both machines run each statement, and must answer alike: many
// break a constraint or a dependency. The twin then commits only if the other machine has.
type migration struct {
	*simulation
	author
	commits      int
	twinRestarts int             // those of the faulty machine that the twin has followed
	drawn        map[string]bool // the values that nextval has given
}

func TestTransactionsWithDDLAreWholeOrAbsent(t *testing.T) {
	simulate(t, max(*schedules/20, 1), func(s *simulation) workload {
		m := &migration{simulation: s, author: author{dice: s.random, machine: s.twin}, drawn: map[string]bool{}}
		_ = m.both("CREATE TABLE commits (id int); CREATE SCHEMA other")
		for _, create := range []func(*author) string{(*author).createEnum, (*author).createTable, (*author).createStream, (*author).createQuery} {
			_ = m.both(m.compose(create))
		}
		return m
	})
}

func (m *migration) step() {
	switch m.random.IntN(12) {
	case 0:
		m.attempt("CHECKPOINT", nil)
	case 1:
		m.vacuum()
	default:
		m.transact()
	}
}

func (m *migration) transact() {
	m.commits++
	isOpen := m.both(fmt.Sprintf("BEGIN; INSERT INTO commits VALUES (%d)", m.commits)) == nil
	for left := 1 + m.random.IntN(8); left > 0 && isOpen; left-- {
		isOpen = m.change()
	}
	switch n := m.random.IntN(20); {
	case !isOpen || n == 0:
		m.t.Log("ROLLBACK")
		m.faulty.must("ROLLBACK")
		m.twin.must("ROLLBACK")
	case n == 1:
		m.t.Log("-- the power fails before COMMIT")
		m.disarm()
		m.restart()
		m.twin.must("ROLLBACK")
		m.suspect = true
	default:
		m.commit()
	}
}

// change runs a few statements, mostly under a savepoint, and reports whether the transaction can go on.
func (m *migration) change() bool {
	if m.random.IntN(4) == 0 {
		return m.both(m.compose(anyRows)) == nil
	}
	failure := m.both("SAVEPOINT p")
	for left := 1 + m.random.IntN(2); left > 0 && failure == nil; left-- {
		failure = m.both(m.compose(anyStatement))
	}
	if m.isFromFault(failure) {
		return false
	} else if failure != nil || m.random.IntN(8) == 0 {
		return m.both("ROLLBACK TO p") == nil
	}
	return true
}

var keepsObjects = regexp.MustCompile(`^(SAVEPOINT|INSERT|UPDATE|DELETE|TRUNCATE|SELECT) `)

// both runs a statement on each machine. Unless the disk makes it fail, it must succeed on both or fail in the same way.
func (m *migration) both(sql string) *pgconn.PgError {
	m.t.Log(sql)
	m.tally["statements"]++
	if !keepsObjects.MatchString(sql) {
		m.objects = nil
	}
	results, failure := m.faulty.run(sql)
	if m.isFromFault(failure) {
		return failure
	}
	if m.expect(sql, failure); failure == nil && strings.HasPrefix(sql, "SELECT nextval") {
		for value := range strings.SplitSeq(results[0], "\n") {
			if m.drawn[value] {
				m.t.Fatalf("%s has been drawn twice", value)
			}
			m.drawn[value] = true
		}
	}
	return failure
}

// expect runs a statement on the twin, which must fare as the other machine has.
func (m *migration) expect(sql string, failure *pgconn.PgError) {
	_, want := m.twin.run(sql)
	if (failure == nil) != (want == nil) || failure != nil && (failure.Code != want.Code || failure.Code == "XX000") {
		m.t.Fatalf("it gives %v, but without faults %v", failure, want)
	}
	if failure != nil {
		m.t.Log("-- ", failure)
		m.tally["refused with "+failure.Code]++
	}
}

func (m *migration) commit() {
	m.t.Log("COMMIT")
	if m.random.IntN(3) == 0 {
		m.fault.hasten(m.random.IntN(12))
	}
	_, failure := m.faulty.run("COMMIT")
	if !m.isFromFault(failure) {
		m.expect("COMMIT", failure)
		return
	}
	m.t.Log("-- it failed: ", failure)
	m.recover()
	if m.faulty.must(fmt.Sprint("SELECT id FROM commits WHERE id = ", m.commits))[0] == "" {
		m.tally["failed commits that are absent"]++
		m.twin.must("ROLLBACK")
	} else {
		m.tally["failed commits that are whole"]++
		m.twin.must("COMMIT")
	}
}

// vacuum runs VACUUM FULL, which a fault may interrupt, and then again with no fault.
func (m *migration) vacuum() {
	if m.attempt("VACUUM FULL", nil); m.fault != nil {
		m.recover()
	}
	m.faulty.must("VACUUM FULL")
	m.twin.must("VACUUM FULL")
	m.verifyNoTraces()
}
