package drafts

import (
	"encoding/json"

	"aurora-sql/catalog/access"
	"aurora-sql/catalog/document"
)

// Layout is whatever the editor's page stores about how a role has arranged something.
type Layout map[string]json.RawMessage

func (d Workspace) layout(name string) *document.Document {
	return d.newDocument(document.LayoutsOf(d.Who.Current), name, name)
}

// Layout returns the named layout, or an empty one if none has been stored.
func (d Workspace) Layout(name string) (Layout, error) {
	layout := Layout{}
	if doc := d.Database.Documents.Get(d.layout(name).Address); doc != nil {
		if err := doc.Body(&layout); err != nil {
			return nil, err
		}
	}
	return layout, nil
}

// PutLayout replaces the named layout. An empty one is deleted.
func (d Workspace) PutLayout(name string, layout Layout) error {
	if err := checkName("a layout's name", name); err != nil {
		return err
	}
	doc := d.layout(name)
	if err := doc.SetBody(layout); err != nil {
		return err
	}
	return d.edit(func(change *document.Change, _ *access.Policy) error {
		if len(layout) == 0 {
			change.Delete(doc)
		} else {
			change.Put(doc)
		}
		return nil
	})
}
