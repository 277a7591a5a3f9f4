package catalog

import (
	"slices"
	"strings"

	"aurora-sql/internal/value/types"
)

// The kinds of building block. A block has no rows, but is stored, owned and depended on like a relation.
const (
	RowType   Kind = "type"
	Superbox  Kind = "superbox"
	Function  Kind = "function"
	Aggregate Kind = "aggregate"
	Secret    Kind = "secret"
)

// Routine is how a function or an aggregate is called. The Name of its Relation is its signature.
type Routine struct {
	Name       string      `json:"name"`
	Parameters []Parameter `json:"parameters,omitempty"`
	Result     types.Type  `json:"result"`
	Strict     bool        `json:"strict,omitempty"`
	Volatility string      `json:"volatility,omitempty"` // as declared
	Body       string      `json:"body,omitempty"`       // of a function, as written
}

// Parameter is a parameter of a routine.
type Parameter struct {
	Name    string     `json:"name,omitempty"`
	Type    types.Type `json:"type"`
	Default string     `json:"default,omitempty"` // an expression in SQL
}

// Signature is the name with the types of the parameters, which identifies an overload.
func (r *Routine) Signature() string {
	names := make([]string, len(r.Parameters))
	for i, p := range r.Parameters {
		names[i] = p.Type.String()
	}
	return r.Name + "(" + strings.Join(names, ",") + ")"
}

// IsBlock is true of row types, secrets, superboxes, functions and aggregates. The Query of the last three holds the whole
// statement that created them.
func (r *Relation) IsBlock() bool {
	return r.Kind == RowType || r.Kind == Secret || r.Kind == Superbox || r.Routine != nil
}

// Routines lists the functions or the aggregates of a name, oldest first.
func (s *Snapshot) Routines(name string) []*Relation {
	overloads, _ := s.routines.Get(name)
	return overloads
}

// AllRoutines lists all the functions and aggregates.
func (s *Snapshot) AllRoutines() []*Relation {
	return slices.DeleteFunc(s.Objects(), func(r *Relation) bool { return r.Routine == nil })
}

// CalledName is the name by which a text mentions an object. That of a routine lacks the types of its parameters.
func (r *Relation) CalledName() string {
	if r.Routine != nil {
		return r.Routine.Name
	}
	return r.Name
}
