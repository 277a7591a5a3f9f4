package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	meta "github.com/parquet-go/parquet-go/format"

	"aurora-sql/internal/value/types"
)

type shape uint8

const (
	scalar     shape = iota
	structure        // its children are its fields
	list             // its child is its element
	dictionary       // a map, whose child is a structure of a key and a value
)

// node is a part of a schema, without the wrappers in which Parquet puts lists and maps.
//
// Each value of a leaf column has two levels. Its definition level says how much of the path to it is present, and its
// repetition level says which of the lists on that path it continues, or with 0 that it begins a row.
type node struct {
	name     string
	shape    shape
	children []*node
	element  *meta.SchemaElement
	// present is the least definition level at which the node is not NULL. A list or a map has items at the next.
	present uint8
	// repeats is the repetition level of a list's later items. For any other node it is that of the nearest list above it.
	repeats uint8
	// The leaf columns beneath the node are those from first up to end.
	first, end int
}

// schemaParser reads a schema's elements, which are listed depth first.
type schemaParser struct {
	rest   []meta.SchemaElement
	leaves int
}

func parseSchema(elements []meta.SchemaElement) (*node, error) {
	if len(elements) == 0 || elements[0].NumChildren.V <= 0 {
		return nil, damaged("it has no columns")
	}
	p := schemaParser{rest: elements[1:]}
	root := &node{element: &elements[0]}
	return root, p.parseFields(root, 0)
}

func (p *schemaParser) parseFields(n *node, depth int) error {
	n.shape = structure
	for range n.element.NumChildren.V {
		field, err := p.parseField(n, depth+1)
		if err != nil {
			return err
		}
		n.children = append(n.children, field)
	}
	n.end = p.leaves
	return nil
}

func (p *schemaParser) parseField(parent *node, depth int) (*node, error) {
	switch {
	case len(p.rest) == 0:
		return nil, damaged("its schema is incomplete")
	case depth > maxDepth:
		return nil, tooLarge("fields that are nested too deeply")
	}
	element := &p.rest[0]
	p.rest = p.rest[1:]
	n := &node{name: element.Name, element: element, present: parent.present, repeats: parent.repeats, first: p.leaves}
	if element.RepetitionType.V != meta.Required {
		n.present++
	}
	if element.RepetitionType.V == meta.Repeated {
		n.repeats++
	}
	repeats := n.repeats // which unwrap may raise
	switch {
	case element.NumChildren.V > 0:
		if err := p.parseFields(n, depth); err != nil {
			return nil, err
		}
		n.unwrap()
	case element.Type.Valid:
		p.leaves++
		n.end = p.leaves
	default:
		return nil, damaged("field %q has no type", n.name)
	}
	if element.RepetitionType.V == meta.Repeated {
		return &node{name: n.name, shape: list, children: []*node{n}, present: parent.present, repeats: repeats, first: n.first, end: n.end}, nil
	}
	return n, nil
}

// unwrap turns a structure that is marked as a list or a map into one, by the specification's rules for older layouts.
func (n *node) unwrap() {
	repeated := n.children[0]
	if len(n.children) != 1 || repeated.element != nil {
		return
	}
	item := repeated.children[0]
	_, isList := n.element.LogicalType.Value.(*meta.ListType)
	_, isMap := n.element.LogicalType.Value.(*meta.MapType)
	if old := n.element.ConvertedType; old.Valid {
		isList, isMap = old.V == deprecated.List, old.V == deprecated.Map || old.V == deprecated.MapKeyValue
	}
	if !isList && !isMap {
		return
	}
	n.shape, n.repeats, n.children = list, repeated.repeats, repeated.children
	switch {
	case item.shape != structure:
	case isMap && len(item.children) == 2 && item.children[0].shape == scalar:
		n.shape = dictionary
	case len(item.children) == 1 && item.children[0].element != nil && !slices.Contains([]string{"array", n.name + "_tuple"}, item.name):
		n.children = item.children
	}
}

// sqlType is the type that holds the node's values best.
func (n *node) sqlType() types.Type {
	switch {
	case n.shape == scalar:
		if t, _ := scalarOf(n.element); t.Kind != types.JSON {
			return t
		}
	case n.shape == list && n.children[0].shape == scalar:
		return n.children[0].sqlType().Array()
	}
	return types.JSONB.Type()
}
