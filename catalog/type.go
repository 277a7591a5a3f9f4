package catalog

import (
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
)

// MaxLabels is the most that an enum can have.
const MaxLabels = 10_000

// Enum is the definition of a type that CREATE TYPE … AS ENUM has made.
type Enum struct {
	Labels []types.Label `json:"labels"`
	// Renames has each label that has been renamed as it was before, oldest first. Stored texts go on using those.
	Renames []types.Label `json:"renames,omitempty"`
}

// LabelsAfter gives the labels as they were called after so many of the renames.
func (e *Enum) LabelsAfter(renames int) []types.Label {
	undone := e.Renames[min(renames, len(e.Renames)):]
	// One that was added since may have taken a name of that time, so the renamed ones come last, where they win.
	labels := slices.Clone(e.Labels)
	for _, old := range slices.Backward(undone) {
		labels = append(slices.DeleteFunc(labels, func(l types.Label) bool { return l.Value == old.Value }), old)
	}
	return labels
}

// IsComposite is true of a type that CREATE TYPE has made of columns.
func (r *Relation) IsComposite() bool { return r.Kind == RowType && r.Enum == nil }

// HasType is true of the objects whose names are also those of types: users' types, and the relations that have rows.
func (r *Relation) HasType() bool { return r.Kind == RowType || r.Kind == View || r.IsStored() }

// Type is the enum that an object defines, or else the type of its rows.
func (r *Relation) Type() types.Type {
	d := types.Definition{OID: OID(r.ID), Schema: r.Schema, Name: r.Name}
	if r.Enum != nil {
		d.Labels = r.Enum.Labels
		return types.Enum.Define(d)
	}
	d.Fields = lists.Map(r.Columns, func(c Column) types.Field { return types.Field{Name: c.Name, Type: c.Type} })
	return types.Record.Define(d)
}

// TypeOwner gives the object that defines the type of an OID, or the elements of an array of that OID. It may be nil.
func (s *Snapshot) TypeOwner(oid uint32) *Relation {
	if oid, _ = types.SplitOID(oid); oid > firstUserOID {
		if r := s.ByID(uint64(oid - firstUserOID)); r != nil && r.HasType() {
			return r
		}
	}
	return nil
}

// TypeByOID finds a type, whether it is built in or a user's.
func (s *Snapshot) TypeByOID(oid uint32) (types.Type, bool) {
	owner := s.TypeOwner(oid)
	if owner == nil {
		kind, ok := types.ByOID(oid)
		return kind.Type(), ok
	}
	if _, isArray := types.SplitOID(oid); isArray {
		return owner.Type().Array(), true
	}
	return owner.Type(), true
}

// Present gives a type of an earlier snapshot as it is defined in this one.
func (s *Snapshot) Present(t types.Type) types.Type { return t.Redefined(s.TypeByOID) }

// typesUsed lists the objects that define the types of its columns, or those of its signature.
func (r *Relation) typesUsed() (ids []uint64) {
	note := func(t types.Type) {
		if t.IsNamed() {
			ids = append(ids, uint64(t.Element().OID()-firstUserOID))
		}
	}
	for i := range r.Columns {
		note(r.Columns[i].Type)
	}
	if r.Routine != nil {
		note(r.Routine.Result)
		for _, parameter := range r.Routine.Parameters {
			note(parameter.Type)
		}
	}
	return ids
}

// HasColumnOf reports whether a column or the signature has the type that an object defines, or an array of that.
func (r *Relation) HasColumnOf(owner *Relation) bool { return slices.Contains(r.typesUsed(), owner.ID) }

// UsesType is true if HasColumnOf is, or if a stored text names the type.
func (r *Relation) UsesType(owner *Relation) bool {
	return r.HasColumnOf(owner) || slices.ContainsFunc(r.Texts(), func(text *Query) bool {
		return slices.ContainsFunc(text.Names, func(name BoundName) bool { return name.Class == TypeName && name.ID == owner.ID })
	})
}

// WithPresentTypes gives a relation whose columns and signature have their types as a snapshot defines them. That is the
// relation itself if they already do.
func (r *Relation) WithPresentTypes(s *Snapshot) *Relation {
	next, changed := r.Copy(), false
	update := func(t *types.Type) {
		if present := s.Present(*t); present != *t {
			*t, changed = present, true
		}
	}
	for i := range next.Columns {
		update(&next.Columns[i].Type)
	}
	if r.Layout != nil {
		layout := *r.Layout
		next.Layout, layout.Stored = &layout, slices.Clone(layout.Stored)
		for i := range layout.Stored {
			update(&layout.Stored[i])
		}
	}
	if r.Routine != nil {
		routine := *r.Routine
		next.Routine, routine.Parameters = &routine, slices.Clone(routine.Parameters)
		update(&routine.Result)
		for i := range routine.Parameters {
			update(&routine.Parameters[i].Type)
		}
		next.Name = routine.Signature()
	}
	if !changed {
		return r
	}
	return next
}
