package session

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// permit is what a statement needs for as long as it runs. It is checked again whenever the catalog
// has changed, so that REVOKE stops a query that would otherwise never end.
type permit struct {
	db     *database.Database
	staged *database.Transaction // the DDL that came before it in its transaction, or nil
	who    access.Identity

	plan *translate.Plan // what it reads, or nil
	// target is what it writes with some privileges, or nil.
	target     *catalog.Relation
	privileges access.Privileges

	checked *catalog.Snapshot
}

func (s *Session) permitToRead(plan *translate.Plan) permit {
	return permit{db: s.Database, staged: s.staged(), who: s.settings.identity, plan: plan}
}

func (s *Session) permitToWrite(target *catalog.Relation, privileges access.Privileges) permit {
	return permit{db: s.Database, staged: s.staged(), who: s.settings.identity, target: target, privileges: privileges}
}

// checkWrite is for a write that is over at once.
func (s *Session) checkWrite(target *catalog.Relation, privileges access.Privileges) error {
	p := s.permitToWrite(target, privileges)
	return p.verify()
}

// definitions is the newest catalog that the statement can see.
func (p *permit) definitions() *catalog.Snapshot {
	if p.staged != nil {
		return p.staged.Catalog()
	}
	return p.db.Logged()
}

// settle makes sure that definitions are no older than any row that has been read. A transaction
// with DDL of its own sees that of others only once the engine has it.
func (p *permit) settle(ctx context.Context) error {
	if p.staged == nil {
		return nil
	}
	return p.db.Settle(ctx)
}

// verify costs one comparison while the catalog stays the same.
func (p *permit) verify() error {
	now := p.definitions()
	if now == p.checked {
		return nil
	}
	err := p.check(now)
	if err == nil {
		p.checked = now
	}
	return err
}

// check may be called from any goroutine.
func (p *permit) check(now *catalog.Snapshot) error {
	if err := now.Policy().Vouch(p.who); err != nil {
		return err
	}
	if p.target != nil {
		return now.Check(p.who.Current, p.target, p.privileges)
	}
	for _, box := range p.plan.Graph.Boxes {
		if view, ok := box.Spec.(*graph.System); ok {
			if err := now.Policy().Check(p.who.Current, access.SystemView(view.Name), access.Select); err != nil {
				return err
			}
		}
	}
	return now.CheckRead(p.who.Current, p.plan.Uses, p.plan.Catalog)
}

// admit is the check of a query that is starting. Its refusal is errStalePlan if DDL has overtaken the plan.
func (p *permit) admit(ctx context.Context) error {
	if err := p.settle(ctx); err != nil {
		return err
	}
	if p.definitions().Overtakes(p.plan.Catalog, p.plan.Uses) {
		return errStalePlan
	}
	return p.verify()
}

// guard gives a context that ends when the permit no longer holds.
func (p *permit) guard(ctx context.Context) (guarded context.Context, release func()) {
	guarded, cancel := context.WithCancelCause(ctx)
	unwatch := p.db.Watch(func() {
		if p.staged != nil { // only the session may look at that, and it does before each write
			return
		}
		if err := p.check(p.db.Catalog()); err != nil {
			cancel(err)
		}
	})
	return guarded, func() {
		unwatch()
		cancel(nil)
	}
}

// inspect finds a relation whose definition the session is to see.
func (s *Session) inspect(kind sqlfront.ObjectKind, name *pg.RangeVar) (*catalog.Relation, error) {
	now := s.definitions()
	if err := now.Policy().Vouch(s.settings.identity); err != nil {
		return nil, err
	}
	relation, err := database.Find(now, kind, name)
	if err == nil && !now.MayInspect(s.settings.identity.Current, relation) {
		return nil, relation.Target().Denied()
	}
	return relation, err
}

// withoutRow keeps the violation of a constraint from quoting a row to a role that may not read it.
func (s *Session) withoutRow(err error, target *catalog.Relation) error {
	violation := sqlerr.Is(err, sqlerr.NotNullViolation) || sqlerr.Is(err, sqlerr.UniqueViolation)
	if violation && s.checkWrite(target, access.Select) != nil {
		return sqlerr.From(err).WithDetail("")
	}
	return err
}
