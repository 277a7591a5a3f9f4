package graph

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// Spec says what a box does. Aurora calls it the box's modifier.
//
// Each kind of box is a type in a file spec_*.go of this package. The methods below are what the optimizer,
// the engine and EXPLAIN have to know of every kind. Code elsewhere may single
// out the kinds for which it has a shortcut, but has to be right for any other.
//
// A spec is stored with each checkpoint, so its fields have declared names and its kind a line in stored.go.
type Spec interface {
	// Kind is the box's name for users. Several specs may share one.
	Kind() string
	// Describe says in one line of near-SQL what the box does, for EXPLAIN.
	Describe(d *Describer) string

	// Origins lists the input columns from which an output column comes. There are none if the box computes
	// the column or reads it from storage, and only a Scan's column can then be a time column.
	Origins(box *Box, column int) []Origin
	// Expressions lists those that the box evaluates for its rows, other than the bodies of users' aggregates.
	Expressions() []*expr.Expr

	// PassesOn reports whether the box's output begins with all the columns of an input.
	PassesOn(port int) bool
	// Narrow gives a spec that leaves out as many of the unwanted outputs as it can, and lists the outputs that
	// remain. Both lists are sorted. The result does not list the columns that the box passes on.
	Narrow(box *Box, wanted []int) (narrowed Spec, outputs []int)
	// Renumber gives a copy in which every reference to an input column has gone through a numbering.
	// The optimizer also learns from it which columns the box reads.
	Renumber(n Renumbering) Spec

	// WaitsOn gives, for each input, the time column whose watermark makes the box release rows, or None.
	// It is nil for a kind of box that never waits for a watermark.
	WaitsOn() []int
	// Horizon says how far back in time the box's state goes, when its input is a live stream.
	Horizon(box *Box) Horizon
}

// Partitioned is a kind of box that keeps a result for each key, and can therefore run as several
// shards that share out the keys. Any other kind runs whole.
type Partitioned interface {
	Spec
	// PartitionKeys lists the input columns of the key. With none, the box cannot be partitioned.
	PartitionKeys() []int
}

// A spec embeds the types below to declare a common property, and gets the methods that follow from it.

// source is a box with no inputs.
type source struct{ stateless }

func (source) Origins(*Box, int) []Origin { return nil }
func (source) PassesOn(int) bool          { return false }

// stateless is a box that keeps no rows from one commit to the next.
type stateless struct{ untimed }

func (stateless) Horizon(*Box) Horizon { return Horizon{Bounded: true} }

// unbounded is a box whose state may depend on rows of any age, and that waits for no watermark.
type unbounded struct{ untimed }

func (unbounded) Horizon(*Box) Horizon { return forever }

// untimed is a box that never waits for a watermark.
type untimed struct{}

func (untimed) WaitsOn() []int { return nil }

// noExpressions is a box that refers to its input only by the numbers of columns.
type noExpressions struct{}

func (noExpressions) Expressions() []*expr.Expr { return nil }

// passesInput is a box that sends all the columns of its input, and then any that it adds.
type passesInput struct{}

func (passesInput) PassesOn(int) bool { return true }

func (passesInput) Origins(box *Box, column int) []Origin {
	if column >= len(box.Input(0).Columns) {
		return nil
	}
	return copied(column)
}

func (passesInput) Narrow(box *Box, _ []int) (Spec, []int) { return box.Spec, box.addedColumns() }

// listsOutputs is a box whose spec names each column that it sends.
type listsOutputs struct{}

func (listsOutputs) PassesOn(int) bool { return false }

// addedColumns lists the outputs of a box that come after the columns of its first input.
func (b *Box) addedColumns() []int {
	return lists.Range(len(b.Input(0).Columns), len(b.Schema.Columns))
}

// TimeColumn is the column of an input whose watermark makes the box release rows, or None.
func (b *Box) TimeColumn(port int) int {
	if columns := b.Spec.WaitsOn(); columns != nil {
		return columns[port]
	}
	return None
}

// Edit gives a changed copy of a spec, or of a part of one. The original may belong to a running query.
func Edit[T any](original *T, change func(*T)) *T {
	c := *original
	change(&c)
	return &c
}

// below gives the numbers of a sorted list that are less than a limit, and then the rest.
func below(sorted []int, limit int) (less, rest []int) {
	i, _ := slices.BinarySearch(sorted, limit)
	return sorted[:i], sorted[i:]
}
