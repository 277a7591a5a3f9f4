package access

import (
	"iter"
	"maps"

	"github.com/tidwall/btree"

	"aurora-sql/internal/base/editlog"
)

// objects has the permissions that differ from initialPermissions. A copy shares nearly all of them, so that an edit costs
// little more in a large catalog.
type objects struct {
	created btree.Map[uint64, *Permissions] // by id, which no two objects share
	edits   *editlog.Log                    // of created
	others  map[Object]*Permissions         // few, and copied for each edit
}

// fork returns a copy that may be changed. It has no pointer receiver because copying a tree writes to the original.
func (o objects) fork() objects {
	o.created = *o.created.Copy()
	return o
}

func (o *objects) get(object Object) *Permissions {
	if !object.Class.isCreated() {
		return o.others[object]
	}
	permissions, _ := o.created.Get(object.ID)
	return permissions
}

// set stores an object's permissions, or forgets them if they are nil.
func (o *objects) set(object Object, permissions *Permissions) {
	if o.get(object) == permissions {
		return
	}
	if !object.Class.isCreated() {
		others := map[Object]*Permissions{}
		maps.Copy(others, o.others)
		if o.others, others[object] = others, permissions; permissions == nil {
			delete(others, object)
		}
		return
	}
	if o.edits = o.edits.With(object.ID, o.created.Len()); permissions == nil {
		o.created.Delete(object.ID)
	} else {
		o.created.Set(object.ID, permissions)
	}
}

// all goes through the permissions as they are now. They may be changed meanwhile.
func (o *objects) all() iter.Seq2[Object, *Permissions] {
	list := o.created.Values()
	for _, permissions := range o.others {
		list = append(list, permissions)
	}
	return func(yield func(Object, *Permissions) bool) {
		for _, permissions := range list {
			if !yield(permissions.Object, permissions) {
				return
			}
		}
	}
}

// ChangedObjects lists those whose owners or grants are not as in an earlier policy.
func (p *Policy) ChangedObjects(before *Policy) map[Object]bool {
	changed := map[Object]bool{}
	ids, ok := p.objects.edits.Since(before.objects.edits)
	if !ok {
		ids = append(p.objects.created.Keys(), before.objects.created.Keys()...)
	}
	for _, version := range []*objects{&p.objects, &before.objects} {
		for _, id := range ids {
			if permissions, ok := version.created.Get(id); ok {
				changed[permissions.Object] = true
			}
		}
		for object := range version.others {
			changed[object] = true
		}
	}
	maps.DeleteFunc(changed, func(object Object, _ bool) bool { return p.objects.get(object) == before.objects.get(object) })
	return changed
}

// DiffersOnlyIn reports whether a policy is like another, but for the permissions of created objects whose ids pass a test.
func (p *Policy) DiffersOnlyIn(other *Policy, passes func(id uint64) bool) bool {
	for object := range p.ChangedObjects(other) {
		if !object.Class.isCreated() || !passes(object.ID) {
			return false
		}
	}
	return p.common == other.common && maps.Equal(p.roles, other.roles)
}

// SamePermissions reports whether an object's owner and grants have not been touched between two policies.
func (p *Policy) SamePermissions(other *Policy, object Object) bool {
	return p.objects.get(object) == other.objects.get(object)
}

// WithPermissionsFrom returns a policy in which some objects have the owners and grants that they have in another.
func (p *Policy) WithPermissionsFrom(other *Policy, objects []Object) *Policy {
	d := p.Edit(Identity{}, nil)
	for _, object := range objects {
		d.objects.set(object, other.objects.get(object))
	}
	return d.Policy
}
