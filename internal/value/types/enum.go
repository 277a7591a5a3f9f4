package types

import (
	"bytes"
	"slices"
	"strings"
)

// A value of an enum is a rank, a space, and the text that its label was created with. It never changes.
//
// A rank is the digits of a fraction, so there is always another between two, and values sort by their bytes. The text lets
// a query that was planned before ADD VALUE show the new label. So adding one changes no stored row and no running query.

// The digits of a rank. None ends in the least, which leaves room before it.
const (
	leastDigit    = '!'
	greatestDigit = '~'
	rankEnd       = " "
)

// Label is a member of an enum.
type Label struct {
	Text  string `json:"text"`
	Value string `json:"value"`
	// Order and Number are for pg_enum: its enumsortorder, and how many labels were created before it.
	Order  float32 `json:"order"`
	Number int     `json:"number"`
}

func (l Label) rank() string {
	rank, _, _ := strings.Cut(l.Value, rankEnd)
	return rank
}

// NewLabels makes the labels of a new enum.
func NewLabels(texts []string) []Label {
	const base int = greatestDigit - leastDigit
	width := 1
	for room := base; room < len(texts); room *= base {
		width++
	}
	labels := make([]Label, len(texts))
	for i, text := range texts {
		rank := make([]byte, width)
		for place, n := width-1, i; place >= 0; place, n = place-1, n/base {
			rank[place] = byte(leastDigit + 1 + n%base)
		}
		labels[i] = Label{text, string(rank) + rankEnd + text, float32(i + 1), i}
	}
	return labels
}

// WithLabel gives a copy of some labels that has one more, at a place.
func WithLabel(labels []Label, at int, text string) []Label {
	var before, after Label
	added := Label{Text: text, Order: 1, Number: len(labels)}
	if at > 0 {
		before = labels[at-1]
		added.Order = before.Order + 1
	}
	if at < len(labels) {
		after = labels[at]
		if added.Order = after.Order - 1; at > 0 {
			added.Order = (before.Order + after.Order) / 2
		}
	}
	added.Value = rankBetween(before.rank(), after.rank()) + rankEnd + text
	labels = slices.Insert(slices.Clone(labels), at, added)
	if at > 0 && at+1 < len(labels) && (added.Order == before.Order || added.Order == after.Order) {
		for i := range labels {
			labels[i].Order = float32(i + 1)
		}
	}
	return labels
}

// rankBetween gives a short rank between two. Either is empty if there is no bound on that side.
func rankBetween(low, high string) string {
	var rank []byte
	for i := 0; ; i++ {
		floor, ceiling := byte(leastDigit), byte(greatestDigit+1)
		if i < len(low) {
			floor = low[i]
		}
		if i < len(high) {
			ceiling = high[i]
		}
		switch {
		case ceiling-floor > 1 && high == "" && i < len(low): // labels are often added at the end, one after another
			return string(append(rank, floor+1))
		case ceiling-floor > 1:
			return string(append(rank, floor+(ceiling-floor)/2))
		case ceiling > floor:
			high = ""
		}
		rank = append(rank, floor)
	}
}

func (d *Definition) indexLabels() {
	d.values, d.renamed = nil, nil
	if len(d.Labels) == 0 {
		return
	}
	d.values, d.renamed = make(map[string]string, len(d.Labels)), map[string]string{}
	for _, label := range d.Labels {
		if d.values[label.Text] = label.Value; label.Value != label.rank()+rankEnd+label.Text {
			d.renamed[label.Value] = label.Text
		}
	}
}

// LabelValue finds the value of an enum that has some text.
func (t Type) LabelValue(text []byte) (value string, ok bool) {
	if t.def != nil {
		value, ok = t.def.values[string(text)]
	}
	return value, ok
}

// AppendLabel appends the text of a value of an enum.
func (t Type) AppendLabel(dst, value []byte) []byte {
	if t.def != nil {
		if text, ok := t.def.renamed[string(value)]; ok {
			return append(dst, text...)
		}
	}
	return append(dst, value[bytes.IndexByte(value, rankEnd[0])+1:]...)
}
