package drawing

import (
	"slices"
	"strings"

	"aurora-sql/sqlfront"
)

// join splits a part of FROM. later has the expressions that will read its columns.
func (f *fromClause) join(item *sqlfront.FromItem, later []string) (rows fromRows, err error) {
	pushed := f.pushed[item]
	if rows = f.leaves[item]; item.Left != nil {
		on := item.On
		if takesConditions(item) && len(pushed) > 0 {
			on, pushed = conjunction(slices.DeleteFunc(append([]string{on}, pushed...), isBlank)), nil
		}
		if rows, err = f.pair(item, on, slices.Concat(later, pushed)); err != nil {
			return rows, err
		}
	}
	if len(pushed) == 0 {
		return rows, nil
	}
	if rows, err = f.addPendingJoin(f.in, rows, slices.Concat(later, pushed), f.taken); err != nil {
		return rows, err
	}
	return f.filter(f.in, rows, conjunction(pushed))
}

// pair splits both sides of a join, and returns the join as pending.
func (f *fromClause) pair(item *sqlfront.FromItem, on string, later []string) (fromRows, error) {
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
	rows := fromRows{join: box}
	var sides [2]fromRows
	for i, part := range []*sqlfront.FromItem{item.Left, item.Right} {
		side, err := f.join(part, later)
		if err == nil {
			side, err = f.addPendingJoin(f.in, side, later, f.taken)
		}
		if err != nil {
			return rows, err
		}
		sides[i], rows.sides, rows.needsRewrite = side, append(rows.sides, side.source), rows.needsRewrite || side.needsRewrite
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
		box.Modifier.On = rows.requalify(on)
	}
	rows.merge(box.Modifier.Using)
	return rows, nil
}

func sharedNames(left, right fromRows) (names []string) {
	for _, c := range left.columns {
		if c.inStar && slices.ContainsFunc(right.columns, func(other fromColumn) bool { return other.inStar && other.name == c.name }) {
			names = append(names, c.name)
		}
	}
	return names
}

// merge makes one column of each pair that USING names.
func (r *fromRows) merge(using []string) {
	for i, c := range r.columns {
		r.columns[i].inStar = c.inStar && !slices.Contains(using, c.name)
	}
	r.columns = append(mapped(using, func(name string) fromColumn { return fromColumn{name: name, sql: quote(name), inStar: true} }), r.columns...)
}

// addPendingJoin adds the pending join of rows, if there is one. Its select list has the columns that the later
// expressions need, and those that carry time.
func (s *splitter) addPendingJoin(in *scope, rows fromRows, later []string, taken nameSet) (fromRows, error) {
	if rows.join == nil {
		return rows, nil
	} else if rows.join.Kind == Resample {
		return rows, errIndivisible // its aggregates are those of the SELECT
	}
	m, box := mentionsIn(later...), *rows.join
	isNeeded := func(c fromColumn) bool {
		return c.isTime || m.qualified[[2]string{c.item, c.name}] || m.bare[c.name] && (c.inStar || c.hidden) ||
			slices.ContainsFunc(later, func(text string) bool { star, isStar := starOf(text); return isStar && c.isIn(star) })
	}
	out := fromRows{alias: taken.fresh("joined"), needsRewrite: true}
	names := nameSet{}
	for _, c := range rows.columns {
		if !isNeeded(c) {
			continue
		}
		name := c.name
		if names[name] || c.hidden && slices.ContainsFunc(rows.columns, func(other fromColumn) bool { return other.name == name && !other.hidden }) {
			for name = taken.fresh(c.item + "_" + c.name); slices.ContainsFunc(rows.columns, func(other fromColumn) bool { return other.name == name }); {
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

// addJoin adds a join, without its select list if that is the default one.
func (s *splitter) addJoin(in *scope, box Box, sides []source) (source, error) {
	plain := box
	plain.Modifier.Columns = nil
	inputs := mapped(sides, func(side source) operand { return operand{columns: side.visible()} })
	if box.Kind == Join && slices.Equal(selectWriter{Modifier: &plain.Modifier, inputs: inputs}.joinColumns(), box.Modifier.Columns) {
		box = plain
	}
	return s.add(in, box, sides...)
}
