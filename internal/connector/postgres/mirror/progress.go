package mirror

import (
	"encoding/json"
	"strconv"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

const (
	placeRecord  = "place"
	tableRecords = "table/"
)

// place is how far the tables that follow the stream have got. They have every transaction that committed before it.
type place struct {
	System string `json:"system"` // identifies the cluster
	LSN    lsn    `json:"lsn"`
}

// tableState is the record of a table that is not pending. It has either a baseline or a cause.
type tableState struct {
	// Refreshes is that of the mirror when the record was made. A later refresh voids it.
	Refreshes int64     `json:"refreshes,omitempty"`
	Baseline  *baseline `json:"baseline,omitempty"`
	Stopped   *cause    `json:"stopped,omitempty"`
}

type cause struct {
	Code    sqlerr.Code `json:"code"`
	Message string      `json:"message"`
	Hint    string      `json:"hint"`
}

// table is a mirror, with what the source knows of it.
type table struct {
	*catalog.Relation
	tableState
	upstream  *upstream // as last described
	auditedAt lsn       // it has been audited since any change before this place
	unsaved   bool      // its baseline has changed
	rows      *rowBuffer
}

func (t *table) follows() bool   { return t.Baseline != nil }
func (t *table) isStopped() bool { return t.Stopped != nil }
func (t *table) isPending() bool { return !t.follows() && !t.isStopped() }

func (t *table) record() string { return tableRecords + strconv.FormatUint(t.ID, 10) }

func (t *table) save(batch driver.Batch) (err error) {
	var record []byte
	if t.Refreshes, t.unsaved = t.Mirror.Refreshes, false; !t.isPending() {
		record, err = json.Marshal(t.tableState)
	}
	batch.Save(t.record(), record)
	return err
}

// loadTables reads the tables' records, and deletes those that no longer apply.
func loadTables(in driver.Intake) (tables []*table, err error) {
	records := in.Saved(tableRecords)
	for _, mirror := range in.Spec().Mirrors {
		t := &table{Relation: mirror}
		tables = append(tables, t)
		state, err := driver.Load[tableState](in, t.record())
		if err != nil {
			return nil, err
		}
		if state != nil && state.Refreshes == mirror.Mirror.Refreshes {
			t.tableState = *state
			delete(records, t.record())
		}
	}
	batch := in.Begin()
	for name := range records {
		batch.Save(name, nil)
	}
	return tables, batch.Commit()
}
