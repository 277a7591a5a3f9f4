// Package drafts keeps drawings that people are working on, their palette and their layouts.
//
// A sheet is the unit of saving and of access, so people who edit different superboxes never meet.
// A save names the version that it was based on, and a stale one is refused with what it would have undone.
package drafts

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"aurora-sql/catalog/access"
	"aurora-sql/catalog/document"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/drawing"
)

// maxName bounds names and ids, in bytes.
const maxName = 200

// Desk is what is stored, as one role may use it.
type Desk struct {
	Database *database.Database
	Clock    clock.Clock
	Who      access.Identity
}

// Draft is a named drawing.
type Draft struct {
	ID      Number    `json:"id"`
	Name    string    `json:"name"`
	Root    string    `json:"root"`
	Owner   string    `json:"owner"`
	SavedBy string    `json:"saved_by"`
	SavedAt time.Time `json:"saved_at"`
	Sheets  []Stored  `json:"sheets,omitempty"`
}

// Number is the key of a draft or of a palette item.
type Number = json.Number

// draftBody is what a draft has besides its sheets.
type draftBody struct {
	Root    string     `json:"root"`
	Deleted []deletion `json:"deleted,omitempty"` // the latest, oldest first
	// Defined has the IDs of the relations that it stood for when it was made, or last deployed.
	Defined []uint64 `json:"defined,omitempty"`
}

var draftsFolder = document.Folder{Kind: document.Draft}

// opened is a draft's documents at one moment.
type opened struct {
	*document.Document
	draftBody
	sheets []*document.Document
	policy *access.Policy
	role   access.RoleID
}

// open finds a draft of which the role may read some sheet. Any other is as good as missing.
func (d Desk) open(id Number, policy *access.Policy) (*opened, error) {
	store := d.Database.Documents
	o := &opened{Document: store.Get(document.Address{Folder: draftsFolder, Key: string(id)}), policy: policy, role: d.Who.Current}
	if o.Document != nil {
		o.sheets = store.List(o.folder())
	}
	if o.bestAccess() < document.Read {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "draft %s does not exist, or is not shared with this role", id)
	}
	return o, o.Body(&o.draftBody)
}

func (o *opened) folder() document.Folder {
	return document.Folder{Kind: document.Sheet, Parent: o.Key}
}

func (o *opened) bestAccess() (level document.Level) {
	for _, sheet := range o.sheets {
		level = max(level, sheet.Access(o.policy, o.role))
	}
	return level
}

// describe gives the draft without its sheets.
func (o *opened) describe() *Draft {
	draft := &Draft{ID: Number(o.Key), Name: o.Name, Root: o.Root, Owner: o.policy.Name(o.Owner), SavedBy: o.SavedBy, SavedAt: o.SavedAt}
	for _, sheet := range o.sheets {
		if sheet.SavedAt.After(draft.SavedAt) {
			draft.SavedBy, draft.SavedAt = sheet.SavedBy, sheet.SavedAt
		}
	}
	return draft
}

func (o *opened) describeAll(contents bool) (*Draft, error) {
	draft := o.describe()
	for _, sheet := range o.sheets {
		stored, err := o.describeSheet(sheet, contents)
		if err != nil {
			return nil, err
		}
		draft.Sheets = append(draft.Sheets, *stored)
	}
	return draft, nil
}

// List gives the drafts that the role may see, by name and without their sheets.
func (d Desk) List() ([]*Draft, error) {
	list, policy := []*Draft{}, d.Database.Policy()
	for _, draft := range d.Database.Documents.List(draftsFolder) {
		o, err := d.open(Number(draft.Key), policy)
		if err == nil {
			list = append(list, o.describe())
		} else if !sqlerr.Is(err, sqlerr.UndefinedObject) {
			return nil, err
		}
	}
	return list, nil
}

// Get gives a draft, with or without the contents of its sheets.
func (d Desk) Get(id Number, contents bool) (*Draft, error) {
	o, err := d.open(id, d.Database.Policy())
	if err != nil {
		return nil, err
	}
	return o.describeAll(contents)
}

// Create stores a new draft, which belongs to the role.
func (d Desk) Create(name string, drawn drawing.Drawing) (*Draft, error) {
	if err := checkName("a draft's name", name); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(drawn.Sheets, func(s drawing.Sheet) bool { return s.ID == drawn.Root }) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `the root, "%s", is not among the sheets`, drawn.Root)
	}
	var save Save
	for _, sheet := range drawn.Sheets {
		save.Sheets = append(save.Sheets, Revision{Sheet: sheet})
	}
	o := &opened{draftBody: draftBody{Root: drawn.Root, Defined: drawing.Defined(&drawn, d.Database.Catalog())}, role: d.Who.Current}
	err := d.edit(func(change *document.Change, policy *access.Policy) error {
		o.Document, o.policy = d.stamp(d.newDocument(draftsFolder, change.NewKey(), name), policy), policy
		if err := o.putDraft(change); err != nil {
			return err
		}
		return d.save(change, o, save)
	})
	if err != nil {
		return nil, err
	}
	return o.describeAll(true)
}

// Rename is for the draft's owner.
func (d Desk) Rename(id Number, name string) (*Draft, error) {
	if err := checkName("a draft's name", name); err != nil {
		return nil, err
	}
	return d.editDraft(id, func(change *document.Change, o *opened) error {
		if err := o.Check(o.policy, o.role, document.Own); err != nil {
			return err
		}
		o.Document = o.Copy()
		o.Name = name
		change.Put(o.Document)
		return nil
	})
}

// Delete is for the draft's owner, and takes all its sheets with it.
func (d Desk) Delete(id Number) error {
	_, err := d.editDraft(id, func(change *document.Change, o *opened) error {
		change.Delete(o.Document)
		return o.Check(o.policy, o.role, document.Own)
	})
	return err
}

func (d Desk) edit(edit func(*document.Change, *access.Policy) error) error {
	return d.Database.EditDocuments(d.Who, edit)
}

// editDraft gives the draft just as the edit leaves it, so that its versions are never those of a later save.
func (d Desk) editDraft(id Number, edit func(*document.Change, *opened) error) (*Draft, error) {
	var o *opened
	err := d.edit(func(change *document.Change, policy *access.Policy) (err error) {
		if o, err = d.open(id, policy); err != nil {
			return err
		}
		return edit(change, o)
	})
	if err != nil {
		return nil, err
	}
	return o.describeAll(false)
}

func (o *opened) putDraft(change *document.Change) error {
	o.Document = o.Copy()
	change.Put(o.Document)
	return o.SetBody(o.draftBody)
}

func (d Desk) newDocument(folder document.Folder, key, name string) *document.Document {
	return &document.Document{Address: document.Address{Folder: folder, Key: key}, Name: name, Owner: d.Who.Current}
}

// stamp makes a document the next version of itself.
func (d Desk) stamp(doc *document.Document, policy *access.Policy) *document.Document {
	doc.Version, doc.SavedBy, doc.SavedAt = doc.Version+1, policy.Name(d.Who.Login), d.Clock.Now().UTC()
	return doc
}

func checkName(what, name string) error {
	if strings.TrimSpace(name) == "" || len(name) > maxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return sqlerr.New(sqlerr.InvalidName, "%s must have from 1 to %d bytes of text, and no control character", what, maxName)
	}
	return nil
}
