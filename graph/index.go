package graph

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/codec"
)

// Index is an index of a table or a materialized view, translated. Its expressions read the relation's stored columns.
// It is never changed once built.
type Index struct {
	ID   uint64 // in the catalog, or 0 for the key of a materialized view
	Name string
	Keys []IndexKey
	// Where says which rows a partial index has. It is nil for any other.
	Where *expr.Expr
	// Clustered marks the key by which the relation's own rows are ordered, and which so needs no tree.
	Clustered bool
	// Signature is the same for two indexes if they have the same entries. The tree of an index is found by it.
	Signature string

	Uniqueness       Uniqueness
	NullsNotDistinct bool

	// TimeZone and Style are what the expressions run with.
	TimeZone string
	Style    codec.Style
}

// IndexKey is one of the values by which an index orders its rows.
type IndexKey struct {
	Value                  *expr.Expr
	Descending, NullsFirst bool
	Label                  string // names it in errors
}

// Uniqueness says whether the keys of an index may repeat, and who finds out if they do.
type Uniqueness uint8

// The kinds of uniqueness.
const (
	NotUnique Uniqueness = iota
	// UniqueAtOnce fails the write of a second row with a key.
	UniqueAtOnce
	// UniqueLater fails its transaction, unless one of the rows is gone by the time of the check.
	UniqueLater
	// UniqueWhenRead is for a materialized view or a mirror, whose changes cannot be refused. It fails the queries that read it.
	UniqueWhenRead
)

// Expressions lists the keys, and then the predicate if there is one.
func (x *Index) Expressions() (list []*expr.Expr) {
	for _, key := range x.Keys {
		list = append(list, key.Value)
	}
	if x.Where != nil {
		list = append(list, x.Where)
	}
	return list
}

// KeyIndex describes the key by which a relation's own rows are ordered.
func KeyIndex(columns []*expr.Expr) *Index {
	x := &Index{Clustered: true, Keys: make([]IndexKey, len(columns))}
	for i, column := range columns {
		x.Keys[i].Value = column
	}
	return x
}
