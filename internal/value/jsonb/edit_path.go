package jsonb

import (
	"bytes"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/jsontext"
)

// Action is what an Edit does at the end of its path.
type Action uint8

// The actions. Those from Set on add the value where the last step finds nothing.
const (
	Delete Action = iota
	Replace
	Set
	InsertBefore
	InsertAfter
	Assign // Set, which also makes whatever the path lacks, and fills arrays with nulls
)

// maxGap is how many nulls Assign adds to reach an index.
const maxGap = 1 << 20

// Edit is a change at the end of a path.
type Edit struct {
	Action Action
	Path   [][]byte // a step that is nil is NULL
	Value  Value
}

// Apply appends a value with an edit made.
func (b *Builder) Apply(dst []byte, v Value, e Edit) ([]byte, error) {
	switch {
	case v.Type().IsScalar() && e.Action == Delete:
		return nil, invalid("cannot delete path in scalar")
	case v.Type().IsScalar() && e.Action != Assign:
		return nil, invalid("cannot set path in scalar")
	case len(e.Path) == 0 || v.Len() == 0 && e.Action < Set:
		return append(dst, v...), nil
	case e.Action != Delete && len(e.Path)+e.Value.depth() > jsontext.MaxDepth:
		return nil, jsontext.ErrTooDeep
	}
	b.start(dst)
	err := b.edit(v, &e, 0)
	return b.out, err
}

// edit adds the edited form of v, the value reached after level steps of the path. v is nil if Assign has to create it.
func (b *Builder) edit(v Value, e *Edit, level int) error {
	if level == len(e.Path) {
		b.add(e.Value)
		return nil
	}
	index, isIndex := jsontext.ParseIndex(e.Path[level])
	switch {
	case e.Path[level] == nil:
		return sqlerr.New(sqlerr.NullValueNotAllowed, "path element at position %d is null", level+1)
	case v == nil && isIndex:
		return b.editArray(EmptyArray, e, level, max(index, 0))
	case v == nil:
		return b.editObject(EmptyObject, e, level)
	case v.Type() == jsontext.Object:
		return b.editObject(v, e, level)
	case v.Type() == jsontext.Array && isIndex:
		return b.editArray(v, e, level, index)
	case v.Type() == jsontext.Array:
		return sqlerr.New(sqlerr.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, level+1, e.Path[level])
	case e.Action == Assign:
		return invalid("cannot replace existing key").WithDetail("The path assumes key is a composite object, but it is a scalar value.")
	}
	b.add(v)
	return nil
}

// adds reports whether something is added where a step finds nothing.
func (e *Edit) adds(level int) bool {
	return e.Action == Assign || e.Action >= Set && level == len(e.Path)-1
}

func (e *Edit) inserts() bool { return e.Action == InsertBefore || e.Action == InsertAfter }

func (b *Builder) editObject(v Value, e *Edit, level int) error {
	name, isLast := e.Path[level], level == len(e.Path)-1
	old := v.Field(name)
	if old != nil && isLast && e.inserts() {
		return invalid("cannot replace existing key").WithHint("Try using the function jsonb_set to replace key value.")
	}
	b.Open()
	for i := range v.Len() {
		if key, value := v.Member(i); !bytes.Equal(key, name) {
			b.Key(key)
			b.add(value)
		}
	}
	if old == nil && e.adds(level) || old != nil && (!isLast || e.Action != Delete) {
		b.Key(name)
		if err := b.edit(old, e, level+1); err != nil {
			return err
		}
	}
	b.CloseObject()
	return nil
}

func (b *Builder) editArray(v Value, e *Edit, level, index int) error {
	old, length, isLast := v.Element(index), v.Len(), level == len(e.Path)-1
	switch {
	case e.Action == Assign && index < -length:
		return invalid("path element at position %d is out of range: %d", level+1, index)
	case e.Action == Assign && (index > length+maxGap || len(b.out) > maxBytes):
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "jsonb subscript is too far past the end of the array").
			WithDetail("An assignment may add %d nulls.", maxGap)
	case index < 0:
		index = max(index+length, 0)
	}
	before, after := index, index // the elements that are kept around the change
	switch {
	case old == nil || isLast && e.Action == InsertBefore:
	case isLast && e.Action == InsertAfter:
		before, after = index+1, index+1
	default:
		after++
	}
	b.Open()
	b.addItems(v, 0, before)
	for i := length; i < index && e.Action == Assign; i++ {
		b.Null()
	}
	if old == nil && e.adds(level) || old != nil && (!isLast || e.Action != Delete) {
		if err := b.edit(old, e, level+1); err != nil {
			return err
		}
	}
	b.addItems(v, after, length)
	b.CloseArray()
	return nil
}
