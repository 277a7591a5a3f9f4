package upgrade

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/storage/commitlog"
)

// record is the JSON of a definition, or of a part of one.
type record = map[string]any

// loadCatalog reads the catalog, having first given its records their present form, which it adds to a transaction.
func loadCatalog(log *commitlog.Log, txn *commitlog.Txn) (*catalog.Snapshot, error) {
	metadata, records, ids := maps.Clone(log.Metadata()), map[string]record{}, map[any]any{}
	for key, value := range metadata {
		if !strings.HasPrefix(key, "relation/") && !strings.HasPrefix(key, "permissions/schema") {
			continue
		}
		var entry record
		decoder := json.NewDecoder(bytes.NewReader(value))
		decoder.UseNumber()
		if err := decoder.Decode(&entry); err != nil {
			return nil, fmt.Errorf("catalog entry %q: %w", key, err)
		}
		records[key], ids[entry["name"]] = entry, entry["id"]
	}
	for key, entry := range records {
		if object, isPermissions := entry["object"].(record); isPermissions {
			delete(metadata, key)
			txn.Delete(key)
			key = reformSchemaObject(object)
		} else {
			reform(entry, log.Head().Time)
			referByID(entry, ids)
		}
		var err error
		if metadata[key], err = json.Marshal(entry); err != nil {
			return nil, fmt.Errorf("catalog entry %q: %w", key, err)
		}
		txn.Put(key, metadata[key])
	}
	return catalog.Load(metadata)
}

// reformSchemaObject has privileges on schema public, or default privileges in it, name the schema by its id. It returns their key.
func reformSchemaObject(object record) string {
	const public uint64 = access.PublicSchemaID
	if object["class"] == string(access.SchemaClass) {
		delete(object, "name")
		object["id"] = public
		return fmt.Sprint("permissions/schema/", public)
	}
	object["schema"] = public
	return fmt.Sprintf("permissions/schema defaults/%v/%d", object["id"], public)
}

// referByID replaces the names of a stream's row type, and of what a connector reads and writes.
func referByID(relation record, ids map[any]any) {
	if rowType, ok := relation["row_type"].(record); ok {
		relation["row_type"] = rowType["id"]
	}
	connector, _ := relation["connector"].(record)
	for _, end := range []string{"from", "into"} {
		if name, ok := connector[end].(string); ok {
			connector[end] = ids[name]
		}
	}
}

// reform puts a relation in schema public, and makes stored texts of its defaults, which were bare SQL.
func reform(relation record, now int64) {
	relation["schema"] = catalog.PublicSchema
	if query, ok := relation["query"].(record); ok {
		reformSeen(query)
	}
	delete(relation, "key_name") // see indexKeys
	columns, _ := relation["columns"].([]any)
	for _, item := range columns {
		column, _ := item.(record)
		if sql, ok := column["default"].(string); ok {
			column["default"] = catalog.Query{SQL: sql, TimeZone: "UTC", Time: now}
		}
	}
}

// reformSeen carries over the names of the columns that a query has seen. presumeBindings gives them their ids.
func reformSeen(query record) {
	seen := map[string][]record{}
	relations, _ := query["columns"].(record)
	for id, item := range relations {
		names, _ := item.([]any)
		for _, name := range names {
			seen[id] = append(seen[id], record{"name": name})
		}
	}
	delete(query, "columns")
	query["seen"] = seen
}
