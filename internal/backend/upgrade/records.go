package upgrade

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/storage/commitlog"
)

// record is the JSON of a definition, or of a part of one.
type record = map[string]any

// loadCatalog reads the catalog, having first given its records their present form, which it adds to a transaction.
func loadCatalog(log *commitlog.Log, txn *commitlog.Txn) (*catalog.Snapshot, error) {
	metadata := maps.Clone(log.Metadata())
	for key, value := range metadata {
		if !strings.HasPrefix(key, "relation/") {
			continue
		}
		var relation record
		decoder := json.NewDecoder(bytes.NewReader(value))
		decoder.UseNumber()
		err := decoder.Decode(&relation)
		if err == nil {
			reform(relation, log.Head().Time)
			metadata[key], err = json.Marshal(relation)
		}
		if err != nil {
			return nil, fmt.Errorf("catalog entry %q: %w", key, err)
		}
		txn.Put(key, metadata[key])
	}
	return catalog.Load(metadata)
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
