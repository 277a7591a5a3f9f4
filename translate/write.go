package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// Write is a translated INSERT, UPDATE or DELETE.
type Write struct {
	Target *catalog.Relation
	// Needs is what the statement needs on its target. That includes SELECT if it reads a column.
	Needs access.Privileges
	// Plan gives the row to delete, if Deletes, and then the row to insert, if Inserts.
	Plan             *Plan
	Deletes, Inserts bool
	OnConflict       *OnConflict // or nil
	// Returning is over the inserted row or else the deleted one. Columns describes its results.
	Returning []*expr.Expr
	Columns   []Column
}

// OnConflict says what becomes of a row whose key is taken. Its expressions are over the existing row
// followed by the proposed one.
type OnConflict struct {
	Row   []*expr.Expr // what replaces the existing row, or nil to do nothing
	Where *expr.Expr
}

// table finds a relation whose rows a statement is to change.
func table(name *pg.RangeVar, verb string, env *Env) (*catalog.Relation, error) {
	target, err := Target(name, env)
	if err == nil && target.Kind != catalog.Table {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `%s does not apply to stream "%s"`, verb, target.Name).At(name.Location).
			WithHint("A stream is only ever appended to. Keep rows that change in a table.")
	}
	return target, err
}

// Update translates an UPDATE.
func Update(stmt *pg.UpdateStmt, env *Env) (*Write, error) {
	target, err := table(stmt.Relation, "UPDATE", env)
	if err != nil {
		return nil, err
	}
	b := newTranslator(env, fromHistory).binder(&sqlfront.Query{})
	inside, rows, old := b.rowsToChange(target, stmt.Relation, stmt.WithClause, stmt.FromClause, stmt.WhereClause)
	w := &Write{Target: target, Needs: access.Update, Deletes: true, Inserts: true}
	w.Plan = b.planOf(rows, slices.Concat(old, inside.in("UPDATE", subqueries).assignments(target, old, stmt.TargetList)))
	b.noteReads(w, idsIn(old...))
	b.returning(w, stmt.ReturningList, stmt.Relation.Alias)
	return w, b.err
}

// Delete translates a DELETE.
func Delete(stmt *pg.DeleteStmt, env *Env) (*Write, error) {
	target, err := table(stmt.Relation, "DELETE", env)
	if err != nil {
		return nil, err
	}
	b := newTranslator(env, fromHistory).binder(&sqlfront.Query{})
	_, rows, old := b.rowsToChange(target, stmt.Relation, stmt.WithClause, stmt.UsingClause, stmt.WhereClause)
	w := &Write{Target: target, Needs: access.Delete, Plan: b.planOf(rows, old), Deletes: true}
	b.noteReads(w, idsIn(old...))
	b.returning(w, stmt.ReturningList, stmt.Relation.Alias)
	return w, b.err
}

// Truncate translates the TRUNCATE of one table.
func Truncate(name *pg.RangeVar, env *Env) (*Write, error) {
	if _, err := table(name, "TRUNCATE", env); err != nil {
		return nil, err
	}
	w, err := Delete(&pg.DeleteStmt{Relation: name}, env)
	if err == nil {
		w.Needs = access.Truncate
	}
	return w, err
}

// noteReads makes a write need SELECT if its text mentions any of some columns of its target.
func (t *translator) noteReads(w *Write, ids []int) {
	for ref := range t.locations {
		if slices.Contains(ids, ref.Index) {
			w.Needs |= access.Select
			return
		}
	}
}

func (t *translator) planOf(rows relation, exprs []*expr.Expr) *Plan {
	return t.finish(t.materialize(result{in: rows, outputs: mapped(exprs, func(e *expr.Expr) output { return output{operand: unwritten(e)} })}))
}

// rowsToChange reads the clauses that UPDATE and DELETE share. old is the target's columns.
func (b binder) rowsToChange(target *catalog.Relation, name *pg.RangeVar, with *pg.WithClause, others []*pg.Node, where *pg.Node) (inside binder, rows relation, old []*expr.Expr) {
	b.defineCTEs(with)
	table := b.scanContents(target)
	from := source{joinSet: setOf(table), names: b.alias(item{name: target.Name, schema: catalog.PublicSchema, fields: b.fieldsOf(table.ids)}, name.Alias)}
	if len(others) > 0 {
		from = b.crossSources(from, b.from(others))
	}
	inside = b.within(b.scope.with(from.names))
	rows = inside.where(where, from.joinSet)
	b.expose(rows)
	return inside, rows, b.refs(table.ids)
}

// assignments gives a row as a SET list leaves it.
func (b binder) assignments(target *catalog.Relation, old []*expr.Expr, list []*pg.Node) []*expr.Expr {
	row := slices.Clone(old)
	for _, node := range list {
		named := node.GetResTarget()
		if column := target.ColumnIndex(named.Name); len(named.Indirection) > 0 && column >= 0 && old[column].Type.Kind == types.JSONB {
			if row[column] != old[column] && row[column].Name != expr.JSONBAssignName {
				b.fail(errAssignedTwice(named.Name))
			}
			row[column] = b.jsonbAssignment(row[column], named, b.assign(b.bind(named.Val), target.Columns[column]))
			continue
		}
		column, value := b.targetColumn(target, named, nil), named.Val
		if multiple := value.GetMultiAssignRef(); multiple != nil {
			value = b.fieldAssigned(multiple)
		}
		if b.failed() {
			break
		}
		if row[column] != old[column] {
			b.fail(errAssignedTwice(named.Name))
		}
		if o := b.valueOrDefault(value); o.Expr != nil {
			row[column] = b.assign(o, target.Columns[column])
		} else {
			row[column] = b.defaultOf(target.Columns[column])
		}
	}
	return row
}

func errAssignedTwice(column string) error {
	return sqlerr.New(sqlerr.SyntaxError, `multiple assignments to same column "%s"`, column)
}

// fieldAssigned picks one value of SET (a, b) = (x, y).
func (t *translator) fieldAssigned(ref *pg.MultiAssignRef) *pg.Node {
	row := ref.Source.GetRowExpr()
	t.refuse(row == nil, "assigning to several columns from anything but a list of values", locationOf(ref.Source))
	if len(row.GetArgs()) != int(ref.Ncolumns) {
		t.fail(sqlerr.New(sqlerr.SyntaxError, "number of columns does not match number of values").At(locationOf(ref.Source)))
		return nil
	}
	return row.Args[ref.Colno-1]
}

// oneRowOf gives ids to the columns of a row that is written, and offers them under a name.
func (t *translator) oneRowOf(target *catalog.Relation, alias *pg.Alias) ([]int, names) {
	ids := mapped(target.Columns, func(c catalog.Column) int { return t.newColumn(c.Name, c.Type) })
	for i, id := range ids {
		t.columns[id].origin = Origin{target.ID, i}
	}
	return ids, t.alias(item{name: target.Name, schema: catalog.PublicSchema, fields: t.fieldsOf(ids)}, alias)
}

func (b binder) returning(w *Write, list []*pg.Node, alias *pg.Alias) {
	if len(list) == 0 {
		return
	}
	ids, offered := b.oneRowOf(w.Target, alias)
	for _, o := range b.within(&scope{names: offered}).in("RETURNING", 0).selectList(list, offered) {
		e := b.typed(o.operand)
		w.Returning = append(w.Returning, relation{ids: ids}.localize(e))
		w.Columns = append(w.Columns, Column{Name: o.name, Type: e.Type, Origin: b.columns[b.newColumnFor(o.name, e)].origin})
	}
	b.noteReads(w, ids)
}

func (b binder) onConflict(clause *pg.OnConflictClause, target *catalog.Relation, alias *pg.Alias) *OnConflict {
	b.refuse(target.Kind != catalog.Table, "ON CONFLICT on a stream", clause.Location)
	b.checkArbiter(clause, target)
	if clause.Action == pg.OnConflictAction_ONCONFLICT_NOTHING {
		return &OnConflict{}
	}
	existing, existingNames := b.oneRowOf(target, alias)
	proposed, proposedNames := b.oneRowOf(target, &pg.Alias{Aliasname: "excluded"})
	b = b.within(&scope{names: b.beside(existingNames, proposedNames)}).in("ON CONFLICT", 0)
	both := relation{ids: slices.Concat(existing, proposed)}
	return &OnConflict{
		Row:   mapped(b.assignments(target, b.refs(existing), clause.TargetList), both.localize),
		Where: both.localize(allOf(b.terms(clause.WhereClause, "WHERE")...)),
	}
}

// checkArbiter makes sure that the constraint which ON CONFLICT names is the primary key.
func (t *translator) checkArbiter(clause *pg.OnConflictClause, target *catalog.Relation) {
	infer := clause.Infer
	switch {
	case infer == nil && clause.Action == pg.OnConflictAction_ONCONFLICT_UPDATE:
		t.fail(sqlerr.New(sqlerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			At(clause.Location).WithHint("For example, ON CONFLICT (column_name)."))
	case infer == nil:
	case infer.Conname != "":
		if infer.Conname != target.KeyName {
			t.fail(sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, infer.Conname, target.Name))
		}
	default:
		t.refuse(infer.WhereClause != nil, "a WHERE in the target of ON CONFLICT", infer.Location)
		columns := mapped(infer.IndexElems, func(node *pg.Node) int {
			element := node.GetIndexElem()
			t.refuse(element.Name == "" || element.Collation != nil || element.Opclass != nil, "anything but columns in the target of ON CONFLICT", infer.Location)
			column := target.ColumnIndex(element.Name)
			if column < 0 {
				t.fail(sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, element.Name).At(infer.Location))
			}
			return column
		})
		if len(without(columns, target.Key))+len(without(target.Key, columns)) > 0 {
			t.fail(sqlerr.New(sqlerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification"))
		}
	}
}
