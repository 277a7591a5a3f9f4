// Package integrity enforces the checks and the foreign keys of the relations that a session writes to, and times its
// deferrable constraints.
//
// A check is applied to each train before it is written. A foreign key is applied afterwards: the engine keeps a journal of
// what a statement does to the tables that have one, and at the end of the statement the journals are turned into demands.
// A demand says only that some keys must not be left with children and no parent. It is met by looking at the rows as they
// are by then, so it does not matter what has happened to them since, and a deferred demand is simply kept for later.
//
// Two transactions cannot each see what the other is about to undo. Whoever adds a child locks the key of its parent for KEY
// SHARE, and whoever removes a key has waited for those locks. Both look at the newest rows, whatever their isolation.
package integrity

import (
	"context"
	"iter"

	"aurora-sql/catalog"
	"aurora-sql/exec/table"
	"aurora-sql/internal/backend/session/environment"
	"aurora-sql/internal/backend/session/privilege"
	"aurora-sql/internal/backend/session/quota"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/value/train"
)

// Config is the parts of a session that its constraints use.
type Config struct {
	Memory       *quota.Account
	Transactions *transaction.Manager
	Privileges   *privilege.Checker
	Env          *environment.Env
	// Change deletes rows of a table, or updates them, as a statement would that needed no privilege. Each row of the
	// trains is an old one, followed in an update by the new one.
	Change func(ctx context.Context, table *catalog.Relation, isUpdate bool, rows iter.Seq2[*train.Train, error]) error
}

// Enforcer enforces constraints for one session. It implements transaction.Constraints.
type Enforcer struct {
	session  Config
	rulebook rulebook
	agenda   agenda
	retained int64 // the memory that has been kept for the agenda

	// These belong to the present statement.
	journals  []*journal
	demands   []*demand
	scans     map[uint64]*scan // by foreign key
	suspended bool
}

// New returns the enforcer of a session.
func New(config Config) *Enforcer { return &Enforcer{session: config} }

// journal is what the statement has done to one table, and how much of that has been dealt with.
type journal struct {
	table.Journal
	*rules
	additions, removals int
}

// Watch gives the journal in which the statement's changes to a table are to be noted, or nil if no foreign key concerns it.
func (e *Enforcer) Watch(target *catalog.Relation) *table.Journal {
	rules := e.rulesOf(target)
	if e.suspended || len(rules.foreignKeys)+len(rules.referrers) == 0 {
		return nil
	}
	j := e.journalOf(target)
	if j == nil {
		j = &journal{rules: rules}
		e.journals = append(e.journals, j)
	}
	return &j.Journal
}

func (e *Enforcer) journalOf(target *catalog.Relation) *journal {
	for _, j := range e.journals {
		if j.relation.ID == target.ID {
			return j
		}
	}
	return nil
}

// Suspend stops enforcing until resume is called. It is for DDL that rewrites rows and then validates them, and for TRUNCATE.
func (e *Enforcer) Suspend() (resume func()) {
	e.suspended = true
	return func() { e.suspended = false }
}

// Appending checks the foreign keys of rows that are about to be added to a stream. A statement that does that cannot also
// change their parents, so it need not keep the keys until it ends.
func (e *Enforcer) Appending(ctx context.Context, stream *catalog.Relation, rows *train.Train) error {
	for _, constraint := range e.rulesOf(stream).foreignKeys {
		err := e.enforce(ctx, constraint, stream, func(l *link) error { return l.require(ctx, l.keysOfChildren(rows), false) })
		if err != nil {
			return err
		}
	}
	return nil
}

// EndStatement carries out the actions that the statement's changes call for, and checks the constraints that are not deferred.
func (e *Enforcer) EndStatement(ctx context.Context) error {
	defer e.ForgetStatement()
	if err := e.followJournals(ctx); err != nil {
		return err
	}
	if err := e.checkUnique(e.agenda.isImmediate); err != nil || len(e.demands) == 0 {
		return err
	}
	deferred, err := e.meet(ctx, e.demands, e.agenda.isImmediate)
	if err != nil {
		return err
	}
	return e.postpone(deferred)
}

// followJournals goes in rounds, as PostgreSQL's queue of triggers does: what the actions of one round change is dealt
// with in the next. So a chain of any length needs no stack.
func (e *Enforcer) followJournals(ctx context.Context) error {
	for {
		var round []changes
		for _, j := range e.journals {
			if j.additions < len(j.Added) || j.removals < len(j.Removed) {
				round = append(round, changes{j.rules, j.Shape, j.Added[j.additions:], j.Removed[j.removals:]})
				j.additions, j.removals = len(j.Added), len(j.Removed)
			}
		}
		if len(round) == 0 {
			return nil
		}
		for _, c := range round {
			if err := e.follow(ctx, c); err != nil {
				return err
			}
		}
	}
}

// ForgetStatement is called instead of EndStatement when a statement's changes are undone.
func (e *Enforcer) ForgetStatement() {
	e.journals, e.demands, e.scans = nil, nil, nil
	e.rulebook.endStatement()
}
