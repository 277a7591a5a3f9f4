// Package drafts stores the drawings that people are working on in the editor, their palette and their layouts.
//
// A sheet is the unit of saving and of access, so people who edit different superboxes never conflict. Concurrency
// control is optimistic: a save names the version that it was based on, and a stale save is refused with the changes
// that it would have overwritten.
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

// Workspace gives one role access to the stored drafts, palette and layouts.
type Workspace struct {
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
	// Defined has the IDs of the relations that the draft defined when it was created or last deployed. Package document
	// knows this field by its json name, since a dump has to translate it.
	Defined []uint64 `json:"defined,omitempty"`
}

var draftsFolder = document.Folder{Kind: document.Draft}

// openDraft is a snapshot of a draft's documents, as one role sees them.
type openDraft struct {
	*document.Document
	draftBody
	sheets []*document.Document
	policy *access.Policy
	role   access.RoleID
}

// open finds a draft of which the role may read some sheet. Any other draft is reported as missing.
func (d Workspace) open(id Number, policy *access.Policy) (*openDraft, error) {
	store := d.Database.Documents
	o := &openDraft{Document: store.Get(document.Address{Folder: draftsFolder, Key: string(id)}), policy: policy, role: d.Who.Current}
	if o.Document != nil {
		o.sheets = store.List(o.folder())
	}
	if o.bestAccess() < document.Read {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "draft %s does not exist, or is not shared with this role", id)
	}
	return o, o.Body(&o.draftBody)
}

func (o *openDraft) folder() document.Folder {
	return document.Folder{Kind: document.Sheet, Parent: o.Key}
}

func (o *openDraft) bestAccess() (level document.Level) {
	for _, sheet := range o.sheets {
		level = max(level, sheet.Access(o.policy, o.role))
	}
	return level
}

// describe gives the draft without its sheets.
func (o *openDraft) describe() *Draft {
	draft := &Draft{ID: Number(o.Key), Name: o.Name, Root: o.Root, Owner: o.policy.Name(o.Owner), SavedBy: o.SavedBy, SavedAt: o.SavedAt}
	for _, sheet := range o.sheets {
		if sheet.SavedAt.After(draft.SavedAt) {
			draft.SavedBy, draft.SavedAt = sheet.SavedBy, sheet.SavedAt
		}
	}
	return draft
}

func (o *openDraft) describeAll(contents bool) (*Draft, error) {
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
func (d Workspace) List() ([]*Draft, error) {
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
func (d Workspace) Get(id Number, contents bool) (*Draft, error) {
	o, err := d.open(id, d.Database.Policy())
	if err != nil {
		return nil, err
	}
	return o.describeAll(contents)
}

// Create stores a new draft, which belongs to the role.
func (d Workspace) Create(name string, drawn drawing.Drawing) (*Draft, error) {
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
	o := &openDraft{draftBody: draftBody{Root: drawn.Root, Defined: drawing.Defined(&drawn, d.Database.Catalog())}, role: d.Who.Current}
	err := d.edit(func(change *document.Change, policy *access.Policy) error {
		o.Document, o.policy = d.bumpVersion(d.newDocument(draftsFolder, change.NewKey(), name), policy), policy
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

// Rename renames a draft. Only its owner may.
func (d Workspace) Rename(id Number, name string) (*Draft, error) {
	if err := checkName("a draft's name", name); err != nil {
		return nil, err
	}
	return d.editDraft(id, func(change *document.Change, o *openDraft) error {
		if err := o.Check(o.policy, o.role, document.Own); err != nil {
			return err
		}
		o.Document = o.Copy()
		o.Name = name
		change.Put(o.Document)
		return nil
	})
}

// Delete deletes a draft and all its sheets. Only its owner may.
func (d Workspace) Delete(id Number) error {
	_, err := d.editDraft(id, func(change *document.Change, o *openDraft) error {
		change.Delete(o.Document)
		return o.Check(o.policy, o.role, document.Own)
	})
	return err
}

func (d Workspace) edit(edit func(*document.Change, *access.Policy) error) error {
	return d.Database.EditDocuments(d.Who, edit)
}

// editDraft applies an edit, and returns the draft as that edit leaves it, never with the versions of a later save.
func (d Workspace) editDraft(id Number, edit func(*document.Change, *openDraft) error) (*Draft, error) {
	var o *openDraft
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

func (o *openDraft) putDraft(change *document.Change) error {
	o.Document = o.Copy()
	change.Put(o.Document)
	return o.SetBody(o.draftBody)
}

func (d Workspace) newDocument(folder document.Folder, key, name string) *document.Document {
	return &document.Document{Address: document.Address{Folder: folder, Key: key}, Name: name, Owner: d.Who.Current}
}

// bumpVersion increments a document's version, and records who saved it and when.
func (d Workspace) bumpVersion(doc *document.Document, policy *access.Policy) *document.Document {
	doc.Version, doc.SavedBy, doc.SavedAt = doc.Version+1, policy.Name(d.Who.Login), d.Clock.Now().UTC()
	return doc
}

func checkName(what, name string) error {
	if strings.TrimSpace(name) == "" || len(name) > maxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return sqlerr.New(sqlerr.InvalidName, "%s must have from 1 to %d bytes of text, and no control character", what, maxName)
	}
	return nil
}
