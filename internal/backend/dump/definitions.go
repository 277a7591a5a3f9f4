package dump

import (
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

const utc = "UTC"

// qualified names an object so that none of pg_catalog can hide it.
func qualified(r *catalog.Relation) string { return deparse.NameIn(r.Schema, r) }

func (d *dump) schemas() []*catalog.Relation {
	return lists.Filter(d.Catalog.Schemas(), func(s *catalog.Relation) bool { return !catalog.IsTemporarySchema(s.Name) })
}

func (d *dump) createSchemas() {
	d.section("Schemas")
	switch first := d.Catalog.ByID(access.PublicSchemaID); {
	case first == nil:
		d.statement("DROP SCHEMA public")
	case first.Name != catalog.PublicSchema:
		d.statement("ALTER SCHEMA public RENAME TO %s", qualified(first))
	}
	for _, schema := range d.schemas() {
		isFirst := schema.ID == access.PublicSchemaID
		if !isFirst {
			d.statement("CREATE SCHEMA %s", qualified(schema))
		}
		if isFirst || schema.Comment != "" {
			d.statement("COMMENT ON SCHEMA %s IS %s", qualified(schema), sqlfront.QuoteLiteral(schema.Comment))
		}
	}
}

// readerFor enters the time zone and the styles in which the first of some texts was written, and gives a reader that is in them.
func (d *dump) readerFor(texts ...*catalog.Query) translate.Reader {
	name, style := utc, codec.Style{}
	if at := slices.IndexFunc(texts, func(q *catalog.Query) bool { return q != nil }); at >= 0 {
		name, style = texts[at].TimeZone, texts[at].Style
	}
	d.enter(name, style)
	zone, _ := datetime.LoadZone(name) // should the name no longer be known, the restore says so
	return stored.Reader(d.Catalog, catalog.Path{}, zone)
}

// create writes an object's definition, and then its rows or its value.
func (d *dump) create(ctx context.Context, r *catalog.Relation) (err error) {
	d.line("")
	switch {
	case r.IsConnector():
		d.createMirroring(r)
	case r.Kind == catalog.Secret:
		d.createSecret(r)
	case r.Mirror != nil:
		d.completeMirror(r)
	case r.Kind == catalog.Sequence:
		err = d.createSequence(r)
	case r.Kind == catalog.Table:
		d.createTable(r)
		err = d.copyTable(ctx, r)
	case r.Kind == catalog.Stream:
		err = d.createStream(ctx, r)
	case r.IsPersistent():
		err = d.createDerived(ctx, r)
	default:
		d.statement("%s", deparse.DefinitionOf(r, d.readerFor(r.Query)))
	}
	d.created[r.ID] = true
	d.unlessSkipped(r, func() { d.statements(deparse.Annotations(r, qualified(r))) })
	return err
}

func (d *dump) createSequence(r *catalog.Relation) error {
	if !d.Catalog.IsIdentitySequence(r) {
		d.statement("%s", deparse.DefinitionOf(r, d.readerFor()))
	}
	if d.Contents == nil {
		return nil
	}
	state, err := d.Contents.Sequence(r)
	d.line(`SELECT pg_catalog.setval(%s, %d, %t) \gset`, sqlfront.QuoteLiteral(qualified(r)), state.Last, state.Called)
	return err
}

// createTable creates a table or an input stream with its keys, on which a view may rely.
//
// A generated column keeps the time zone and the styles of its session. So from the first that differs in those from an
// earlier one, the columns are added one by one.
func (d *dump) createTable(r *catalog.Relation) {
	table := r.Copy()
	for i, column := range table.Columns {
		if column.Default != nil && slices.ContainsFunc(column.Default.Objects(), func(id uint64) bool { return !d.created[id] }) {
			table.Columns[i].Default = nil
			d.lateDefaults = append(d.lateDefaults, lateDefault{r, column})
		}
	}
	generated := lists.Filter(lists.Map(r.Columns, func(c catalog.Column) *catalog.Query { return c.Generated }),
		func(q *catalog.Query) bool { return q != nil })
	split := slices.IndexFunc(r.Columns, func(c catalog.Column) bool {
		return c.IsGenerated() && (c.Generated.TimeZone != generated[0].TimeZone || c.Generated.Style != generated[0].Style)
	})
	first := table.Copy()
	if split >= 0 {
		first.Columns = first.Columns[:split]
	}
	d.statement("%s", deparse.DefinitionOf(first, d.readerFor(append(generated, table.Texts()...)...)))
	for i := len(first.Columns); i < len(table.Columns); i++ {
		column := d.readerFor(table.Columns[i].Generated).Restated(table).Columns[i]
		d.statement("ALTER %s %s ADD COLUMN %s", r.Keyword(), qualified(r), deparse.ColumnIn(column, r, d.Catalog))
	}
	for _, part := range d.Catalog.Parts(r) {
		if part.IsKey() {
			d.addPart(part, r)
		}
	}
}
