package upgrade

import (
	"encoding/json"
	"log/slog"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
)

// keyNames reads the names of the primary keys from the records of format 1, by table.
func keyNames(metadata map[string][]byte) map[uint64]string {
	names := map[uint64]string{}
	for key, value := range metadata {
		var table struct {
			ID      uint64 `json:"id"`
			KeyName string `json:"key_name"`
		}
		if strings.HasPrefix(key, "relation/") && json.Unmarshal(value, &table) == nil { // loadCatalog has reported any fault
			names[table.ID] = table.KeyName
		}
	}
	return names
}

// indexKeys gives the step that makes an index of each table's primary key. names has the keys' names, by table. Format 1
// let a key have the name of a relation or of another key, which an index cannot.
func indexKeys(names map[uint64]string) step {
	return func(snapshot *catalog.Snapshot, logger *slog.Logger) (*catalog.Snapshot, error) {
		tables := lists.Filter(snapshot.All(), func(r *catalog.Relation) bool { return names[r.ID] != "" })
		taken := func(name string) bool { return snapshot.Lookup(catalog.PublicSchema, name) != nil }
		var displaced []*catalog.Relation
		for _, table := range tables {
			if taken(names[table.ID]) {
				displaced = append(displaced, table)
			} else {
				snapshot = snapshot.With(keyIndex(snapshot.NextID(), table, names[table.ID]))
			}
		}
		for _, table := range displaced {
			name := catalog.PartName(table.Name, nil, "pkey", taken)
			snapshot = snapshot.With(keyIndex(snapshot.NextID(), table, name))
			logger.Warn("primary key has been renamed, since something else has its name", "table", table.Name, "from", names[table.ID], "to", name,
				"hint", "Use the new name in ON CONFLICT ON CONSTRAINT.")
		}
		return snapshot, nil
	}
}

func keyIndex(id uint64, table *catalog.Relation, name string) *catalog.Relation {
	index := &catalog.Relation{
		ID: id, Schema: table.Schema, Name: name, Kind: catalog.Index, Of: table.ID, Time: catalog.ByCommitTime,
		Index: &catalog.IndexDefinition{Unique: true, Constraint: catalog.PrimaryKey},
	}
	for _, i := range table.Key {
		index.Columns = append(index.Columns, catalog.Column{Name: table.Columns[i].Name, Type: table.Columns[i].Type})
		index.Index.Keys = append(index.Index.Keys, catalog.IndexKey{Column: table.Number(i)})
	}
	return index
}
