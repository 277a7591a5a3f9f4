package json

import (
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/jsontext"
)

// A lead is the text from the end of one value to the start of the next, such as `, "price": `, with what it means.
//
// A decoder has a slot for the lead that it expects at the start of an object, one for that after each column, and some
// for those after the fields that it skips. So a field that comes and goes spoils only one prediction.
type lead struct {
	words, masks [leadWords]uint64
	size         int
	column       int
	exactness    uint64 // 1 if the name is the column's very own
}

const (
	leadWords = 4
	firstSlot = 0
	// skipSlots is how many of the skipped fields of an object have their successors predicted.
	skipSlots = 64
)

// unmatchable is a lead that no text has.
var unmatchable = lead{words: [leadWords]uint64{1}}

func newLeads(columns int) []lead {
	leads := make([]lead, 1+columns+skipSlots)
	for i := range leads {
		leads[i] = unmatchable
	}
	return leads
}

func (l *lead) matches(text []byte, at int) bool {
	next := text[at : at+8*leadWords]
	return (word(next, 0)&l.masks[0]^l.words[0])|(word(next, 8)&l.masks[1]^l.words[1])|
		(word(next, 16)&l.masks[2]^l.words[2])|(word(next, 24)&l.masks[3]^l.words[3]) == 0
}

// learn reads a lead that was not expected, from its brace or its comma, and expects it from now on. One that is too long to
// be compared is good for this once.
func (d *Decoder) learn(l *lead, start, punctuation int) error {
	name := skipSpaces(d.text, punctuation+1)
	nameEnd, value := d.label(name)
	if value < 0 {
		return d.malformed(^value)
	}
	d.name = jsontext.Value(d.text[name:nameEnd]).AppendText(d.name[:0])
	column, isExact := d.names.Find(d.name)
	if column == format.NoColumn && d.refusesUnknown {
		return format.UnknownField(string(d.name)).At(int32(name))
	}
	*l = unmatchable
	if l.size, l.column = value-start, column; isExact {
		l.exactness = 1
	}
	for i := 0; 8*i < l.size && l.size <= 8*leadWords; i++ {
		l.masks[i] = 1<<(8*min(l.size-8*i, 8)) - 1
		l.words[i] = word(d.text, start+8*i) & l.masks[i]
	}
	return nil
}

// nameIn gives the name in a lead that starts at some position.
func (d *Decoder) nameIn(start int) string {
	name := skipSpaces(d.text, skipSpaces(d.text, start)+1)
	return string(jsontext.Value(d.text[name:d.stringEnd(name+1)]).AppendText(nil))
}
