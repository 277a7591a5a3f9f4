package drafts

import (
	"slices"

	"aurora-sql/catalog/document"
	"aurora-sql/internal/editor/drawing"
)

// Defined returns the IDs of the relations that a draft defined when it was created or last deployed.
func (d Workspace) Defined(id Number) ([]uint64, error) {
	o, err := d.open(id, d.Database.Policy())
	if err != nil {
		return nil, err
	}
	return o.Defined, nil
}

// NoteDeployment records which relations a draft now defines. It records nothing for a role that may only read the
// draft.
func (d Workspace) NoteDeployment(id Number, deployed *drawing.Drawing) error {
	defined := drawing.Defined(deployed, d.Database.Catalog())
	_, err := d.editDraft(id, func(change *document.Change, o *openDraft) error {
		if slices.Equal(o.Defined, defined) || o.bestAccess() < document.Edit {
			return nil
		}
		o.Defined = defined
		return o.putDraft(change)
	})
	return err
}
