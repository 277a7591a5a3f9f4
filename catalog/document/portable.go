package document

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
)

// Portable is a document as a dump has it. It refers to roles and relations by name, since another server gives them other ids.
type Portable struct {
	Kind    Kind                       `json:"kind"`
	Draft   string                     `json:"draft,omitempty"` // the key of a sheet's
	Key     string                     `json:"key"`
	Name    string                     `json:"name"`
	Owner   string                     `json:"owner"`
	Grants  []portableGrant            `json:"grants,omitempty"`
	Version int64                      `json:"version,omitempty"`
	SavedBy string                     `json:"saved_by,omitempty"`
	SavedAt time.Time                  `json:"saved_at,omitzero"`
	Defined [][2]string                `json:"defined,omitempty"` // schemas and names: see definedField
	Body    map[string]json.RawMessage `json:"body"`
}

type portableGrant struct {
	Role  string `json:"role"` // empty for PUBLIC
	Level Level  `json:"level"`
}

// definedField is the one part of a body that is not opaque: the ids of the relations that a draft has deployed.
const definedField = "defined"

// All lists the documents at one moment. A draft comes before its sheets.
func (s *Store) All() (list []*Document) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, documents := range s.folders {
		list = slices.AppendSeq(list, maps.Values(documents))
	}
	slices.SortFunc(list, func(a, b *Document) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Parent, b.Parent), strings.Compare(a.Key, b.Key))
	})
	return list
}

// Export gives a document's portable form. Its owner must be among the roles of the catalog.
func (d *Document) Export(among *catalog.Snapshot) (*Portable, error) {
	policy := among.Policy()
	p := &Portable{Kind: d.Kind, Key: d.Key, Name: d.Name, Owner: policy.Name(d.Owner), Version: d.Version, SavedBy: d.SavedBy, SavedAt: d.SavedAt}
	if d.Kind == Sheet {
		p.Draft = d.Parent
	}
	for _, grant := range d.Grants {
		if grant.Role == access.Public {
			p.Grants = append(p.Grants, portableGrant{Level: grant.Level})
		} else if role := policy.Role(grant.Role); role != nil {
			p.Grants = append(p.Grants, portableGrant{role.Name, grant.Level})
		}
	}
	if err := d.Body(&p.Body); err != nil || d.Kind != Draft || p.Body[definedField] == nil {
		return p, err
	}
	var ids []uint64
	err := json.Unmarshal(p.Body[definedField], &ids)
	for _, id := range ids {
		if r := among.ByID(id); r != nil {
			p.Defined = append(p.Defined, [2]string{r.Schema, r.Name})
		}
	}
	slices.SortFunc(p.Defined, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	delete(p.Body, definedField)
	return p, err
}

// Import adds a document that Export has given. It replaces none.
func (c *Change) Import(p *Portable, among *catalog.Snapshot, policy *access.Policy) error {
	d := &Document{Address: Address{Folder{p.Kind, p.Draft}, p.Key}, Name: p.Name, Version: p.Version, SavedBy: p.SavedBy, SavedAt: p.SavedAt}
	if err := cmp.Or(p.importRoles(d, policy), c.place(d)); err != nil {
		return err
	}
	var ids []uint64
	for _, name := range p.Defined {
		if r := among.Lookup(name[0], name[1]); r != nil { // a restore may leave connectors out
			ids = append(ids, r.ID)
		}
	}
	body := map[string]any{}
	for field, value := range p.Body {
		body[field] = value
	}
	if slices.Sort(ids); d.Kind == Draft && len(ids) > 0 {
		body[definedField] = ids
	}
	c.Put(d)
	return d.SetBody(body)
}

func (p *Portable) importRoles(d *Document, policy *access.Policy) error {
	owner, err := policy.Lookup(p.Owner)
	if err != nil {
		return err
	}
	d.Owner = owner.ID
	for _, named := range p.Grants {
		grant := Grant{access.Public, named.Level}
		if named.Role != "" {
			role, err := policy.Lookup(named.Role)
			if err != nil {
				return err
			}
			grant.Role = role.ID
		}
		d.Grants = append(d.Grants, grant)
	}
	return nil
}

// place completes and checks the address of an imported document, and keeps NewKey from giving its key again.
func (c *Change) place(d *Document) error {
	switch d.Kind {
	case Layout:
		d.Folder = LayoutsOf(d.Owner)
	case Sheet:
		if c.store.Get(Address{Folder{Kind: Draft}, d.Parent}) == nil {
			return sqlerr.New(sqlerr.UndefinedObject, `draft "%s" does not exist`, d.Parent)
		}
	case Draft, PaletteItem:
		number, err := strconv.ParseUint(d.Key, 10, 53) // the page reads it as a JSON number
		if err != nil || d.Parent != "" || strconv.FormatUint(number, 10) != d.Key {
			return sqlerr.New(sqlerr.InvalidParameterValue, `invalid key for a %s: "%s"`, d.Kind, d.Key)
		}
		c.last = max(c.last, number)
	default:
		return sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized kind of document "%s"`, d.Kind)
	}
	if c.store.Get(d.Address) != nil {
		return sqlerr.New(sqlerr.DuplicateObject, `%s "%s" already exists`, d.Kind, d.Key)
	}
	return nil
}
