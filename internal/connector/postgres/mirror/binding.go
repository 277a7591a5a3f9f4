package mirror

import (
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/format"
)

// binding turns the changes of a table, or of one of its partitions, into changes to its mirror.
type binding struct {
	*table
	width  int    // of a tuple
	fields []int  // for each column of the mirror
	needed []bool // the columns that find an old row
}

// bind matches columns by name, so it passes over those that have been added. The stream may be far behind the catalog that
// the audit has seen, and have a layout that does not suit the mirror. A new copy then skips that part of it.
func bind(t *table, l layout) (*binding, error) {
	b := &binding{table: t, width: len(l.columns)}
	var needed []string
	for i, column := range t.Columns {
		field := slices.Index(l.columns, column.Name)
		if field < 0 {
			return nil, recopying(t, "for a time it lacked a column")
		}
		b.fields, b.needed = append(b.fields, field), append(b.needed, len(t.Key) == 0 || slices.Contains(t.Key, i))
		if b.needed[i] {
			needed = append(needed, column.Name)
		}
	}
	// Changes that come in the name of a partitioned table have the identity of their partition.
	isPartitioned := slices.ContainsFunc(t.upstream.Members, func(m member) bool { return m.OID == l.oid && m.Kind == partitionedTable })
	if !isPartitioned && !lists.IsSubset(needed, l.identity) {
		return nil, recopying(t, "for a time it lacked its replica identity")
	}
	if t.rows == nil {
		t.rows = newRowBuffer(t.Relation)
	}
	return b, nil
}

// add adds a change, whose new row, if it has one, is for an operation.
func (b *binding) add(c *change, op format.Op) error {
	hasOld, hasNew := len(c.old) > 0, op != format.Delete
	if hasOld && len(c.old) != b.width || hasNew && len(c.new) != b.width || !hasOld && !hasNew || hasOld && op == format.Insert {
		return errProtocol
	}
	if hasOld {
		if err := b.addOld(c.old); err != nil {
			return err
		}
		if !hasNew {
			b.rows.endRow(format.Delete)
			return nil
		}
		b.rows.endRow(format.UpdateBefore)
	}
	for i, position := range b.fields {
		value := c.new[position]
		if value.unchanged && hasOld && c.old[position].text != nil {
			value = c.old[position]
		}
		if value.unchanged {
			if b.needed[i] || op == format.Insert {
				return recopying(b.table, "a change lacked a value")
			}
			b.rows.Unchanged[i].Add(b.rows.Len)
		}
		if !b.rows.addValue(i, value.text) {
			return b.errUnfit(i)
		}
	}
	b.rows.endRow(op)
	return nil
}

func (b *binding) addOld(old []field) error {
	for i, position := range b.fields {
		var text []byte
		if b.needed[i] {
			text = old[position].text
		}
		if !b.rows.addValue(i, text) {
			return b.errUnfit(i)
		}
	}
	return nil
}

// errUnfit leaves it to the copy to stop the table, since the value may be gone by now.
func (b *binding) errUnfit(column int) error {
	return recopying(b.table, b.rows.errUnfit(column).Message)
}
