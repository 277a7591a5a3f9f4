// Package datum holds a message whose format has a schema as a tree of typed values.
//
// Avro, Protobuf and Debezium's JSON are read into a Tree, and written from one. The rules by which values go to columns,
// and columns to fields, are therefore here, once. A tree keeps its memory, so a row costs no allocation.
package datum

import (
	"iter"

	"aurora-sql/internal/base/sqlerr"
)

// Reader reads the messages of one schema. It belongs to one goroutine.
type Reader interface {
	// Read adds a message to a tree, which then refers to the message's memory.
	Read(message []byte, into *Tree) error
}

// Codec also writes them.
type Codec interface {
	Reader
	// Append appends the message for a value.
	Append(dst []byte, v Value) ([]byte, error)
	// IsScalar reports whether a message is something other than a record.
	IsScalar() bool
}

// Kind is the type of a value.
type Kind uint8

// The kinds.
const (
	Null    Kind = iota
	Bool         // Int is 0 or 1
	Int          // in Int
	Float32      // Int has the bits of a float64
	Float64      // likewise
	Number       // Bytes has the text of a numeric
	String       // in Bytes
	JSON         // Bytes has JSON text
	Bytes        // in Bytes
	Enum         // Bytes has the name, and Int the number
	Date         // Int counts days from 1970

	// These count units of 10^-Scale seconds in Int, and add Nanos.
	Time        // from midnight
	Timestamp   // from 1970, in no zone
	Timestamptz // from 1970 in UTC
	Duration

	Array
	Record // a map too
)

var kindNames = [...]string{"null", "a boolean", "an integer", "a float", "a double", "a number", "a string", "JSON", "a string of bytes",
	"an enum", "a date", "a time", "a local timestamp", "a timestamp", "a duration", "an array", "a record"}

func (k Kind) String() string { return kindNames[k] }

// IsNumeric is true of the kinds of plain numbers.
func (k Kind) IsNumeric() bool { return Int <= k && k <= Number }

// IsTemporal is true of the kinds that count time.
func (k Kind) IsTemporal() bool { return Date <= k && k <= Duration }

// Node is one value, without its members.
type Node struct {
	Name  []byte // within a record
	Bytes []byte
	Int   int64
	Nanos int32
	size  int32 // of the Value that begins here
	Kind  Kind
	Scale uint8
}

// Value is a node followed by those of its members, depth first. Nil stands for none.
type Value []Node

// Kind is Null for no value too.
func (v Value) Kind() Kind {
	if v == nil {
		return Null
	}
	return v[0].Kind
}

// Members visits the fields of a record, or the elements of an array.
func (v Value) Members() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for at := int32(1); int(at) < len(v) && v[0].Kind >= Array; at += v[at].size {
			if !yield(v[at : at+v[at].size]) {
				return
			}
		}
	}
}

// Len counts the members.
func (v Value) Len() (n int) {
	for range v.Members() {
		n++
	}
	return n
}

// Field gives a record's field, or nil.
func (v Value) Field(name string) Value {
	for member := range v.Members() {
		if string(member[0].Name) == name {
			return member
		}
	}
	return nil
}

// Mismatch is the error for a value whose kind can never be what is wanted.
func Mismatch(kind Kind, wanted any) *sqlerr.Error {
	return sqlerr.New(sqlerr.DatatypeMismatch, "%s cannot be converted to %s", kind, wanted)
}

// Unfit is the error for a value that its field cannot hold.
func Unfit(problem string, args ...any) error {
	return sqlerr.New(sqlerr.DataException, problem, args...)
}
