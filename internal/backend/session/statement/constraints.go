package statement

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// setConstraints compiles SET CONSTRAINTS.
func (c *Compiler) setConstraints(st *pg.ConstraintsSetStmt) *portal.Command {
	const tag = "SET CONSTRAINTS"
	return portal.Action(tag, func(ctx context.Context) error {
		if !c.session.Transactions.Current().InBlock() {
			c.session.Notices.Warn(transaction.NeedsBlock(tag))
		}
		timing, env := catalog.InitiallyImmediate, c.session.Env.Translation(nil)
		if st.Deferred {
			timing = catalog.InitiallyDeferred
		}
		var constraints []*catalog.Relation
		for _, node := range st.Constraints {
			named, err := findConstraints(env, node.GetRangeVar())
			if err != nil {
				return err
			}
			if st.Deferred && slices.ContainsFunc(named, func(r *catalog.Relation) bool { return r.Timing() == catalog.NotDeferrable }) {
				return sqlerr.New(sqlerr.WrongObjectType, `constraint "%s" is not deferrable`, named[0].Name)
			}
			constraints = append(constraints, named...)
		}
		return c.session.Writer.Constraints().SetTiming(ctx, constraints, timing)
	})
}

// findConstraints gives all the constraints of a name in the first schema that has any.
func findConstraints(env *translate.Env, name *pg.RangeVar) ([]*catalog.Relation, error) {
	if err := env.Catalog.CheckSchema(env.Path, name.Schemaname); err != nil {
		return nil, err
	}
	for _, schema := range env.Path.Candidates(name.Schemaname) {
		if found := env.Catalog.Constraints(schema, name.Relname); found != nil {
			return found, nil
		}
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" does not exist`, name.Relname)
}

// checkNonePending refuses DDL that has dropped or altered a table whose rows a deferred foreign key has yet to check.
func (s ddlSession) checkNonePending(statement sqlfront.Statement, before *catalog.Snapshot) error {
	after := s.session.Transactions.Catalog()
	_, alters := statement.(*sqlfront.Alter)
	alters = alters || s.tag == "CREATE INDEX" || s.tag == "DROP INDEX"
	return s.session.Writer.Constraints().CheckNonePending(s.tag, func(id uint64) *catalog.Relation {
		was, is := before.ByID(id), after.ByID(id)
		if was != nil && (is == nil || alters && (is != was || hasOtherParts(was, before, after))) {
			return was
		}
		return nil
	})
}

// hasOtherParts reports whether DDL has changed the parts of a table. As in PostgreSQL, that leaves out a foreign key
// which has only followed the key of another table that was dropped with CASCADE.
func hasOtherParts(table *catalog.Relation, before, after *catalog.Snapshot) bool {
	kept := lists.Filter(before.Parts(table), func(part *catalog.Relation) bool {
		key := part.ForeignKey
		return key == nil || key.Parent == table.ID || after.ByID(key.Index) != nil
	})
	return !slices.Equal(kept, after.Parts(table))
}

// Validate implements staging.Session.
func (s ddlSession) Validate(ctx context.Context, id uint64) error {
	env := s.Environment()
	constraint := env.Catalog.ByID(id)
	if constraint == nil { // the same statement has dropped it
		return nil
	}
	validator, err := s.session.Writer.Constraints().Validator(ctx, constraint)
	if err != nil {
		return err
	}
	plan, err := translate.StoredRows(env.Catalog.ByID(constraint.Of), env)
	if err != nil {
		return err
	}
	s.session.Transactions.Writes() // the engine finds a transaction's uncommitted relations through its writes
	defer s.session.Transactions.ReadNewest()()
	return s.Query(ctx, plan, validator)
}
