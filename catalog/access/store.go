package access

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

// The keys of the log's metadata. An entry that is the same as in Initial is not stored.
const (
	rolePrefix        = "role/"
	permissionsPrefix = "permissions/"
	commonKey         = "access"
)

// Store is where a change is written: a transaction of the log.
type Store interface {
	Put(key string, value []byte)
	Delete(key string)
}

// Load reads a policy from the log's metadata.
func Load(metadata map[string][]byte) (*Policy, error) {
	d := Initial.Edit(Identity{}, nil)
	for key, value := range metadata {
		var err error
		switch {
		case key == commonKey:
			err = json.Unmarshal(value, d.editCommon())
		case strings.HasPrefix(key, rolePrefix):
			role := &Role{}
			err = json.Unmarshal(value, role)
			d.editRoles()[role.ID] = role
		case strings.HasPrefix(key, permissionsPrefix):
			permissions := &Permissions{}
			err = json.Unmarshal(value, permissions)
			d.objects.set(permissions.Object, permissions)
		}
		if err != nil {
			return nil, sqlerr.New(sqlerr.DataCorrupted, "cannot read catalog entry %q: %w", key, err)
		}
	}
	d.nameConnectOut()
	return d.Policy, nil
}

// Save writes what differs from an earlier policy.
func (p *Policy) Save(store Store, before *Policy) error {
	err := saveChange(store, commonKey, before.common, p.common)
	for object := range p.ChangedObjects(before) {
		err = errors.Join(err, saveChange(store, object.key(), before.objects.get(object), p.objects.get(object)))
	}
	for id := range before.roles {
		if p.roles[id] == nil {
			store.Delete(fmt.Sprint(rolePrefix, id))
		}
	}
	for id, role := range p.roles {
		if role != before.roles[id] {
			err = errors.Join(err, saveChange(store, fmt.Sprint(rolePrefix, id), before.roles[id], role))
		}
	}
	return err
}

func (o Object) key() string {
	if o.Name != "" {
		return fmt.Sprintf("%s%s/%s", permissionsPrefix, o.Class, o.Name)
	}
	if o.Schema != 0 {
		return fmt.Sprintf("%s%s/%d/%d", permissionsPrefix, o.Class, o.ID, o.Schema)
	}
	return fmt.Sprintf("%s%s/%d", permissionsPrefix, o.Class, o.ID)
}

// saveChange compares pointers, since an entry is always copied before it is changed.
func saveChange[V any](store Store, key string, before, after *V) error {
	if before == after {
		return nil
	} else if after == nil {
		store.Delete(key)
		return nil
	}
	value, err := json.Marshal(after)
	store.Put(key, value)
	return err
}
