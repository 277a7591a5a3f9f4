package upgrade

import (
	"log/slog"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/backend/sysview"
	"aurora-sql/sqlfront"
)

// Format 1 looked up the names in a text each time that it was translated. Nothing could be renamed, so they still mean
// what they did.

// presumeBindings binds each word of a text to all that it could have named, so that other steps can translate the text.
func presumeBindings(snapshot *catalog.Snapshot, _ *slog.Logger) (*catalog.Snapshot, error) {
	for _, old := range snapshot.Objects() {
		if old.Query == nil {
			continue
		}
		relation := old.CopyWithQuery()
		query := relation.Query
		query.Seen = map[uint64][]catalog.BoundColumn{}
		for _, token := range sqlfront.Tokens(query.SQL) {
			if words, _ := sqlfront.SplitNames(query.SQL[token.Start:token.End], "."); len(words) == 1 {
				presumeRelation(query, words[0], snapshot)
			}
		}
		for _, id := range query.Uses {
			if used := snapshot.ByID(id); used != nil {
				presumeUse(query, used, snapshot)
				query.Seen[id] = identify(old.Query.Seen[id], used)
			}
		}
		snapshot = snapshot.With(relation)
	}
	return snapshot, nil
}

// presumeUse binds the name of an object that a text uses.
func presumeUse(query *catalog.Query, used *catalog.Relation, among *catalog.Snapshot) {
	class := catalog.CalledName
	if used.Kind == catalog.RowType {
		class = catalog.TypeName
	} else if !used.IsBlock() {
		presumeRelation(query, used.Name, among)
		return
	}
	bindName(query, class, used.CalledName(), used.ID, catalog.PublicSchema, true)
}

// presumeRelation binds a name in each schema that has it.
func presumeRelation(query *catalog.Query, name string, among *catalog.Snapshot) {
	searched := query.Path
	if searched == nil {
		searched = []string{catalog.PublicSchema}
	}
	if !slices.Contains(searched, catalog.SystemSchema) {
		searched = append([]string{catalog.SystemSchema}, searched...)
	}
	user, found := among.Lookup(catalog.PublicSchema, name), false
	all := []string{catalog.PublicSchema, catalog.HistorySchema, catalog.AuroraSchema, catalog.InformationSchema}
	for i, schema := range slices.Concat(searched, all) {
		var id uint64
		if user != nil && (schema == catalog.PublicSchema || schema == catalog.HistorySchema && user.IsStream()) {
			id = user.ID
		}
		if id != 0 && slices.Contains(query.Uses, id) || sysview.Columns(schema, name) != nil {
			bindName(query, catalog.RelationName, name, id, schema, !found && i < len(searched))
			found = true
		}
	}
}

// bindName binds a name as it is written with its schema and, if bare, without.
func bindName(query *catalog.Query, class catalog.NameClass, name string, id uint64, schema string, bare bool) {
	qualifiers := []string{schema, "aurora." + schema}
	if bare {
		qualifiers = append(qualifiers, "")
	}
	for _, qualifier := range qualifiers {
		bound := catalog.BoundName{WrittenName: catalog.WrittenName{Class: class, Qualifier: qualifier, Name: name}, ID: id, Schema: schema}
		if at, found := slices.BinarySearchFunc(query.Names, bound, catalog.BoundName.Compare); !found {
			query.Names = slices.Insert(slices.Clip(query.Names), at, bound)
		}
	}
}

// identify gives ids to columns that were known by name alone. One that the relation no longer has is left out, as it was.
func identify(seen []catalog.BoundColumn, of *catalog.Relation) (columns []catalog.BoundColumn) {
	for _, column := range seen {
		if at := of.ColumnIndex(column.Name); at >= 0 {
			columns = append(columns, catalog.BoundColumn{ID: of.ColumnID(at), Name: column.Name, Read: true})
		}
	}
	return columns
}

// narrowBindings replaces what was presumed by what translation finds. A text that no longer translates keeps the former.
func narrowBindings(snapshot *catalog.Snapshot, _ *slog.Logger) (*catalog.Snapshot, error) {
	for _, old := range snapshot.Objects() {
		if old.Query == nil || old.IsConnector() {
			continue
		}
		if plan, _, err := stored.Plan(old, snapshot); err == nil {
			relation := old.CopyWithQuery()
			relation.Query.Names, relation.Query.Seen = plan.Names, plan.Seen
			snapshot = snapshot.With(relation)
		}
	}
	return snapshot, nil
}
