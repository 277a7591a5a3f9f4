package integrity

import (
	"cmp"
	"context"
	"maps"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
)

// agenda is what a transaction has deferred, and what SET CONSTRAINTS has said. A copy of it serves as a savepoint, so the
// demands are only ever appended to and the map is never changed.
type agenda struct {
	demands []*demand
	bytes   int64                     // of the demands
	all     catalog.Timing            // as SET CONSTRAINTS ALL has said, if it has
	named   map[uint64]catalog.Timing // as it has said of some constraints since
}

func (a *agenda) isImmediate(constraint *catalog.Relation) bool {
	declared := constraint.Timing()
	return declared == catalog.NotDeferrable || cmp.Or(a.named[constraint.ID], a.all, declared) == catalog.InitiallyImmediate
}

func (a *agenda) add(demands []*demand) {
	for _, d := range demands {
		a.demands, a.bytes = append(a.demands, d), a.bytes+int64(d.keys.footprint())
	}
}

// postpone keeps demands beyond their statement.
func (e *Enforcer) postpone(demands []*demand) error {
	next := e.agenda
	next.add(demands)
	return e.setAgenda(next)
}

// setAgenda also keeps as much memory as the agenda needs.
func (e *Enforcer) setAgenda(next agenda) error {
	memory := e.session.Memory
	if more, mark := next.bytes-e.retained, memory.Mark(); more <= 0 {
		memory.Free(-more)
	} else if err := memory.Take(int(more), "the checks of deferred foreign keys"); err != nil {
		return err
	} else {
		memory.RetainSince(mark)
	}
	e.agenda, e.retained = next, next.bytes
	return nil
}

// Savepoint marks the present state.
func (e *Enforcer) Savepoint() (rollBack func()) {
	then := e.agenda
	return func() {
		e.ForgetStatement()
		if e.setAgenda(then) != nil { // the savepoint has held that memory all along, and the next change will count it
			e.agenda = then
		}
	}
}

// SetTiming carries out SET CONSTRAINTS for some constraints, or for all if there are none.
func (e *Enforcer) SetTiming(ctx context.Context, constraints []*catalog.Relation, timing catalog.Timing) error {
	if len(constraints) == 0 {
		e.agenda.all, e.agenda.named = timing, nil
	} else {
		named := map[uint64]catalog.Timing{}
		maps.Copy(named, e.agenda.named)
		for _, constraint := range constraints {
			named[constraint.ID] = timing
		}
		e.agenda.named = named
	}
	return e.catchUp(ctx, e.agenda.isImmediate)
}

// BeforeCommit checks all that has been deferred.
func (e *Enforcer) BeforeCommit(ctx context.Context) error {
	if err := e.EndStatement(ctx); err != nil {
		return err
	}
	return e.catchUp(ctx, func(*catalog.Relation) bool { return true })
}

func (e *Enforcer) catchUp(ctx context.Context, isDue func(constraint *catalog.Relation) bool) error {
	if err := e.checkUnique(isDue); err != nil || len(e.agenda.demands) == 0 {
		return err
	}
	defer e.ForgetStatement()
	rest, err := e.meet(ctx, e.agenda.demands, isDue)
	if err != nil {
		return err
	}
	next := agenda{all: e.agenda.all, named: e.agenda.named}
	next.add(rest)
	return e.setAgenda(next)
}

// EndTransaction forgets all that the transaction has deferred and said.
func (e *Enforcer) EndTransaction() {
	e.ForgetStatement()
	_ = e.setAgenda(agenda{}) // it takes no memory
}

// CheckNonePending refuses a command for the relations that it concerns, if one has changes that a foreign key has yet to check.
func (e *Enforcer) CheckNonePending(command string, concerns func(id uint64) *catalog.Relation) error {
	var last uint64
	for _, d := range e.agenda.demands {
		if d.table == last {
			continue
		}
		last = d.table
		if r := concerns(d.table); r != nil {
			return sqlerr.New(sqlerr.ObjectInUse, `cannot %s "%s" because it has pending trigger events`, command, r.Name).
				WithHint("A deferred foreign key has yet to check its rows. SET CONSTRAINTS ALL IMMEDIATE does that now.")
		}
	}
	return nil
}

// checkUnique has the engine look again at the keys that were repeated in the deferrable unique indexes that are due.
func (e *Enforcer) checkUnique(isDue func(constraint *catalog.Relation) bool) error {
	writes, present := e.session.Transactions.Current().PendingWrites(), e.session.Transactions.Catalog()
	if writes == nil {
		return nil
	}
	err := writes.CheckUnique(func(id uint64) bool { return present.ByID(id) == nil || isDue(present.ByID(id)) })
	if !sqlerr.Is(err, sqlerr.UniqueViolation) {
		return err
	}
	if table := present.Lookup(sqlerr.From(err).SchemaName, sqlerr.From(err).Table); table != nil {
		return e.session.Privileges.Redact(err, table)
	}
	return sqlerr.From(err).WithDetail("")
}
