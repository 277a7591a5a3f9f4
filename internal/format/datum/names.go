package datum

import (
	"bytes"
	"strings"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/format"
)

// Identifier gives a name that Avro and Protobuf allow. An underscore takes the place of each character other than an ASCII
// letter or digit, and comes before a first digit.
func Identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if name == "" || name[0] <= '9' {
		return "_" + name
	}
	return name
}

// Names finds, for each of a list of columns or fields, the member of a record that has its name.
type Names struct {
	own, identifiers *format.Names
	recent           []match // by position in the last record, which the next is likely to share
}

type match struct {
	name    []byte
	index   int
	isExact bool
}

// These bound the memory of the recent names.
const (
	maxRecent     = 4096
	maxNameLength = 1024
)

var unmatched = &match{index: format.NoColumn}

// NewNames indexes a list of names. Each also answers to its Identifier.
func NewNames(list []string) *Names {
	index := func(names []string) *format.Names {
		return format.NewNames(lists.Map(names, func(name string) format.Column { return format.Column{Name: name} }))
	}
	identifiers, count := lists.Map(list, Identifier), map[string]int{}
	for _, identifier := range identifiers {
		count[identifier]++
	}
	for i, identifier := range identifiers {
		if count[identifier] > 1 {
			identifiers[i] = list[i]
		}
	}
	return &Names{own: index(list), identifiers: index(identifiers)}
}

// Pick puts each member of a record in the place of its name. It returns one that has found no place, if any.
func (n *Names) Pick(record Value, places []Value) (stray Value) {
	clear(places)
	position := 0
	for member := range record.Members() {
		m := n.find(member[0].Name, position)
		switch position++; {
		case m.index == format.NoColumn || places[m.index] != nil && !m.isExact:
			stray = member
		case places[m.index] != nil:
			stray, places[m.index] = places[m.index], member
		default:
			places[m.index] = member
		}
	}
	return stray
}

func (n *Names) find(name []byte, position int) *match {
	if len(name) > maxNameLength {
		return unmatched
	}
	if position = min(position, maxRecent); position == len(n.recent) {
		n.recent = append(n.recent, match{})
	} else if bytes.Equal(n.recent[position].name, name) {
		return &n.recent[position]
	}
	m := &n.recent[position]
	m.name = append(m.name[:0], name...)
	if m.index, m.isExact = n.own.Find(name); m.index == format.NoColumn {
		m.index, _ = n.identifiers.Find(name)
	}
	return m
}
