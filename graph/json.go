package graph

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
)

// A checkpoint stores its query's graph, so that the state still fits when a later release would plan the
// query otherwise. The names of the specs and of their fields, and the numbers of their constants,
// are therefore a stored format.

// specTypes finds a spec by its stored name.
var specTypes = typesByName(
	&Aggregate{}, &AsOfJoin{}, &Clock{}, &Expire{}, &Feed{}, &Filter{}, &Grid{}, &Join{}, &Label{}, &Limit{}, &Loop{}, &Map{}, &Net{},
	&Output{}, &Over{}, &ResampleJoin{}, &Restream{}, &RowWindow{}, &Scan{}, &Series{}, &Session{}, &Sort{},
	&System{}, &TimeWindow{}, &TopN{}, &Transient{}, &Union{}, &Values{}, &XSection{}, &Sample{},
)

func typesByName(specs ...Spec) map[string]reflect.Type {
	byName := map[string]reflect.Type{}
	for _, spec := range specs {
		t := reflect.TypeOf(spec).Elem()
		byName[t.Name()] = t
	}
	return byName
}

type storedBox struct {
	Type      string
	Spec      json.RawMessage
	Inputs    [][2]int // the box, and its port
	Schema    Schema
	Divisible bool   `json:",omitzero"`
	Barrier   uint64 `json:",omitzero"`
}

// MarshalJSON gives the form in which a graph is stored.
func (g *Graph) MarshalJSON() (_ []byte, err error) {
	stored := make([]storedBox, len(g.Boxes))
	for i, box := range g.Boxes {
		stored[i] = storedBox{Type: reflect.TypeOf(box.Spec).Elem().Name(), Schema: box.Schema, Divisible: box.Divisible, Barrier: box.Barrier}
		if specTypes[stored[i].Type] == nil {
			return nil, fmt.Errorf("a box of type %s cannot be stored", stored[i].Type)
		}
		if stored[i].Spec, err = json.Marshal(box.Spec); err != nil {
			return nil, err
		}
		for _, input := range box.Inputs {
			stored[i].Inputs = append(stored[i].Inputs, [2]int{input.Box.ID, input.Index})
		}
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (g *Graph) UnmarshalJSON(data []byte) error {
	var stored []storedBox
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	g.Boxes = nil
	for id, s := range stored {
		if specTypes[s.Type] == nil {
			return fmt.Errorf("box %d has the unknown type %q", id, s.Type)
		}
		box := &Box{ID: id, Spec: reflect.New(specTypes[s.Type]).Interface().(Spec), Schema: s.Schema, Divisible: s.Divisible, Barrier: s.Barrier}
		decoder := json.NewDecoder(bytes.NewReader(s.Spec))
		decoder.DisallowUnknownFields() // a field that has been renamed must not pass for one that is zero
		if err := decoder.Decode(box.Spec); err != nil {
			return fmt.Errorf("box %d: %w", id, err)
		}
		for _, input := range s.Inputs {
			if input[0] < 0 || input[0] >= id {
				return fmt.Errorf("box %d has an input that does not come before it", id)
			}
			box.Inputs = append(box.Inputs, Port{Box: g.Boxes[input[0]], Index: input[1]})
		}
		g.Boxes = append(g.Boxes, box)
	}
	return nil
}
