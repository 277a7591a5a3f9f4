package drafts

import (
	"cmp"
	"slices"

	"aurora-sql/catalog/document"
	"aurora-sql/internal/editor/drawing"
)

// Complete adds the stored sheets that a drawing uses and lacks. A sheet that the role may not read is always taken
// from the store, whatever was sent. hidden has the permission error for each such sheet, by id.
func (d Workspace) Complete(id Number, drawn *drawing.Drawing) (hidden map[string]error, err error) {
	o, err := d.open(id, d.Database.Policy())
	if err != nil {
		return nil, err
	}
	drawn.Root, hidden = cmp.Or(drawn.Root, o.Root), map[string]error{}
	inside := map[string][]drawing.Box{}
	drawn.Sheets = slices.DeleteFunc(drawn.Sheets, func(sent drawing.Sheet) bool {
		stored := o.sheet(sent.ID)
		return stored != nil && stored.Access(o.policy, o.role) < document.Read
	})
	for _, sheet := range drawn.Sheets {
		inside[sheet.ID] = sheet.Boxes
	}
	seen := map[string]bool{drawn.Root: true}
	for queue := []string{drawn.Root}; len(queue) > 0; queue = queue[1:] {
		boxes, isSent := inside[queue[0]]
		if stored := o.sheet(queue[0]); stored != nil && !isSent {
			var body sheetBody
			if err := stored.Body(&body); err != nil {
				return nil, err
			}
			if refusal := stored.Check(o.policy, o.role, document.Read); refusal != nil {
				hidden[stored.Key] = refusal
			}
			boxes, drawn.Sheets = body.Sheet.Boxes, append(drawn.Sheets, body.Sheet)
		}
		for _, box := range boxes {
			if inner := box.Modifier.Sheet; inner != "" && !seen[inner] {
				queue, seen[inner] = append(queue, inner), true
			}
		}
	}
	return hidden, nil
}
