package staging

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// maxListed is how many dependents a message names, as in PostgreSQL.
const maxListed = 100

// Drop drops objects with their parts and, with cascade, all that depends on them, whoever owns it. A table or an input stream
// loses only the column or the default that does.
func (c *Change) Drop(doomed []*catalog.Relation, cascade bool) error {
	return c.drop(lists.Map(doomed, whole), cascade)
}

// DropColumn is Drop for a column of a table or an input stream.
func (c *Change) DropColumn(r *catalog.Relation, column int, cascade bool) error {
	return c.drop([]target{columnOf(r, column)}, cascade)
}

// doom finds all that has to go with some targets.
type doom struct {
	*Change
	doomed   map[target]bool
	order    []target
	cascades []dependency // those that take CASCADE, unless they turn out to be implied
}

type dependency struct{ dependent, on target }

func (c *Change) drop(targets []target, cascade bool) error {
	d := &doom{Change: c, doomed: map[target]bool{}}
	for _, t := range targets {
		d.mark(t)
	}
	for _, t := range targets {
		d.follow(t)
	}
	cascades := slices.DeleteFunc(d.cascades, func(found dependency) bool { return d.isImplied(found.dependent) })
	if cascade {
		if err := d.checkAttributes(targets, cascades); err != nil {
			return err
		}
	}
	switch {
	case len(cascades) == 0:
	case !cascade:
		return d.refusal(targets, cascades)
	case len(cascades) == 1:
		c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "drop cascades to %s", c.describe(cascades[0].dependent)))
	default:
		c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "drop cascades to %d other objects", len(cascades)).
			WithDetail("%s", lines(cascades, func(found dependency) string { return "drop cascades to " + c.describe(found.dependent) })))
	}
	return d.carryOut()
}

// checkAttributes refuses to drop a composite type, and with it the values of all its attributes, for the sake of one. The end
// of a session cannot be refused, so a temporary object takes such a type along.
func (d *doom) checkAttributes(targets []target, cascades []dependency) error {
	for _, found := range cascades {
		isItsSchema := func(t target) bool { return t.Kind == catalog.Schema && t.Name == found.dependent.Schema }
		if found.dependent.Kind == catalog.RowType && !found.on.IsTemporary() && !slices.ContainsFunc(targets, isItsSchema) {
			return sqlerr.Unsupported("dropping an attribute of %s", d.describe(found.dependent)).
				WithDetail("It has an attribute that depends on %s.", d.describe(found.on)).WithHint("Drop that type first, or in the same statement.")
		}
	}
	return nil
}

// mark reports whether a target was not yet doomed.
func (d *doom) mark(t target) bool {
	if d.doomed[t] {
		return false
	}
	d.doomed[t], d.order = true, append(d.order, t)
	return true
}

func (d *doom) follow(t target) {
	for _, dependent := range d.dependents(t) {
		if d.mark(dependent) {
			d.cascades = append(d.cascades, dependency{dependent, t})
			d.follow(dependent)
		}
	}
	for _, part := range d.partsOf(t) {
		if d.mark(whole(part)) {
			d.follow(whole(part))
		}
	}
}

// isImplied reports whether a target belongs to something that is doomed, and so goes without a word.
func (d *doom) isImplied(t target) bool {
	if t.number != 0 {
		return d.doomed[whole(t.Relation)] || t.isDefault && d.doomed[target{Relation: t.Relation, number: t.number}]
	}
	owner := d.catalog.ByID(t.Of)
	return owner != nil && (d.doomed[whole(owner)] ||
		slices.ContainsFunc(t.ColumnsInvolved(owner), func(number int) bool { return d.doomed[target{Relation: owner, number: number}] }))
}

func (d *doom) refusal(targets []target, cascades []dependency) error {
	err := sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop desired object(s) because other objects depend on them")
	if len(targets) == 1 {
		err = sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", d.describe(targets[0]))
	}
	return err.WithDetail("%s", lines(cascades, d.describeDependency)).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}

func (c *Change) describeDependency(found dependency) string {
	return c.describe(found.dependent) + " depends on " + c.describe(found.on)
}

func lines(cascades []dependency, line func(dependency) string) string {
	list := lists.Map(cascades[:min(len(cascades), maxListed)], line)
	if rest := len(cascades) - maxListed; rest > 0 {
		list = append(list, fmt.Sprintf("and %d other objects", rest))
	}
	return strings.Join(list, "\n")
}

// carryOut stages the removal of what is doomed.
func (d *doom) carryOut() error {
	var gone []*catalog.Relation
	for _, t := range d.order {
		if owner := d.catalog.ByID(t.Of); owner != nil && owner.Kind == catalog.Table {
			d.Lock(owner, lock.AccessExclusive)
		} else if t.Kind == catalog.Table {
			d.Lock(t.Relation, lock.AccessExclusive)
		}
		if t.number == 0 {
			gone = append(gone, t.Relation)
		} else if !d.isImplied(t) {
			if err := d.edit(t); err != nil {
				return err
			}
		}
	}
	if len(gone) > 0 {
		d.Remove(gone)
	}
	return nil
}

// edit takes a column or its default from a relation.
func (d *doom) edit(t target) error {
	if !t.isDefault {
		if err := d.CheckWholeRowReaders(t.Relation); err != nil {
			return err
		}
	}
	r := d.catalog.ByID(t.ID).Copy()
	switch column := r.Numbered(t.number); {
	case t.isDefault:
		r.Columns[column].Default = nil
	case column == r.Time:
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot drop %s, which is its event time", d.describe(t)).
			WithHint("The history of the stream is ordered by it. Drop the stream instead.")
	default:
		if slices.Contains(r.Key, column) {
			r.Key = nil
		}
		if slices.Contains(r.Options.Unique.Key, r.Slot(column)) {
			r.Options.Unique = catalog.Uniqueness{}
			d.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `stream "%s" no longer has a unique_key`, r.Name))
		}
		d.forgetField(r, r.Columns[column].Name)
		r.DropColumn(column)
	}
	d.Put(r)
	d.Affect(r, Altered)
	return nil
}

// forgetField takes a column that is being dropped out of the field_names of its relation's sources, where a rename may have put it.
func (d *doom) forgetField(r *catalog.Relation, column string) {
	for _, user := range d.catalog.Users(r) {
		if user.Kind != catalog.Source || user.Connector.Into != r.ID {
			continue
		}
		if fields, _ := translate.FieldNames(user); fields[column] != "" {
			delete(fields, column)
			d.Put(user.WithOption(catalog.FieldNamesOption, translate.WriteFieldNames(fields)))
		}
	}
}
