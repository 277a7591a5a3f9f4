package drafts

import (
	"slices"

	"aurora-sql/catalog/document"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/drawing"
)

const (
	maxSheets = 5000
	// maxDeletions is how many deleted sheets a draft remembers, to tell those who still edit them.
	maxDeletions = 200
)

// Save is some changes to a draft, which are made together or not at all.
type Save struct {
	Sheets    []Revision `json:"save"`
	Deletions []Removal  `json:"delete"`
}

// Revision is a sheet as it is to be. Base is the version that it was made from, or 0 if it is new.
type Revision struct {
	Sheet drawing.Sheet `json:"sheet"`
	Base  int64         `json:"base"`
}

// Removal deletes a sheet, if it is still at some version.
type Removal struct {
	ID   string `json:"id"`
	Base int64  `json:"base"`
}

type deletion struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Entry
}

// Stale is the error of a save whose base versions are out of date.
type Stale struct{ Conflicts []Conflict }

func (s *Stale) Error() string { return s.Unwrap().Error() }

func (s *Stale) Unwrap() error {
	first, action := s.Conflicts[0], "changed"
	if first.Deleted {
		action = "deleted"
	}
	if n := len(first.Saves); n > 0 {
		action += ` by "` + first.Saves[n-1].By + `"`
	}
	return sqlerr.New(sqlerr.SerializationFailure, `sheet "%s" has been %s since it was read`, first.Name, action).
		WithHint("Nothing was saved. Look at what has changed, and save again on top of it.")
}

// Conflict is what has happened to a sheet since some version.
type Conflict struct {
	ID      string  `json:"id"`
	Name    string  `json:"name"`
	Deleted bool    `json:"deleted,omitempty"`
	Current *Stored `json:"current,omitempty"`
	Saves   []Entry `json:"saves"`
}

// Save applies changes to a draft, and returns it without its contents. If a base version is out of date, the error is
// a *Stale.
func (d Workspace) Save(id Number, save Save) (*Draft, error) {
	return d.editDraft(id, func(change *document.Change, o *openDraft) error {
		if o.bestAccess() < document.Edit {
			return sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied for draft "%s"`, o.Name).WithHint("The owner of a sheet can grant edit.")
		}
		return d.save(change, o, save)
	})
}

func (d Workspace) save(change *document.Change, o *openDraft, save Save) error {
	if err := o.checkBases(save); err != nil {
		return err
	}
	for _, removal := range save.Deletions {
		if err := d.deleteSheet(change, o, o.sheet(removal.ID)); err != nil {
			return err
		}
	}
	if len(save.Deletions) > 0 {
		if err := o.putDraft(change); err != nil {
			return err
		}
	}
	for _, revision := range save.Sheets {
		if err := d.saveSheet(change, o, revision.Sheet); err != nil {
			return err
		}
		if len(o.sheets) > maxSheets {
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "a draft can have at most %d sheets", maxSheets)
		}
	}
	return nil
}

// checkBases checks that the role may change each sheet that a save names, and that each base version is current.
func (o *openDraft) checkBases(save Save) error {
	bases := slices.Clone(save.Deletions)
	for _, revision := range save.Sheets {
		bases = append(bases, Removal{revision.Sheet.ID, revision.Base})
	}
	var stale Stale
	named := map[string]bool{}
	for i, base := range bases {
		if err := checkName("a sheet's id", base.ID); err != nil {
			return err
		}
		if named[base.ID] {
			return sqlerr.New(sqlerr.InvalidParameterValue, `sheet "%s" is named twice`, base.ID)
		}
		named[base.ID] = true
		if i < len(save.Deletions) && base.Base == 0 && o.sheet(base.ID) == nil {
			return o.errNoSheet(base.ID)
		}
		conflict, err := o.conflict(base.ID, base.Base)
		if err != nil {
			return err
		} else if conflict != nil {
			stale.Conflicts = append(stale.Conflicts, *conflict)
		}
	}
	if len(stale.Conflicts) > 0 {
		return &stale
	}
	return nil
}

// conflict returns what has happened to a sheet since version base, or nil if nothing has.
func (o *openDraft) conflict(id string, base int64) (*Conflict, error) {
	sheet := o.sheet(id)
	if sheet == nil {
		if base == 0 {
			return nil, nil
		}
		conflict := &Conflict{ID: id, Name: id, Deleted: true, Saves: []Entry{}}
		if last := o.lastDeletion(id); last != nil {
			conflict.Name, conflict.Saves = last.Name, []Entry{last.Entry}
		}
		return conflict, nil
	}
	if err := sheet.Check(o.policy, o.role, document.Edit); err != nil || sheet.Version == base {
		return nil, err
	}
	var body sheetBody
	if err := sheet.Body(&body); err != nil {
		return nil, err
	}
	current, err := o.describeSheet(sheet, true)
	since := slices.DeleteFunc(body.History, func(e Entry) bool { return e.Version <= base })
	return &Conflict{ID: id, Name: sheet.Name, Current: current, Saves: since}, err
}

func (o *openDraft) lastDeletion(id string) *deletion {
	for _, deleted := range slices.Backward(o.Deleted) {
		if deleted.ID == id {
			return &deleted
		}
	}
	return nil
}

func (d Workspace) deleteSheet(change *document.Change, o *openDraft, sheet *document.Document) error {
	if sheet.Key == o.Root {
		return sqlerr.New(sqlerr.InvalidParameterValue, "the root of a draft cannot be deleted").WithHint("Delete the draft.")
	}
	change.Delete(sheet)
	o.sheets = slices.DeleteFunc(o.sheets, func(s *document.Document) bool { return s == sheet })
	entry := entryFor(d.bumpVersion(sheet.Copy(), o.policy), []Difference{{ofSheet, sheet.Key, sheet.Name, removed}})
	o.Deleted = latest(append(o.Deleted, deletion{sheet.Key, sheet.Name, entry}), maxDeletions)
	return nil
}

func (d Workspace) saveSheet(change *document.Change, o *openDraft, drawn drawing.Sheet) error {
	drawn = withLists(drawn)
	var body sheetBody
	sheet, differences := o.sheet(drawn.ID), []Difference{{ofSheet, drawn.ID, excerpt(drawn.Name), added}}
	if sheet == nil {
		sheet = d.newSheet(o, drawn.ID)
	} else if err := sheet.Body(&body); err != nil {
		return err
	} else if differences = compare(body.Sheet, drawn); len(differences) == 0 {
		return nil
	}
	sheet = d.bumpVersion(sheet.Copy(), o.policy)
	sheet.Name = excerpt(drawn.Name)
	o.putSheet(change, sheet)
	return sheet.SetBody(sheetBody{drawn, latest(append(body.History, entryFor(sheet, differences)), maxHistory)})
}

// newSheet makes a sheet that has the root sheet's grants, and that the root's owner may edit.
func (d Workspace) newSheet(o *openDraft, id string) *document.Document {
	sheet := d.newDocument(o.folder(), id, "")
	if root := o.sheet(o.Root); root != nil {
		sheet.Grants = append(slices.Clone(root.Grants), document.Grant{Role: root.Owner, Level: document.Edit})
	}
	if last := o.lastDeletion(id); last != nil { // so that a version of the deleted sheet is never mistaken for one of this
		sheet.Version = last.Version
	}
	return sheet.GivenTo(sheet.Owner)
}

// withLists replaces a sheet's nil lists by empty ones, so that JSON has [] rather than null.
func withLists(sheet drawing.Sheet) drawing.Sheet {
	sheet.Boxes, sheet.Arcs = append([]drawing.Box{}, sheet.Boxes...), append([]drawing.Arc{}, sheet.Arcs...)
	return sheet
}
