package expr

import "strings"

// Collation is the collation of a string, and how the string came by it. All collations sort by code point. They differ in
// which characters are letters, so the translator consults them only to choose a function: see ASCIIOnly.
type Collation struct {
	Name     string // empty if two implicit collations have met, and so neither applies
	Explicit bool   // it comes from a COLLATE in the same expression
}

const asciiPrefix = "ASCII:"

// ASCIIOnly names the twin of a function or an operator that knows no letters but those of ASCII, as under COLLATE "C".
func ASCIIOnly(name string) string { return asciiPrefix + name }

// PlainName undoes ASCIIOnly, and leaves any other name as it is.
func PlainName(name string) string { return strings.TrimPrefix(name, asciiPrefix) }

// Collated returns a copy of a node that has a collation.
func (e *Expr) Collated(collation *Collation) *Expr {
	c := *e
	c.Collation = collation
	return &c
}
