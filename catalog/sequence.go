package catalog

import "aurora-sql/internal/value/types"

// SequenceDefinition is the options of a sequence. How far it has counted is no part of the catalog, since no rollback undoes that.
type SequenceDefinition struct {
	Type      types.Type `json:"type"`
	Start     int64      `json:"start"`
	Increment int64      `json:"increment"`
	Min       int64      `json:"min"`
	Max       int64      `json:"max"`
	Cache     int64      `json:"cache"`
	Cycle     bool       `json:"cycle,omitempty"`
	// Column is the number of the column that owns it, in the relation that it is a part of, or 0.
	Column int `json:"column,omitempty"`
	// A RESTART can be rolled back, so it begins a new count beside the old one. Epoch identifies that count, and First is its first value.
	Epoch uint64 `json:"epoch,omitempty"`
	First int64  `json:"first"`
}

// Identity says how a column that is GENERATED AS IDENTITY gets its values.
type Identity struct {
	Sequence uint64 `json:"sequence"`
	Always   bool   `json:"always,omitempty"` // as opposed to BY DEFAULT
}

// SequenceColumns returns the columns of the one row that a sequence has when it is read as a table.
func SequenceColumns() []Column {
	return []Column{
		{Name: "last_value", Type: types.Int8.Type(), NotNull: true},
		{Name: "log_cnt", Type: types.Int8.Type(), NotNull: true},
		{Name: "is_called", Type: types.Bool.Type(), NotNull: true},
	}
}

// HasDefault reports whether a row that leaves the column out gets something other than NULL.
func (c Column) HasDefault() bool { return c.Default != nil || c.Identity != nil }

// IsIdentityAlways reports whether a statement has to say OVERRIDING SYSTEM VALUE to give the column a value.
func (c Column) IsIdentityAlways() bool { return c.Identity != nil && c.Identity.Always }

// OwnedSequences lists the sequences that a column of a relation owns, as that of a serial or an identity does.
func (s *Snapshot) OwnedSequences(r *Relation, column int) (list []*Relation) {
	for _, part := range s.PartsOfKind(r, Sequence) {
		if part.Sequence.Column == r.Number(column) {
			list = append(list, part)
		}
	}
	return list
}

// IsIdentitySequence reports whether a sequence is that of an identity column, and cannot be parted from it.
func (s *Snapshot) IsIdentitySequence(sequence *Relation) bool {
	owner := s.ByID(sequence.Of)
	if owner == nil {
		return false
	}
	column := owner.Numbered(sequence.Sequence.Column)
	return column >= 0 && owner.Columns[column].Identity != nil && owner.Columns[column].Identity.Sequence == sequence.ID
}
