package json

import (
	"encoding/binary"

	"aurora-sql/internal/format"
	"aurora-sql/internal/value/jsontext"
)

// A lead is the text from the end of one value to the start of the next, such as `, "price": `, with what it means.
//
// A decoder expects one lead at the start of an object, one after each column, and one after each of the first few fields that
// it skips. So a field that comes and goes spoils only one prediction.
type lead struct {
	size         int
	field        *field // nil for one that is skipped
	exactness    uint64 // 1 if the name is the column's very own
	words, masks [leadWords]uint64
}

const (
	leadWords = 6
	shortLead = 16 // bytes, which are two of those words
	// predictedSkips is how many of the skipped fields of an object have their successors predicted.
	predictedSkips = 64
)

// unexpected is a lead that no text matches.
var unexpected = lead{words: [leadWords]uint64{1}}

// beginsLike compares as much as a short lead has.
func (l *lead) beginsLike(next *block) bool {
	return (binary.LittleEndian.Uint64(next[:])&l.masks[0]^l.words[0])|(binary.LittleEndian.Uint64(next[8:])&l.masks[1]^l.words[1]) == 0
}

// endsLike compares the rest.
func (l *lead) endsLike(next *block) bool {
	var differences uint64
	for i := shortLead / 8; i < leadWords; i++ {
		differences |= word(next[:], 8*i)&l.masks[i] ^ l.words[i]
	}
	return differences == 0
}

// learn reads a lead that was not expected, and expects it from now on. One that is too long to be compared is good for this
// once. If the object ends instead, it gives the place of the brace, and otherwise 0.
func (d *Decoder) learn(l *lead, start int) (brace int, err error) {
	punctuation := skipSpaces(d.text, start)
	switch {
	case l != &d.firstLead && d.text[punctuation] == '}':
		return punctuation, nil
	case l != &d.firstLead && d.text[punctuation] != ',':
		return 0, d.malformed(punctuation)
	}
	name := skipSpaces(d.text, punctuation+1)
	if l == &d.firstLead && d.text[name] == '}' {
		return name, nil
	}
	nameEnd, value := d.label(name)
	if value < 0 {
		return 0, d.malformed(^value)
	}
	d.name = jsontext.Value(d.text[name:nameEnd]).AppendText(d.name[:0])
	column, isExact := d.names.Find(d.name)
	if column == format.NoColumn && d.refusesUnknown {
		return 0, format.UnknownField(string(d.name)).At(int32(name))
	}
	*l = unexpected
	if l.size = value - start; column != format.NoColumn {
		l.field = &d.fields[column]
	}
	if isExact {
		l.exactness = 1
	}
	for i := 0; 8*i < l.size && l.size <= 8*leadWords; i++ {
		l.masks[i] = 1<<(8*min(l.size-8*i, 8)) - 1
		l.words[i] = word(d.text, start+8*i) & l.masks[i]
	}
	return 0, nil
}

// nameIn gives the name in a lead that starts at some position.
func (d *Decoder) nameIn(start int) string {
	name := skipSpaces(d.text, skipSpaces(d.text, start)+1)
	return string(jsontext.Value(d.text[name:d.stringEnd(name+1)]).AppendText(nil))
}
