package drafts

import (
	"slices"

	"aurora-sql/catalog/access"
	"aurora-sql/catalog/document"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/drawing"
)

var paletteFolder = document.Folder{Kind: document.PaletteItem}

// Template is a configured box, and the sheets that are inside it if it is a superbox.
type Template struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Shared      bool            `json:"shared,omitempty"` // every role may use it
	Box         drawing.Box     `json:"box"`
	Sheets      []drawing.Sheet `json:"sheets,omitempty"`
}

// Item is a template in the palette.
type Item struct {
	ID    Number `json:"id"`
	Owner string `json:"owner"`
	Owned bool   `json:"owned"`
	Template
}

// Palette lists, by name, the items that the role may use.
func (d Workspace) Palette() ([]*Item, error) {
	items, policy := []*Item{}, d.Database.Policy()
	for _, doc := range d.Database.Documents.List(paletteFolder) {
		if doc.Access(policy, d.Who.Current) < document.Read {
			continue
		}
		item, err := d.describeItem(doc, policy)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func (d Workspace) describeItem(doc *document.Document, policy *access.Policy) (*Item, error) {
	item := &Item{ID: Number(doc.Key), Owner: policy.Name(doc.Owner), Owned: doc.Access(policy, d.Who.Current) == document.Own}
	return item, doc.Body(&item.Template)
}

// PutItem replaces an item of the palette or, if the id is empty, adds one.
func (d Workspace) PutItem(id Number, template Template) (item *Item, err error) {
	if err := checkName("a palette item's name", template.Name); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(drawing.Kinds(), func(k drawing.KindInfo) bool { return k.Kind == template.Box.Kind }) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `there is no kind of box "%s"`, template.Box.Kind)
	}
	for i, sheet := range template.Sheets {
		template.Sheets[i] = withLists(sheet)
	}
	err = d.edit(func(change *document.Change, policy *access.Policy) (err error) {
		var doc *document.Document
		if id == "" {
			doc = d.newDocument(paletteFolder, change.NewKey(), "")
		} else if doc, err = d.ownItem(id, policy); err != nil {
			return err
		}
		doc = d.bumpVersion(doc.Copy(), policy)
		if doc.Name, doc.Grants = template.Name, nil; template.Shared {
			doc.Grants = []document.Grant{{Role: access.Public, Level: document.Read}}
		}
		if err := doc.SetBody(template); err != nil {
			return err
		}
		change.Put(doc)
		item, err = d.describeItem(doc, policy)
		return err
	})
	return item, err
}

// DeleteItem deletes an item of the palette. Only its owner may.
func (d Workspace) DeleteItem(id Number) error {
	return d.edit(func(change *document.Change, policy *access.Policy) error {
		doc, err := d.ownItem(id, policy)
		if err == nil {
			change.Delete(doc)
		}
		return err
	})
}

func (d Workspace) ownItem(id Number, policy *access.Policy) (*document.Document, error) {
	doc := d.Database.Documents.Get(document.Address{Folder: paletteFolder, Key: string(id)})
	if doc == nil || doc.Access(policy, d.Who.Current) < document.Read {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "palette item %s does not exist", id)
	}
	return doc, doc.Check(policy, d.Who.Current, document.Own)
}
