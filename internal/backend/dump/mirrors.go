package dump

import (
	"slices"
	"strconv"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/sqlfront"
)

// A source creates all its mirrors in one schema. One that has been moved since is created there under a name that is free,
// and is then moved and renamed, which the source's options follow.

func (d *dump) isMirroring(r *catalog.Relation) bool { return len(d.Catalog.Mirrors(r)) > 0 }

// createMirroring starts a source that mirrors tables, since the queries on those need their rows.
func (d *dump) createMirroring(source *catalog.Relation) {
	into, mirrors := driver.SchemaOfMirrors(source), d.Catalog.Mirrors(source)
	created := d.asFirstCreated(mirrors, into)
	first, added := creating(source, mirrors, created)
	d.line("%s;", d.connectorStatement(first))
	for i, mirror := range mirrors {
		if mirror.Schema != into {
			d.statement("ALTER TABLE %s SET SCHEMA %s", qualified(created[i]), sqlfront.QuoteIdentifier(mirror.Schema))
		}
		if created[i].Name != mirror.Name {
			d.statement("ALTER TABLE %s RENAME TO %s", sqlfront.QuoteName(mirror.Schema, created[i].Name), sqlfront.QuoteIdentifier(mirror.Name))
		}
		if key := d.Catalog.PrimaryKey(mirror); key != nil && key.Name != created[i].Name+"_pkey" {
			d.renamePrimaryKey(mirror, key.Name)
		}
	}
	if added != "" {
		d.statement("ALTER SOURCE %s RESET (%s)", qualified(source), added)
	}
	if d.Catalog.Schema(into) == nil { // the source has created it
		d.statement("DROP SCHEMA %s", sqlfront.QuoteIdentifier(into))
	}
	for _, mirror := range mirrors {
		d.line(`SELECT count(*) FROM %s \gset`, qualified(mirror)) // which waits for the copy
	}
}

// asFirstCreated gives some mirrors as their source is to create them in a schema.
func (d *dump) asFirstCreated(mirrors []*catalog.Relation, into string) []*catalog.Relation {
	list := slices.Clone(mirrors)
	for i, mirror := range mirrors {
		if mirror.Schema == into {
			continue
		}
		moved := mirror.Copy()
		moved.Schema, moved.Name = into, freeName(mirror.Name, func(name string) bool {
			isTakenIn := func(schema string) bool {
				occupant := d.Catalog.Lookup(schema, name)
				return occupant != nil && occupant != mirror
			}
			isSibling := func(other *catalog.Relation) bool { return other != mirror && other.Name == name }
			return isTakenIn(into) || isTakenIn(mirror.Schema) || slices.ContainsFunc(mirrors, isSibling) || slices.ContainsFunc(list, isSibling)
		})
		list[i] = moved
	}
	return list
}

// creating gives a source the options with which it creates its mirrors under some names. It also names any option that it has to add.
func creating(source *catalog.Relation, mirrors, created []*catalog.Relation) (_ *catalog.Relation, added string) {
	first, kind := source, kinds.Find(source.Connector.Driver).Source
	for i, mirror := range mirrors {
		if created[i].Name == mirror.Name {
			continue
		}
		for name, value := range first.Connector.Options {
			if text := kind.RenameMirror(name, value.Text, mirror.Name, created[i].Name); text != value.Text {
				first = first.WithOption(name, text)
			}
		}
	}
	isRenamed := func(mirror *catalog.Relation) bool { return mirror.Name != mirror.Mirror.Table }
	if name, text := kind.ListMirrors(created); first.Connector.Options[name].Text == "" && slices.ContainsFunc(created, isRenamed) {
		first, added = first.WithOption(name, text), name
	}
	return first, added
}

// renamePrimaryKey has to ask for the name that the source has chosen, which depends on those that were taken.
func (d *dump) renamePrimaryKey(mirror *catalog.Relation, name string) {
	d.line(`SELECT conname AS key_name, conname <> %s AS key_differs FROM pg_catalog.pg_constraint WHERE conrelid = %s::regclass AND contype = 'p' \gset`,
		sqlfront.QuoteLiteral(name), sqlfront.QuoteLiteral(qualified(mirror)))
	d.line("\\if :key_differs\nALTER TABLE %s RENAME CONSTRAINT :\"key_name\" TO %s;\n\\endif", qualified(mirror), sqlfront.QuoteIdentifier(name))
}

func (d *dump) pauseMirroring() {
	for _, r := range d.objects {
		if d.isMirroring(r) && r.Connector.Paused {
			d.statement("ALTER SOURCE %s PAUSE", qualified(r))
		}
	}
}

// completeMirror gives a table that its source has created the options and the names of columns that it had.
func (d *dump) completeMirror(r *catalog.Relation) {
	d.renameColumns(r)
	if options := option.List(r); len(options) > 0 {
		d.statement("ALTER TABLE %s SET (%s)", qualified(r), strings.Join(options, ", "))
	}
}

// renameColumns goes by way of spare names, since one column may have taken the name of another.
func (d *dump) renameColumns(mirror *catalog.Relation) {
	upstream := mirror.AsUpstream()
	rename := func(from, to string) string {
		return "ALTER TABLE " + qualified(mirror) + " RENAME " + sqlfront.QuoteIdentifier(from) + " TO " + sqlfront.QuoteIdentifier(to)
	}
	var then []string
	for i, column := range mirror.Columns {
		if was := upstream.Columns[i].Name; was != column.Name {
			spare := "renamed_" + strconv.Itoa(i)
			for mirror.ColumnIndex(spare) >= 0 || upstream.ColumnIndex(spare) >= 0 {
				spare += "_"
			}
			d.statement("%s", rename(was, spare))
			then = append(then, rename(spare, column.Name))
		}
	}
	d.statements(then)
}
