package pgcatalog

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// trainRows is the length of the trains that a relation is read in.
const trainRows = 1024

// source makes the rows of a relation.
type source interface {
	read(c *Catalog, r *class, columns []int) []*train.Train
	columnNames() []string
}

// fields says, by name, what columns hold for a thing of type T. One that is left out is NULL or, if it
// is NOT NULL, the zero of its type.
//
// A field gives nil for NULL, a Go value that suits the column's layout, or a slice of those for an array.
type fields[T any] map[string]func(*Catalog, T) any

// always is a field that is the same in every row.
func always[T any](value any) func(*Catalog, T) any { return func(*Catalog, T) any { return value } }

// with returns the fields, and those of constants too.
func (f fields[T]) with(constants constants) fields[T] {
	all := maps.Clone(f)
	for name, value := range constants {
		all[name] = always[T](value)
	}
	return all
}

// plus returns the fields of both.
func (f fields[T]) plus(more fields[T]) fields[T] {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// constants are the values of columns, by name.
type constants map[string]any

// listing is a source with a row for each of some things. It computes only the columns that are read.
type listing[T any] struct {
	things func(*Catalog) []T
	fields fields[T]
}

func list[T any](things func(*Catalog) []T, f fields[T]) source { return listing[T]{things, f} }

func (l listing[T]) columnNames() []string { return slices.Collect(maps.Keys(l.fields)) }

func (l listing[T]) read(c *Catalog, r *class, columns []int) (trains []*train.Train) {
	for things := range slices.Chunk(l.things(c), trainRows) {
		t := &train.Train{Len: len(things)}
		for _, column := range columns {
			typ, field := l.field(r, column)
			v := train.NewVector(typ)
			for _, thing := range things {
				appendValue(v, field(c, thing))
			}
			t.Columns = append(t.Columns, v)
		}
		trains = append(trains, t)
	}
	return trains
}

func (l listing[T]) field(r *class, index int) (types.Type, func(*Catalog, T) any) {
	if index == len(r.columns) {
		return types.OID.Type(), always[T](r.oid)
	}
	switch column := r.columns[index]; {
	case l.fields[column.Name] != nil:
		return column.Type, l.fields[column.Name]
	case !column.NotNull:
		return column.Type, always[T](nil)
	case column.Type.IsReference():
		return column.Type, always[T](noReference)
	default:
		return column.Type, always[T](train.Value{})
	}
}

// fixedRows is a source whose rows are the same on every server.
func fixedRows(rows ...constants) source {
	f := fields[constants]{}
	for name := range rows[0] {
		f[name] = func(_ *Catalog, row constants) any { return row[name] }
	}
	return list(func(*Catalog) []constants { return rows }, f)
}

func appendValue(v *train.Vector, value any) {
	switch value := value.(type) {
	case nil:
		v.AppendNull()
	case train.Value:
		v.AppendValue(value)
	case bool:
		v.AppendValue(train.Bool(value))
	case string:
		v.Bytes = append(v.Bytes, value...)
		v.EndText()
	case float64:
		v.Floats = append(v.Floats, value)
	default:
		appendReflected(v, reflect.ValueOf(value))
	}
}

// appendReflected appends a value of any integer type, or a slice, by reflection.
func appendReflected(v *train.Vector, value reflect.Value) {
	switch {
	case value.CanInt():
		v.Ints = append(v.Ints, value.Int())
	case value.CanUint():
		v.Ints = append(v.Ints, int64(value.Uint()))
	case value.Kind() == reflect.Slice:
		elements := train.NewVector(v.Type.AsArray().Element().Type())
		for i := range value.Len() {
			appendValue(elements, value.Index(i).Interface())
		}
		v.Bytes = array.Pack(v.Bytes, elements)
		v.EndText()
	default:
		panic(fmt.Sprintf("pgcatalog: a %s in a column of type %s", value.Type(), v.Type))
	}
}

// when gives a value, or NULL.
func when[T any](value T, ok bool) any {
	if !ok {
		return nil
	}
	return value
}

// orNull gives NULL for a zero.
func orNull[T comparable](value T) any {
	var zero T
	return when(value, value != zero)
}

func nonEmpty[T any](list []T) any { return when(list, len(list) > 0) }

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// where narrows a list of things.
func where[T any](things func(*Catalog) []T, test func(*Catalog, T) bool) func(*Catalog) []T {
	return func(c *Catalog) (kept []T) {
		for _, thing := range things(c) {
			if test(c, thing) {
				kept = append(kept, thing)
			}
		}
		return kept
	}
}

// within lists the parts of each of some things.
func within[T, Part any](things func(*Catalog) []T, parts func(*Catalog, T) []Part) func(*Catalog) []Part {
	return func(c *Catalog) []Part {
		return slices.Concat(lists.Map(things(c), func(thing T) []Part { return parts(c, thing) })...)
	}
}
