package rowstore

import (
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
)

// Fit says how many of the first of some rows make one train: at least one, if there are any.
func (s *Store) Fit(refs []Ref) int {
	text := 0
	for i, ref := range refs {
		if i == train.TargetRows || text >= train.TargetBytes {
			return i
		}
		if ref != None {
			text += s.places[ref].width
		}
	}
	return len(refs)
}

// Gather appends the given rows to a train whose first columns are the store's.
func (s *Store) Gather(to *train.Train, refs []Ref) {
	for column := range s.types {
		s.GatherColumn(to.Columns[column], column, refs)
	}
	to.Len += len(refs)
}

// GatherColumn appends one column of the given rows to a vector, with NULL for None.
func (s *Store) GatherColumn(to *train.Vector, column int, refs []Ref) {
	layout := s.types[column].Layout()
	for _, ref := range refs {
		if ref == None {
			to.AppendNull()
			continue
		}
		t, row := s.At(ref)
		switch from := t.Columns[column]; {
		case from.IsNull(row) || row < len(from.Arrivals):
			to.AppendRow(from, row)
		case layout == types.Ints:
			to.Ints = append(to.Ints, from.Ints[row])
		case layout == types.Floats:
			to.Floats = append(to.Floats, from.Floats[row])
		case layout == types.Strings:
			to.AppendText(from.Text(row))
		default:
			to.AppendRow(from, row)
		}
	}
}
