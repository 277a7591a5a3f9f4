package drawing

import (
	"slices"
	"strings"

	"aurora-sql/sqlfront"
)

// join gives the view of a part of FROM. later has the texts that will read it.
func (f *fromClause) join(item *sqlfront.FromItem, later []string) (rows view, err error) {
	placed := f.placed[item]
	if rows = f.leaves[item]; item.Left != nil {
		on := item.On
		if takesConditions(item) && len(placed) > 0 {
			on, placed = conjunction(slices.DeleteFunc(append([]string{on}, placed...), isBlank)), nil
		}
		if rows, err = f.pair(item, on, slices.Concat(later, placed)); err != nil {
			return rows, err
		}
	}
	if len(placed) == 0 {
		return rows, nil
	}
	if rows, err = f.settle(f.in, rows, slices.Concat(later, placed), f.taken); err != nil {
		return rows, err
	}
	return f.filter(f.in, rows, conjunction(placed))
}

// pair gives the view of a join that waits for its columns.
func (f *fromClause) pair(item *sqlfront.FromItem, on string, later []string) (view, error) {
	later = slices.Concat(later, []string{on}, mapped(item.Using, quote))
	if item.Natural {
		later = append(later, "*")
	}
	box := &Box{Kind: Join, Modifier: Modifier{AsOf: item.Kind == sqlfront.AsOfJoin, Within: item.Within, Using: item.Using}}
	if box.Modifier.Lookup = item.Kind == sqlfront.LookupJoin; item.Kind == sqlfront.ResampleJoin {
		box.Kind = Resample
	} else if item.Type != "inner" {
		box.Modifier.Type = item.Type
	}
	rows := view{join: box}
	var sides [2]view
	for i, part := range []*sqlfront.FromItem{item.Left, item.Right} {
		side, err := f.join(part, later)
		if err == nil {
			side, err = f.settle(f.in, side, later, f.taken)
		}
		if err != nil {
			return rows, err
		}
		sides[i], rows.sides, rows.isRestated = side, append(rows.sides, side.source), rows.isRestated || side.isRestated
		box.Modifier.Aliases = append(box.Modifier.Aliases, side.alias)
		for _, c := range side.columns {
			c.sql, c.inStar = quote(side.alias)+"."+c.sql, c.inStar && (i == 0 || box.Kind != Resample)
			c.isTime = c.isTime && (i == 0 || !c.hidden)
			rows.columns = append(rows.columns, c)
		}
	}
	if item.Natural {
		box.Modifier.Using = sharedNames(sides[0], sides[1])
	}
	if slices.Equal(box.Modifier.Aliases, []string{"a", "b"}) {
		box.Modifier.Aliases = nil
	}
	if !strings.EqualFold(on, "true") || item.Type == "inner" && item.Within == "" && !box.Modifier.Lookup {
		box.Modifier.On = rows.restate(on)
	}
	rows.merge(box.Modifier.Using)
	return rows, nil
}

func sharedNames(left, right view) (names []string) {
	for _, c := range left.columns {
		if c.inStar && slices.ContainsFunc(right.columns, func(other known) bool { return other.inStar && other.name == c.name }) {
			names = append(names, c.name)
		}
	}
	return names
}

// merge makes one column of each pair that USING names.
func (v *view) merge(using []string) {
	for i, c := range v.columns {
		v.columns[i].inStar = c.inStar && !slices.Contains(using, c.name)
	}
	v.columns = append(mapped(using, func(name string) known { return known{name: name, sql: quote(name), inStar: true} }), v.columns...)
}

// settle adds the join that a view waits for, with the columns that later texts need, and those that carry time.
func (s *splitter) settle(in *scope, rows view, later []string, taken nameSet) (view, error) {
	if rows.join == nil {
		return rows, nil
	} else if rows.join.Kind == Resample {
		return rows, errIndivisible // its aggregates are those of the SELECT
	}
	m, box := mentionsIn(later...), *rows.join
	isNeeded := func(c known) bool {
		return c.isTime || m.qualified[[2]string{c.item, c.name}] || m.bare[c.name] && (c.inStar || c.hidden) ||
			slices.ContainsFunc(later, func(text string) bool { star, isStar := starOf(text); return isStar && c.isIn(star) })
	}
	out := view{alias: taken.fresh("joined"), isRestated: true}
	names := nameSet{}
	for _, c := range rows.columns {
		if !isNeeded(c) {
			continue
		}
		name := c.name
		if names[name] || c.hidden && slices.ContainsFunc(rows.columns, func(other known) bool { return other.name == name && !other.hidden }) {
			for name = taken.fresh(c.item + "_" + c.name); slices.ContainsFunc(rows.columns, func(other known) bool { return other.name == name }); {
				name = taken.fresh(name)
			}
		}
		box.Modifier.Columns, names[name] = append(box.Modifier.Columns, c.column(name)), true
		c.sql = quote(name)
		out.columns = append(out.columns, c)
	}
	if len(out.columns) == 0 {
		box.Modifier.Columns = []Column{{Expression: "true", Name: taken.fresh("paired")}}
	}
	var err error
	out.source, err = s.addJoin(in, box, rows.sides)
	return out, err
}

// addJoin leaves out a select list that is just what a join has by default.
func (s *splitter) addJoin(in *scope, box Box, sides []source) (source, error) {
	plain := box
	plain.Modifier.Columns = nil
	inputs := mapped(sides, func(side source) operand { return operand{columns: side.visible()} })
	if box.Kind == Join && slices.Equal(selection{Modifier: &plain.Modifier, inputs: inputs}.joinColumns(), box.Modifier.Columns) {
		box = plain
	}
	return s.add(in, box, sides...)
}
