package driver

import (
	"encoding/json"

	"aurora-sql/internal/base/sqlerr"
)

// Load reads a record that is JSON. It gives nil if there is none.
func Load[T any](rt Runtime, name string) (*T, error) {
	record, found := rt.Saved(name)[name]
	if !found {
		return nil, nil
	}
	value := new(T)
	if err := json.Unmarshal(record, value); err != nil {
		return nil, Unreadable(name, err)
	}
	return value, nil
}

// Unreadable is the error for a record that is damaged.
func Unreadable(name string, cause error) error {
	return sqlerr.New(sqlerr.DataCorrupted, "cannot read the connector's record %q: %w", name, cause).
		WithHint("Restore the data directory from a backup, or drop the connector and create it again.")
}

// CommitWith commits a batch together with a record, as JSON.
func CommitWith(batch Batch, name string, value any) error {
	record, err := json.Marshal(value)
	if err != nil {
		return err
	}
	batch.Save(name, record)
	return batch.Commit()
}

// DeliverWith commits a sink's mark together with a record, as JSON.
func DeliverWith(out Outflow, mark Mark, name string, value any) error {
	record, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return out.Commit(mark, Records{name: record})
}
