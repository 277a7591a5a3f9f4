package integrity

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/constraint"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/check"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// rules is the constraints that concern one relation.
type rules struct {
	relation               *catalog.Relation
	foreignKeys, referrers []*catalog.Relation // its own, and those that refer to it
	hasChecks              bool

	checks  []check.Constraint // nil until they are needed
	program *check.Program     // likewise
}

// rulebook has the rules of the relations that the session has written to, under one version of the catalog.
type rulebook struct {
	catalog *catalog.Snapshot
	zone    *datetime.Zone
	byID    map[uint64]*rules
	last    *rules
	passing []*rules // those whose programs do not outlast the statement
	now     int64    // unless it is 0, the value of now() for the rest of the statement
}

// smallTrain bounds the rows that a program may have seen and still be kept, since it holds on to buffers of their size.
const smallTrain = 16 << 10

func (e *Enforcer) rulesOf(r *catalog.Relation) *rules {
	b, present, zone := &e.rulebook, e.session.Transactions.Catalog(), e.session.Env.Zone()
	if b.catalog != present || b.zone != zone {
		*b = rulebook{catalog: present, zone: zone, byID: map[uint64]*rules{}, now: b.now}
	}
	if b.last == nil || b.last.relation != r {
		b.last = b.byID[r.ID]
	}
	if b.last == nil || b.last.relation != r {
		b.last = &rules{
			relation: r, foreignKeys: present.PartsOfKind(r, catalog.ForeignKey), referrers: present.Referrers(r),
			hasChecks: present.PartsOfKind(r, catalog.Check) != nil,
		}
		b.byID[r.ID] = b.last
	}
	return b.last
}

func (b *rulebook) endStatement() {
	for _, r := range b.passing {
		r.program = nil
	}
	b.passing, b.now = nil, 0
}

// SetNow gives now() a value for the rest of the statement, which commits as it goes.
func (e *Enforcer) SetNow(now int64) {
	e.rulebook.endStatement()
	e.rulebook.now = now
}

// Check makes sure that some rows meet NOT NULL and CHECK. If they do not, it gives the error of the first that is to
// blame, and its number; with any other error the number is -1.
func (e *Enforcer) Check(target *catalog.Relation, rows *train.Train) (row int, err error) {
	violations, err := e.violations(target, rows)
	if err != nil {
		return -1, err
	}
	first, zone := eval.RowError{Row: rows.Len}, e.session.Env.Zone()
	if len(violations) > 0 {
		first = violations[0]
	}
	if end := min(first.Row+1, rows.Len); constraint.Check(target, rows, 0, end, zone) != nil {
		for row := range end {
			if err := constraint.Check(target, rows, row, row+1, zone); err != nil {
				return row, err
			}
		}
	}
	return first.Row, first.Err
}

// violations gives the rows that fail a CHECK, in order.
func (e *Enforcer) violations(target *catalog.Relation, rows *train.Train) (_ []eval.RowError, err error) {
	r := e.rulesOf(target)
	if !r.hasChecks || e.suspended {
		return nil, nil
	}
	if r.program == nil {
		if r.program, err = e.compileChecks(r); err != nil {
			return nil, err
		}
	}
	varies := func(c check.Constraint) bool { return c.Varies }
	if b := &e.rulebook; (rows.Footprint() > smallTrain || slices.ContainsFunc(r.checks, varies)) && !slices.Contains(b.passing, r) {
		b.passing = append(b.passing, r)
	}
	return r.program.Run(rows), nil
}

func (e *Enforcer) compileChecks(r *rules) (_ *check.Program, err error) {
	if r.checks == nil {
		if checksRetyped(e.rulebook.catalog, r.relation) {
			return nil, errRetyped(r.relation)
		}
		if r.checks, err = translate.Checks(r.relation, e.session.Env.Translation(nil)); sqlerr.Is(err, sqlerr.UndefinedColumn) {
			return nil, errNewColumn(r.relation)
		} else if err != nil {
			return nil, err
		}
	}
	env := e.session.Env.Evaluation()
	if e.rulebook.now != 0 {
		env.Now = e.rulebook.now
	}
	program, err := check.Compile(r.checks, &env)
	if err != nil {
		return nil, err
	}
	return &program, nil
}

// errNewColumn ends a COPY that has been streaming since before a column was added, once a constraint reads that column.
func errNewColumn(stream *catalog.Relation) error {
	return sqlerr.New(sqlerr.SerializationFailure, `%s "%s" has a new constraint on a new column`, stream.Kind, stream.Name).
		WithHint("Run the statement again.")
}

// checksRetyped reports whether a check reads a column whose values are converted from those of an earlier definition.
func checksRetyped(present *catalog.Snapshot, old *catalog.Relation) bool {
	now := present.ByID(old.ID)
	if now == nil || now == old {
		return false
	}
	for _, part := range present.PartsOfKind(now, catalog.Check) {
		for _, number := range part.ColumnsInvolved(now) {
			if was := old.Numbered(number); was >= 0 && was < len(old.Columns) && old.Slot(was) != now.Slot(now.Numbered(number)) {
				return true
			}
		}
	}
	return false
}

// errRetyped ends a COPY that has been streaming since before a column was given another type, once a check reads that column.
func errRetyped(r *catalog.Relation) error {
	return sqlerr.New(sqlerr.SerializationFailure, `%s "%s" has a constraint on a column whose type has changed`, r.Kind, r.Name).
		WithHint("Run the statement again.")
}
