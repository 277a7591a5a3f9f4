package drafts

import (
	"cmp"
	"slices"
	"time"

	"aurora-sql/catalog/access"
	"aurora-sql/catalog/document"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/drawing"
)

// publicRole is the name of access.Public in a Grant.
const publicRole = "public"

// Stored is a sheet, with its version, owner and grants.
type Stored struct {
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Version int64          `json:"version"`
	Owner   string         `json:"owner"`
	Grants  []Grant        `json:"grants"`
	SavedBy string         `json:"saved_by"`
	SavedAt time.Time      `json:"saved_at"`
	Access  document.Level `json:"access"`          // of the role that asks
	Sheet   *drawing.Sheet `json:"sheet,omitempty"` // only an outline, if that role may not read it
}

// Grant lets a role read or edit a sheet.
type Grant struct {
	Role  string         `json:"role"`
	Level document.Level `json:"level"`
}

type sheetBody struct {
	Sheet   drawing.Sheet `json:"sheet"`
	History []Entry       `json:"history,omitempty"` // the latest saves, oldest first
}

// sheet finds a sheet by its id, or returns nil.
func (o *openDraft) sheet(id string) *document.Document {
	if i := slices.IndexFunc(o.sheets, func(s *document.Document) bool { return s.Key == id }); i >= 0 {
		return o.sheets[i]
	}
	return nil
}

func (o *openDraft) errNoSheet(id string) error {
	return sqlerr.New(sqlerr.UndefinedObject, `draft "%s" has no sheet "%s"`, o.Name, id)
}

// putSheet adds a sheet to the change, and to o.
func (o *openDraft) putSheet(change *document.Change, sheet *document.Document) {
	change.Put(sheet)
	if i := slices.Index(o.sheets, o.sheet(sheet.Key)); i >= 0 {
		o.sheets[i] = sheet
	} else {
		o.sheets = append(o.sheets, sheet)
	}
}

func (o *openDraft) describeSheet(sheet *document.Document, contents bool) (*Stored, error) {
	stored := &Stored{
		ID: sheet.Key, Name: sheet.Name, Version: sheet.Version, Owner: o.policy.Name(sheet.Owner), Grants: []Grant{},
		SavedBy: sheet.SavedBy, SavedAt: sheet.SavedAt, Access: sheet.Access(o.policy, o.role),
	}
	for _, grant := range sheet.Grants {
		stored.Grants = append(stored.Grants, Grant{cmp.Or(o.policy.Name(grant.Role), publicRole), grant.Level})
	}
	if !contents {
		return stored, nil
	}
	var body sheetBody
	if err := sheet.Body(&body); err != nil {
		return nil, err
	}
	if stored.Sheet = &body.Sheet; stored.Access < document.Read {
		stored.Sheet = outline(body.Sheet)
	}
	return stored, nil
}

// outline is what shows of a superbox from outside.
func outline(sheet drawing.Sheet) *drawing.Sheet {
	outside := &drawing.Sheet{ID: sheet.ID, Name: sheet.Name, Parameters: sheet.Parameters, Boxes: []drawing.Box{}, Arcs: []drawing.Arc{}}
	for _, box := range sheet.Boxes {
		if box.Kind == drawing.Inlet || box.Kind == drawing.Outlet {
			outside.Boxes = append(outside.Boxes, drawing.Box{ID: box.ID, Kind: box.Kind, Name: box.Name, Modifier: drawing.Modifier{Port: box.Modifier.Port}})
		}
	}
	return outside
}

// Sheet gives one sheet of a draft.
func (d Workspace) Sheet(id Number, sheetID string) (*Stored, error) {
	o, err := d.open(id, d.Database.Policy())
	if err != nil {
		return nil, err
	}
	sheet := o.sheet(sheetID)
	if sheet == nil {
		return nil, o.errNoSheet(sheetID)
	}
	return o.describeSheet(sheet, true)
}

// Sharing is a change to who may use a sheet. What is nil or empty stays as it is.
type Sharing struct {
	Owner  string  `json:"owner"`
	Grants []Grant `json:"grants"` // all of them
}

// Share changes a sheet's owner or grants. Only its owner may. The version stays as it is, so nobody's save becomes
// stale.
func (d Workspace) Share(id Number, sheetID string, sharing Sharing) (stored *Stored, err error) {
	_, err = d.editDraft(id, func(change *document.Change, o *openDraft) (err error) {
		sheet := o.sheet(sheetID)
		if sheet == nil {
			return o.errNoSheet(sheetID)
		}
		if err := sheet.Check(o.policy, o.role, document.Own); err != nil {
			return err
		}
		if sheet = sheet.Copy(); sharing.Grants != nil {
			if sheet.Grants, err = resolve(sharing.Grants, o.policy); err != nil {
				return err
			}
		}
		owner, err := o.newOwner(sheet, sharing.Owner)
		if err != nil {
			return err
		}
		if sheet = sheet.GivenTo(owner); sheetID == o.Root && owner != o.Owner {
			change.Put(o.GivenTo(owner))
		}
		o.putSheet(change, sheet)
		stored, err = o.describeSheet(sheet, false)
		return err
	})
	return stored, err
}

// newOwner resolves the name of a sheet's next owner. As in ALTER … OWNER TO, it has to be a role that the caller could
// become.
func (o *openDraft) newOwner(sheet *document.Document, name string) (access.RoleID, error) {
	if name == "" {
		return sheet.Owner, nil
	}
	role, err := o.policy.Lookup(name)
	if err != nil {
		return 0, err
	}
	if role.ID != sheet.Owner && !o.policy.IsMember(o.role, role.ID) {
		return 0, sqlerr.New(sqlerr.InsufficientPrivilege, `must be member of role "%s"`, name)
	}
	return role.ID, nil
}

func resolve(grants []Grant, policy *access.Policy) (resolved []document.Grant, err error) {
	for _, grant := range grants {
		role := &access.Role{ID: access.Public}
		if grant.Role != publicRole {
			if role, err = policy.Lookup(grant.Role); err != nil {
				return nil, err
			}
		}
		if grant.Level != document.Read && grant.Level != document.Edit {
			return nil, sqlerr.New(sqlerr.InvalidGrantOperation, "the level of a grant must be read or edit")
		}
		if slices.ContainsFunc(resolved, func(g document.Grant) bool { return g.Role == role.ID }) {
			return nil, sqlerr.New(sqlerr.InvalidGrantOperation, `role "%s" is listed twice`, grant.Role)
		}
		resolved = append(resolved, document.Grant{Role: role.ID, Level: grant.Level})
	}
	return resolved, nil
}
