package graph

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"aurora-sql/internal/base/lists"
)

// A checkpoint stores its query's graph, so that the state still fits when a later release would plan the
// query otherwise. The names below, those in the specs' json tags and the numbers of the specs' constants
// are therefore a stored format, and never change. Go's own names for them may.

// storedKinds has the stored name of every kind of box that can run.
var storedKinds = map[string]Spec{
	"Aggregate":    &Aggregate{},
	"AsOfJoin":     &AsOfJoin{},
	"Clock":        &Clock{},
	"Expire":       &Expire{},
	"Feed":         &LoopInput{},
	"Filter":       &Filter{},
	"Grid":         &Grid{},
	"Join":         &Join{},
	"Label":        &Label{},
	"Limit":        &Limit{},
	"Lock":         &Lock{},
	"Loop":         &Loop{},
	"Map":          &Map{},
	"Net":          &Net{},
	"Output":       &Output{},
	"Over":         &Over{},
	"ResampleJoin": &ResampleJoin{},
	"Restream":     &Restream{},
	"RowWindow":    &RowWindow{},
	"Sample":       &Sample{},
	"Scan":         &Scan{},
	"Series":       &Series{},
	"Session":      &Session{},
	"Sort":         &Sort{},
	"System":       &System{},
	"TimeWindow":   &TimeWindow{},
	"TopN":         &TopN{},
	"Transient":    &Transient{},
	"Union":        &Union{},
	"Values":       &Values{},
	"XSection":     &XSection{},
}

// storedNames is the inverse of storedKinds.
var storedNames = func() map[reflect.Type]string {
	names := map[reflect.Type]string{}
	for name, spec := range storedKinds {
		names[reflect.TypeOf(spec)] = name
	}
	return names
}()

// Specs gives an empty spec of every kind of box that can run.
func Specs() []Spec { return lists.Map(slices.Sorted(maps.Keys(storedKinds)), newSpec) }

func newSpec(storedName string) Spec {
	return reflect.New(reflect.TypeOf(storedKinds[storedName]).Elem()).Interface().(Spec)
}

type storedBox struct {
	Kind      string          `json:"Type"`
	Spec      json.RawMessage `json:"Spec"`
	Inputs    [][2]int        `json:"Inputs"` // the box, and its port
	Schema    Schema          `json:"Schema"`
	Shardable bool            `json:"Divisible,omitzero"`
	Barrier   uint64          `json:"Barrier,omitzero"`
}

// MarshalJSON gives the form in which a graph is stored.
func (g *Graph) MarshalJSON() (_ []byte, err error) {
	stored := make([]storedBox, len(g.Boxes))
	for i, box := range g.Boxes {
		stored[i] = storedBox{Kind: storedNames[reflect.TypeOf(box.Spec)], Schema: box.Schema, Shardable: box.Shardable, Barrier: box.Barrier}
		if stored[i].Kind == "" {
			return nil, fmt.Errorf("a box of type %T cannot be stored", box.Spec)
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
		if storedKinds[s.Kind] == nil {
			return fmt.Errorf("box %d has the unknown type %q", id, s.Kind)
		}
		box := &Box{ID: id, Spec: newSpec(s.Kind), Schema: s.Schema, Shardable: s.Shardable, Barrier: s.Barrier}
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
