package expr

import (
	"encoding/json"
	"errors"

	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// storedNode refers to its arguments by their places in a flat list, so that neither depth nor
// sharing can blow it up. The numbers of the operations are stored.
type storedNode struct {
	Op    Op          `json:"Op"`
	Type  types.Type  `json:"Type"`
	Args  []int       `json:"Args,omitzero"`
	Index int         `json:"Index,omitzero"`
	Name  string      `json:"Name,omitzero"`
	Value train.Value `json:"Value,omitzero"`
}

// MarshalJSON gives the form in which an expression is stored.
func (e *Expr) MarshalJSON() ([]byte, error) {
	var nodes []storedNode
	places := map[*Expr]int{}
	var add func(*Expr) int
	add = func(e *Expr) int {
		if _, added := places[e]; !added {
			node := storedNode{Op: e.Op, Type: e.Type, Index: e.Index, Name: e.Name, Value: e.Value}
			for _, arg := range e.Args {
				node.Args = append(node.Args, add(arg))
			}
			places[e], nodes = len(nodes), append(nodes, node)
		}
		return places[e]
	}
	add(e)
	return json.Marshal(nodes)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (e *Expr) UnmarshalJSON(data []byte) error {
	var nodes []storedNode
	if err := json.Unmarshal(data, &nodes); err != nil {
		return err
	}
	exprs := make([]Expr, len(nodes))
	for i, node := range nodes {
		exprs[i] = Expr{Op: node.Op, Type: node.Type, Index: node.Index, Name: node.Name, Value: node.Value}
		for _, arg := range node.Args {
			if arg < 0 || arg >= i {
				return errors.New("an argument does not come before its use")
			}
			exprs[i].Args = append(exprs[i].Args, &exprs[arg])
		}
		*e = exprs[i]
	}
	return nil
}
