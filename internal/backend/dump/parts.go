package dump

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/partdef"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// lateDefault is a default that names its own table, or something that depends on that.
type lateDefault struct {
	of     *catalog.Relation
	column catalog.Column
}

// completeRelations adds what their rows need not be loaded under, or may not satisfy.
func (d *dump) completeRelations(relations []*catalog.Relation) {
	for _, late := range d.lateDefaults {
		sql := d.readerFor(late.column.Default).Restate(late.column.Default, late.of)
		d.statement("ALTER %s %s ALTER %s SET DEFAULT %s", late.of.Keyword(), qualified(late.of), sqlfront.QuoteIdentifier(late.column.Name), sql)
	}
	for _, kind := range []catalog.Kind{catalog.Sequence, catalog.Index, catalog.Check, catalog.ForeignKey} {
		for _, r := range relations {
			for _, part := range d.Catalog.PartsOfKind(r, kind) {
				if !part.IsKey() {
					d.addPart(part, r)
				}
			}
		}
	}
}

func (d *dump) addPart(part, of *catalog.Relation) {
	if part.Kind == catalog.Sequence {
		d.statements(deparse.Ownership(part, d.Catalog, qualified))
		return
	}
	if part.Kind == catalog.Index && (of.Mirror != nil || of.IsPersistent() && d.Contents != nil) {
		part = unchecked(part)
	}
	w := partdef.Writer{Catalog: d.Catalog, Name: qualified, Expression: d.readerFor(part.Texts()...).Restate, WithOptions: true}
	alter, name := "ALTER "+of.Keyword()+" "+qualified(of), sqlfront.QuoteIdentifier(part.Name)
	switch {
	case part.Kind == catalog.Index && !part.IsKey():
		d.statement("%s", w.Index(part))
	case d.mayNoLongerHold(part, of): // then it stays NOT VALID, which checks new rows all the same
		d.statement("%s ADD CONSTRAINT %s %s NOT VALID", alter, name, w.Constraint(part))
		d.line(`\set ON_ERROR_STOP off`)
		d.statement("%s VALIDATE CONSTRAINT %s", alter, name)
		d.line(`\set ON_ERROR_STOP on`)
	default:
		d.statement("%s ADD CONSTRAINT %s %s", alter, name, w.Constraint(part))
	}
	d.statements(deparse.PartComments(part, of, qualified))
}

// unchecked gives an index the option with which it is created though rows repeat a key, or fail in its expressions.
func unchecked(index *catalog.Relation) *catalog.Relation {
	copied, definition := index.Copy(), *index.Index
	copied.Index, definition.Options = &definition, append(slices.Clip(definition.Options), option.Unchecked+"=true")
	return copied
}

// mayNoLongerHold is true of a valid constraint that a row may have come to break without being written. The parent of a stream's
// foreign key may have lost rows. A check may depend on the time, on the session, or on a function that has been replaced.
func (d *dump) mayNoLongerHold(part, of *catalog.Relation) bool {
	switch {
	case d.Contents == nil || part.Kind == catalog.Index || !part.IsValid():
		return false
	case part.Kind == catalog.ForeignKey:
		return of.IsStream()
	}
	zone, _ := datetime.LoadZone(utc)
	check, err := translate.Check(of, part, stored.Environment(d.Catalog, &eval.Env{Zone: zone}))
	callsRoutine := slices.ContainsFunc(part.Uses(), func(id uint64) bool { return d.Catalog.ByID(id).Routine != nil })
	return err != nil || check.Varies || callsRoutine
}
