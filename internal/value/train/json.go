package train

import (
	"encoding/json"
	"math"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/types"
)

// storedValue keeps what JSON's own numbers and strings would lose, such as NaN or a packed array.
type storedValue struct {
	Type     types.Type        `json:"Type"`
	Null     bool              `json:"Null,omitzero"`
	Int      int64             `json:"Int,omitzero"`
	Float    uint64            `json:"Float,omitzero"`
	Decimal  []byte            `json:"Decimal,omitempty"`
	Interval datetime.Interval `json:"Interval,omitzero"`
	Text     []byte            `json:"Text,omitempty"`
}

// MarshalJSON gives the form in which a value is stored.
func (v Value) MarshalJSON() ([]byte, error) {
	stored := storedValue{Type: v.Type, Null: v.Null, Int: v.Int, Float: math.Float64bits(v.Float), Interval: v.Interval, Text: []byte(v.Text)}
	if v.Type.Layout() == types.Decimals {
		stored.Decimal = v.Decimal.AppendBinary(nil)
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	var s storedValue
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	*v = Value{Type: s.Type, Null: s.Null, Int: s.Int, Float: math.Float64frombits(s.Float), Interval: s.Interval, Text: string(s.Text)}
	if s.Decimal != nil {
		v.Decimal, _, err = decimal.Decode(s.Decimal)
	}
	return err
}
