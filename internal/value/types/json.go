package types

import (
	"encoding/json"
	"fmt"
)

// storedType uses PostgreSQL's numbers, which, unlike a Kind, never change. For a type that has a definition, OID is that
// of anyenum or record, even in an array.
type storedType struct {
	OID        uint32      `json:"oid"`
	Mod        int32       `json:"mod"`
	Definition *Definition `json:"definition,omitempty"`
	IsArray    bool        `json:"is_array,omitempty"` // of the type that is defined
}

// MarshalJSON gives the form in which a type is stored.
func (t Type) MarshalJSON() ([]byte, error) {
	if t.def == nil {
		return json.Marshal(storedType{OID: t.OID(), Mod: t.Mod()})
	}
	return json.Marshal(storedType{t.Kind.Element().OID(), t.Mod(), t.def, t.IsArray()})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (t *Type) UnmarshalJSON(data []byte) error {
	var stored storedType
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	kind, ok := ByOID(stored.OID)
	if !ok {
		return fmt.Errorf("unknown type OID %d", stored.OID)
	}
	if *t = kind.WithMod(stored.Mod); stored.Definition != nil {
		*t = kind.Define(*stored.Definition)
	}
	if stored.IsArray {
		*t = t.Array()
	}
	return nil
}
