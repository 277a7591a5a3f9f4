package types

import (
	"encoding/json"
	"fmt"
)

// storedType uses PostgreSQL's numbers, which, unlike a Kind, never change.
type storedType struct {
	OID uint32 `json:"oid"`
	Mod int32  `json:"mod"`
}

// MarshalJSON gives the form in which a type is stored.
func (t Type) MarshalJSON() ([]byte, error) { return json.Marshal(storedType{t.OID(), t.Mod()}) }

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
	*t = kind.WithMod(stored.Mod)
	return nil
}
