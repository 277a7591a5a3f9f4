package dump

import (
	"encoding/json"
	"strings"

	"aurora-sql/catalog/document"
	"aurora-sql/sqlfront"
)

// restoreDocuments writes the editor's drafts, palette and layouts. No privilege on relations covers them, so it takes a superuser.
func (d *dump) restoreDocuments() error {
	if len(d.Documents) == 0 {
		return nil
	}
	if !d.policy.IsSuperuser(d.Role) {
		d.warn("only a superuser's dump has the editor's drafts, palette and layouts")
		return nil
	}
	d.section("The editor's documents")
	drafts := map[string]bool{}
	for _, doc := range d.Documents {
		if d.policy.Role(doc.Owner) == nil || doc.Kind == document.Sheet && !drafts[doc.Parent] { // its role is newer than the dump
			continue
		}
		if doc.Kind == document.Draft {
			drafts[doc.Key] = true
		}
		portable, err := doc.Export(d.Catalog)
		if err != nil {
			return err
		}
		text, err := json.Marshal(portable)
		if err != nil {
			return err
		}
		d.statement("RESTORE DOCUMENT %s", sqlfront.QuoteLiteral(strings.ToValidUTF8(string(text), "\uFFFD")))
	}
	return nil
}
