package mirror

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// This file decides what the mirror of a table looks like, and whether an existing one still fits.

var text = types.Text.Type()

// localType gives the type that holds a column's values, and reports whether that is the same type.
func (c *column) localType() (_ types.Type, isSame bool) {
	kind, isSame := types.ByOID(c.Base)
	element := kind.WithMod(c.Modifier)
	if isSame = isSame && (kind >= types.Bool && kind <= types.JSONB || slices.Contains([]types.Kind{types.Inet, types.CIDR, types.OID, types.Name}, kind)); !isSame {
		element = text
	}
	switch {
	case c.Dimensions == 0:
		return element, isSame
	case c.Dimensions == 1 && c.Delimiter == ",":
		return element.Array(), isSame
	}
	return text, false
}

// asText ends the notice for a column whose type becomes text, with what that does to comparisons.
func (c *column) asText() string {
	switch {
	case c.IsEnum:
		return ", so it is compared by bytes, and not in the enum's order"
	case c.IsCitext:
		return ", so its order and equality are by bytes, and case matters"
	}
	return ""
}

// keys lists the sets of columns that tell the rows apart at every moment, best first.
func (u *upstream) keys() [][]string {
	return lists.Filter([][]string{u.Members[0].Identity, u.Members[0].PrimaryKey}, func(key []string) bool {
		return len(key) > 0 && !slices.ContainsFunc(key, func(name string) bool { return u.column(name) == nil })
	})
}

func keyOf(mirror *catalog.Relation) []string {
	return lists.Map(mirror.Key, func(i int) string { return mirror.Columns[i].Name })
}

// identifies reports whether a change to the member says which row of a mirror it concerns.
func (m member) identifies(mirror *catalog.Relation) bool {
	return m.Full || len(mirror.Key) > 0 && lists.IsSubset(keyOf(mirror), m.Identity)
}

// define gives the mirror of a table, and notices of the ways in which it differs. Only the key is NOT NULL, so that
// PostgreSQL may drop that constraint from any other column.
func (o *options) define(u *upstream, mirror string) (_ *catalog.Relation, notices []*sqlerr.Error) {
	notice := func(hint, format string, args ...any) {
		notices = append(notices, sqlerr.New(sqlerr.SuccessfulCompletion, format, args...).WithHint("%s", hint))
	}
	r := &catalog.Relation{Name: mirror, Kind: catalog.Table, Time: catalog.ByCommitTime, Mirror: &catalog.Mirror{Schema: u.Schema, Table: u.Table}}
	for _, c := range u.Columns {
		typ, isSame := c.localType()
		switch {
		case c.Generated:
			notice("Logical replication does not send it. A view can compute it.", `generated column "%s" of %s is not mirrored`, c.Name, u.name)
			continue
		case o.wantsText(mirror, c.Name):
			typ = text
		case !isSame:
			notice("", `column "%s" of %s has type %s, and is mirrored as %s%s`, c.Name, u.name, c.TypeName, typ, c.asText())
		}
		if c.Collation != "" {
			notice("", `column "%s" of %s has collation "%s", but here its order and equality are by bytes`, c.Name, u.name, c.Collation)
		}
		r.Columns = append(r.Columns, catalog.Column{Name: c.Name, Type: typ})
	}
	if keys := u.keys(); len(keys) > 0 {
		r.Key = lists.Map(keys[0], r.ColumnIndex)
	}
	for _, i := range r.Key {
		r.Columns[i].NotNull = true
	}
	if u.HasHeirs {
		notice("Mirror those tables too, and unite them in a view.", "the mirror of %s lacks the rows of the tables that inherit from it", u.name)
	}
	if lacking := u.lackingIdentity(r); len(lacking) > 0 && o.publishes {
		notice("Without a key, PostgreSQL has to log the whole of each old row.", "setting REPLICA IDENTITY FULL on %s", listOf(lacking))
	}
	return r, notices
}

// lackingIdentity lists the members that need REPLICA IDENTITY FULL.
func (u *upstream) lackingIdentity(mirror *catalog.Relation) []member {
	return lists.Filter(u.leaves(), func(m member) bool { return !m.identifies(mirror) })
}

func listOf(members []member) string {
	return strings.Join(lists.Map(members, func(m member) string { return m.String() }), ", ")
}

// checkFit says why a mirror can no longer hold its table's rows, or gives nil.
func (o *options) checkFit(u *upstream, mirror *catalog.Relation) *sqlerr.Error {
	for _, ours := range mirror.Columns {
		theirs := u.column(ours.Name)
		if theirs == nil {
			return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of %s has been dropped or renamed`, ours.Name, u.name)
		}
		typ, _ := theirs.localType()
		if o.wantsText(mirror.Name, ours.Name) {
			typ = text
		}
		if !isCompatible(ours.Type, typ) {
			return sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" of %s now has type %s, and is mirrored as %s`, ours.Name, u.name, theirs.TypeName, ours.Type)
		}
	}
	if key := keyOf(mirror); len(key) > 0 && !slices.ContainsFunc(u.keys(), func(theirs []string) bool { return lists.IsSubset(theirs, key) }) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "the key of %s is no longer (%s)", u.name, strings.Join(key, ", "))
	}
	return nil
}

// isCompatible reports whether each value of their type is either the same in ours, or is refused by it. A column that
// has been widened is thus mirrored for as long as its values fit.
func isCompatible(ours, theirs types.Type) bool {
	_, ourScale, isOursFixed := ours.Digits()
	_, theirScale, isTheirsFixed := theirs.Digits()
	return ours == theirs || ours.IsInteger() && theirs.IsInteger() || ours.IsString() && ours.Kind != types.Name && theirs.IsString() ||
		isOursFixed && isTheirsFixed && ourScale == theirScale
}
