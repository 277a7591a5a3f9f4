// Package lock makes transactions wait for one another.
package lock

// Mode is one of PostgreSQL's modes of a lock on a relation, under its number for it.
type Mode uint8

// The modes, from the weakest.
const (
	AccessShare Mode = iota + 1
	RowShare
	RowExclusive
	ShareUpdateExclusive
	Share
	ShareRowExclusive
	Exclusive
	AccessExclusive
)
