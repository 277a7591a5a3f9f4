package jsonb

import (
	"bytes"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/jsontext"
)

// The methods here append a changed copy of a value to dst.

func invalid(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
}

// addItems copies the items from start up to end, which count the keys of an object too.
func (b *Builder) addItems(v Value, start, end int) {
	it := v.items()
	for i := start; i < min(end, it.count); i++ {
		b.add(it.at(i))
	}
}

// Concat merges two objects. It joins any other two values as arrays.
func (b *Builder) Concat(dst []byte, left, right Value) ([]byte, error) {
	result := jsontext.Array
	if left.Type() == jsontext.Object && right.Type() == jsontext.Object {
		result = jsontext.Object
	}
	b.start(dst)
	b.Open()
	for _, v := range [...]Value{left, right} {
		switch {
		case v.Type() == result:
			b.addItems(v, 0, v.items().count)
		case v.depth() == jsontext.MaxDepth:
			return nil, jsontext.ErrTooDeep
		default:
			b.add(v)
		}
	}
	b.close(result)
	return b.out, nil
}

// Array appends an array of the given elements.
func (b *Builder) Array(dst []byte, elements []Value) ([]byte, error) {
	b.start(dst)
	b.Open()
	for _, v := range elements {
		if v.depth() == jsontext.MaxDepth {
			return nil, jsontext.ErrTooDeep
		}
		if b.add(v); len(b.out) > maxBytes {
			return nil, errTooLarge
		}
	}
	b.CloseArray()
	return b.out, nil
}

// Without drops the fields of an object, or the strings of an array, that are among some names.
func (b *Builder) Without(dst []byte, v Value, names [][]byte) ([]byte, error) {
	if v.Type().IsScalar() {
		return nil, invalid("cannot delete from scalar")
	}
	b.start(dst)
	b.Open()
	for i := range v.Len() {
		key, value := v.Member(i)
		if v.Type() == jsontext.Array {
			if !slices.ContainsFunc(names, func(name []byte) bool { return name != nil && value.isString(name) }) {
				b.add(value)
			}
		} else if !slices.ContainsFunc(names, func(name []byte) bool { return name != nil && bytes.Equal(name, key) }) {
			b.Key(key)
			b.add(value)
		}
	}
	b.close(v.Type())
	return b.out, nil
}

// WithoutElement drops an element of an array, counted as by Element.
func (b *Builder) WithoutElement(dst []byte, v Value, index int) ([]byte, error) {
	switch {
	case v.Type().IsScalar():
		return nil, invalid("cannot delete from scalar")
	case v.Type() == jsontext.Object:
		return nil, invalid("cannot delete from object using integer index")
	case v.Element(index) == nil:
		return append(dst, v...), nil
	case index < 0:
		index += v.Len()
	}
	b.start(dst)
	b.Open()
	b.addItems(v, 0, index)
	b.addItems(v, index+1, v.Len())
	b.CloseArray()
	return b.out, nil
}

// WithoutNulls drops the fields that are null, at any depth.
func (b *Builder) WithoutNulls(dst []byte, v Value) []byte {
	b.start(dst)
	b.addWithoutNulls(v)
	return b.out
}

func (b *Builder) addWithoutNulls(v Value) {
	if v.Type().IsScalar() {
		b.add(v)
		return
	}
	b.Open()
	for i := range v.Len() {
		key, value := v.Member(i)
		if v.Type() == jsontext.Object {
			if value.Type() == jsontext.Null {
				continue
			}
			b.Key(key)
		}
		b.addWithoutNulls(value)
	}
	b.close(v.Type())
}
