package scope

import (
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
)

// RowID names the system column that identifies a row of a table. Few statements read it, so it is not among the fields.
const RowID = "ctid"

// RowIDOwner finds the table whose ctid a name means. The result is nil if the name means anything else.
func (s *Scope) RowIDOwner(words []string) (*Item, error) {
	switch qualifier := words[:len(words)-1]; {
	case words[len(words)-1] != RowID:
		return nil, nil
	case len(qualifier) > 0:
		item, err := s.Item(qualifier)
		if item.Table == nil || len(item.Fields.Named(RowID)) > 0 {
			return nil, err
		}
		return &item, err
	}
	for ; s != nil && len(s.Fields.Named(RowID)) == 0; s = s.parent {
		tables := lists.Filter(s.Items, func(it Item) bool { return it.Table != nil })
		if len(tables) > 1 {
			return nil, sqlerr.New(sqlerr.AmbiguousColumn, "column reference %q is ambiguous", RowID)
		}
		if len(tables) > 0 {
			return &tables[0], nil
		}
	}
	return nil, nil
}
