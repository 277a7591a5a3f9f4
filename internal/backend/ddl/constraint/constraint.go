// Package constraint stages the constraints and the indexes of relations, and has the rows that those already hold validated.
//
// Each is a part of its relation: see catalog.Snapshot.Parts. The rows that are written afterwards are checked by the
// engine if it is for uniqueness, and otherwise by session/integrity.
package constraint

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// Declare stages the constraints of a relation that the same statement has staged, and so has no rows.
func Declare(c *staging.Change, relationID uint64, constraints []sqlfront.Constraint) error {
	return adder{Change: c, tableID: relationID}.addAll(constraints)
}

// Add stages constraints on a relation that may have rows. It may stage the relation anew, as for a primary key.
func Add(c *staging.Change, relationID uint64, constraints []sqlfront.Constraint) error {
	return adder{Change: c, tableID: relationID, mayHaveRows: true}.addAll(constraints)
}

// adder adds parts to one relation.
type adder struct {
	*staging.Change
	tableID     uint64
	mayHaveRows bool
}

// table gives the relation as it has been staged so far.
func (a adder) table() *catalog.Relation { return a.Catalog().ByID(a.tableID) }

// addAll goes in PostgreSQL's order, which decides the names that are made up and lets a foreign key refer to a later key.
func (a adder) addAll(constraints []sqlfront.Constraint) error {
	var keys, references []*pg.Constraint
	for _, written := range constraints {
		if err := checkConstrainable(a.table(), written.Contype); err != nil {
			return err.At(written.Location)
		}
		switch written.Contype {
		case pg.ConstrType_CONSTR_CHECK:
			if err := a.addCheck(written); err != nil {
				return err
			}
		case pg.ConstrType_CONSTR_FOREIGN:
			references = append(references, written.Constraint)
		default:
			keys = append(keys, written.Constraint)
		}
	}
	if err := a.addKeys(keys); err != nil {
		return err
	}
	for _, written := range references {
		if err := a.addForeignKey(written); err != nil {
			return err
		}
	}
	return nil
}

var keywords = map[pg.ConstrType]string{
	pg.ConstrType_CONSTR_PRIMARY: "a PRIMARY KEY", pg.ConstrType_CONSTR_UNIQUE: "a UNIQUE constraint",
	pg.ConstrType_CONSTR_CHECK: "a CHECK constraint", pg.ConstrType_CONSTR_FOREIGN: "a FOREIGN KEY",
}

func checkConstrainable(r *catalog.Relation, kind pg.ConstrType) *sqlerr.Error {
	switch {
	case kind == pg.ConstrType_CONSTR_EXCLUSION:
		return sqlerr.Unsupported("an EXCLUDE constraint")
	case r.Kind != catalog.Table && r.Kind != catalog.Stream:
		return sqlerr.New(sqlerr.WrongObjectType, `ALTER action ADD CONSTRAINT cannot be performed on relation "%s"`, r.Name).
			WithDetail("This operation is not supported for %s.", deparse.Plural(r.Kind))
	case r.Mirror != nil:
		return errOnMirror(keywords[kind], r)
	case r.IsStream() && (kind == pg.ConstrType_CONSTR_PRIMARY || kind == pg.ConstrType_CONSTR_UNIQUE):
		return sqlerr.Unsupported("%s on a stream", keywords[kind]).
			WithHint("A stream is only ever appended to. Keep rows that have a key in a table, or have the stream ignore repeats with unique_key.")
	}
	return nil
}

// newConstraint begins a check or a foreign key. Unless it has a name, one is made of its columns and a label.
func (a adder) newConstraint(kind catalog.Kind, name string, columns []string, label string) (*catalog.Relation, error) {
	now, table := a.Catalog(), a.table()
	if name == "" {
		name = catalog.PartName(table.Name, columns, label, func(name string) bool { return now.Constraints(table.Schema, name) != nil })
	} else if now.Constraint(table, name) != nil {
		return nil, errDuplicate(table, name)
	}
	return &catalog.Relation{ID: now.NextID(), Schema: table.Schema, Name: name, Kind: kind, Of: table.ID, Time: catalog.ByCommitTime}, nil
}

// stageConstraint stages a new check or foreign key, and has the rows validated unless it says NOT VALID.
func (a adder) stageConstraint(constraint *catalog.Relation) {
	if a.Add(constraint); a.mayHaveRows && constraint.IsValid() {
		validate(a.Change, constraint)
	}
}

// validate has the stored rows held to a constraint, as that stands at the end of the statement.
func validate(c *staging.Change, constraint *catalog.Relation) {
	c.Afterwards(func(ctx context.Context, s staging.Session) error { return s.Validate(ctx, constraint.ID) })
}

// checkWriters makes sure that the sources and the sinks which write to a relation can enforce its constraints.
func (a adder) checkWriters(r *catalog.Relation) error {
	for _, user := range a.Catalog().Users(r) {
		if user.IsConnector() && user.Connector.Into == r.ID {
			if _, err := stored.TargetChecks(user, a.Environment()); err != nil {
				return err
			}
		}
	}
	return nil
}

func namesOf(nodes []*pg.Node) []string {
	return lists.Map(nodes, func(node *pg.Node) string { return node.GetString_().GetSval() })
}

func timingOf(k *pg.Constraint) catalog.Timing {
	switch {
	case k.Initdeferred:
		return catalog.InitiallyDeferred
	case k.Deferrable:
		return catalog.InitiallyImmediate
	}
	return catalog.NotDeferrable
}

func errDuplicate(table *catalog.Relation, name string) error {
	return sqlerr.New(sqlerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name, table.Name)
}

// errOnMirror refuses what could make a mirror reject a row.
func errOnMirror(what string, mirror *catalog.Relation) *sqlerr.Error {
	return sqlerr.Unsupported("%s on a mirror", what).WithDetail(`Table "%s" has to take every row that its source sends.`, mirror.Name).
		WithHint("Declare it in the database that is mirrored.")
}
