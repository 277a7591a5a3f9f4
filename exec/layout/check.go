package layout

import (
	"context"
	"math"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// Demands lists the slots in which a row that suited one definition may not suit a later one: those that have become NOT NULL,
// and those that have to be derived for it.
func Demands(old, relation *catalog.Relation) (slots []int) {
	for i, column := range relation.Columns {
		slot := relation.Slot(i)
		switch was := old.InSlot(slot); {
		case was >= 0 && column.NotNull && !old.Columns[was].NotNull,
			was < 0 && (column.NotNull && column.Backfill == nil || relation.Derivation(slot) != nil):
			slots = append(slots, slot)
		}
	}
	return slots
}

// CheckAll makes sure that all that a reader of some slots gives suits a definition. It closes the reader.
func CheckAll(ctx context.Context, reader *commitlog.Reader, slots []int, relation *catalog.Relation) error {
	defer reader.Close()
	for ctx.Err() == nil {
		if _, ok, err := reader.Peek(math.MaxInt64); !ok {
			return err
		}
		t, err := Read(reader, slots, relation)
		if err == nil {
			err = CheckNulls(&t, slots, relation)
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// CheckNulls fails if a train of some slots has a NULL in a column that is NOT NULL.
func CheckNulls(t *train.Train, slots []int, relation *catalog.Relation) error {
	for i, values := range t.Columns {
		if column := relation.Columns[relation.InSlot(slots[i])]; column.NotNull {
			if err := RefuseNulls(values, t.Len, relation, column.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// RefuseNulls fails with ErrNulls if any of a column's values is NULL.
func RefuseNulls(values *train.Vector, rows int, relation *catalog.Relation, column string) error {
	for row := 0; row < rows && values.MayHaveNulls(); row++ {
		if values.IsNull(row) {
			return ErrNulls(relation, column)
		}
	}
	return nil
}

// ErrNulls is the error for a column that cannot be NOT NULL, because of rows that are already there.
func ErrNulls(relation *catalog.Relation, column string) *sqlerr.Error {
	err := sqlerr.New(sqlerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, column, relation.Name)
	err.SchemaName, err.Table, err.Column = relation.Schema, relation.Name, column
	return err
}
