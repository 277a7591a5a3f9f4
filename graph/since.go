package graph

// SinceKind is the form of a SINCE clause.
type SinceKind uint8

// The forms.
const (
	SinceUnsaid SinceKind = iota
	SinceBeginning
	SinceNow
	SinceAgo
	SincePosition
)

// Since says where a continuous query starts.
type Since struct {
	Kind     SinceKind
	Ago      int64 // microseconds
	Position int64
}
