// Package document stores the editor's documents. Each has an owner and grants, and a body that is opaque here.
//
// Like the catalog's definitions, documents are metadata of the log, and as durable. They are kept apart from the
// catalog's snapshots, so that a save costs only its own size and disturbs no query.
package document

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/sqlerr"
)

// Kind says what a document is. The values are stored.
type Kind string

// The kinds of document.
const (
	Draft       Kind = "draft"
	Sheet       Kind = "sheet" // its parent is a draft
	PaletteItem Kind = "palette item"
	Layout      Kind = "layout" // its parent is a role, with which it is dropped
)

// Folder is the documents of one kind that have one parent, or none.
type Folder struct {
	Kind   Kind   `json:"kind"`
	Parent string `json:"parent,omitempty"`
}

// LayoutsOf is the folder of a role's layouts.
func LayoutsOf(role access.RoleID) Folder { return Folder{Layout, fmt.Sprint(role)} }

// Address says where a document is.
type Address struct {
	Folder
	Key string `json:"key"`
}

// Document is never changed once it has been put in a store.
type Document struct {
	Address
	Name    string        `json:"name"`
	Owner   access.RoleID `json:"owner"`
	Grants  []Grant       `json:"grants,omitempty"`
	Version int64         `json:"version,omitempty"`
	SavedBy string        `json:"saved_by,omitempty"` // a name, which outlasts its role
	SavedAt time.Time     `json:"saved_at,omitzero"`

	body []byte // compressed JSON, since each checkpoint of the log writes all of its metadata
	size int    // as stored
}

// Grant gives a role some access.
type Grant struct {
	Role  access.RoleID `json:"role"`
	Level Level         `json:"level"`
}

// Level is how much a role may do with a document. Each includes those before it.
type Level int

// The levels.
const (
	None Level = iota
	Read
	Edit
	Own
)

var levelNames = []string{"none", "read", "edit", "own"}

// MarshalText implements encoding.TextMarshaler.
func (l Level) MarshalText() ([]byte, error) { return []byte(levelNames[l]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Level) UnmarshalText(text []byte) error {
	if *l = Level(slices.Index(levelNames, string(text))); *l < None {
		return fmt.Errorf("unknown level of access %q", text)
	}
	return nil
}

// Access is what a role may do, by itself or as a member of others.
func (d *Document) Access(policy *access.Policy, role access.RoleID) (level Level) {
	if policy.HasRightsOf(role, d.Owner) {
		return Own
	}
	for _, grant := range d.Grants {
		if grant.Role == access.Public || policy.HasRightsOf(role, grant.Role) {
			level = max(level, grant.Level)
		}
	}
	return level
}

// Check makes sure that a role has some access.
func (d *Document) Check(policy *access.Policy, role access.RoleID, wanted Level) error {
	switch {
	case d.Access(policy, role) >= wanted:
		return nil
	case wanted == Own:
		return sqlerr.New(sqlerr.InsufficientPrivilege, `must be owner of %s "%s"`, d.Kind, d.Name)
	}
	return sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied for %s "%s"`, d.Kind, d.Name).
		WithHint(`Its owner, "%s", can grant %s.`, policy.Name(d.Owner), levelNames[wanted])
}

// Copy returns a document that may be changed.
func (d *Document) Copy() *Document {
	changed := *d
	changed.Grants = slices.Clone(d.Grants)
	return &changed
}

// maxContents bounds the JSON of one document.
const maxContents = 8 << 20

// compressors are each far larger than most documents.
var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.DefaultCompression) // the level is valid
	return w
}}

// SetBody gives a document contents.
func (d *Document) SetBody(contents any) error {
	text, err := json.Marshal(contents)
	if err != nil {
		return err
	}
	if len(text) > maxContents {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, `%s "%s" is larger than %s`, d.Kind, d.Name, bytesize.Format(maxContents))
	}
	var body bytes.Buffer
	w := compressors.Get().(*flate.Writer)
	defer compressors.Put(w)
	w.Reset(&body)
	_, _ = w.Write(text) // a buffer takes every write
	err = w.Close()
	d.body = body.Bytes()
	return err
}

// Body decodes its contents.
func (d *Document) Body(into any) error {
	if err := json.NewDecoder(flate.NewReader(bytes.NewReader(d.body))).Decode(into); err != nil {
		return sqlerr.New(sqlerr.DataCorrupted, `cannot read %s "%s": %w`, d.Kind, d.Name, err)
	}
	return nil
}

// encode gives a line of JSON, and then the body.
func (d *Document) encode() ([]byte, error) {
	head, err := json.Marshal(d)
	return slices.Concat(head, []byte{'\n'}, d.body), err
}

func decode(stored []byte) (*Document, error) {
	head, body, _ := bytes.Cut(stored, []byte{'\n'})
	d := &Document{body: body, size: len(stored)}
	return d, json.Unmarshal(head, d)
}
