package json

import (
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/train"
)

// object appends the row of an object at some depth, and gives its end.
func (d *Decoder) object(start, depth int, into *format.Rows) (end int, err error) {
	text := d.text
	if text[start] != '{' {
		return 0, d.notAnObject(start, depth)
	}
	d.stamp += 2
	at, slot, filled, skipped := start, firstSlot, 0, 0
	for text[at] != '}' {
		l := &d.leads[slot]
		if !l.matches(text, at) || text[at+l.size] == ' ' {
			if closer := d.closerAfter(at, slot); closer >= 0 {
				at = closer
				break
			}
			if err := d.learnAt(l, at, slot); err != nil {
				return 0, err
			}
		}
		value := at + l.size
		if l.column == format.NoColumn {
			end = d.valueEnd(skipSpaces(text, value), depth)
			slot, skipped = 1+len(d.fields)+skipped, min(skipped+1, skipSlots-1)
		} else {
			f, v := &d.fields[l.column], into.Columns[l.column]
			if slot = 1 + l.column; f.seen >= d.stamp {
				end = d.repeated(f, v, l.exactness, value, depth)
			} else if end = f.appendUsual(v, text, value); end == unusual {
				end = d.appendAny(f, v, value, depth)
			}
			if f.seen < d.stamp {
				f.seen, filled = d.stamp+l.exactness, filled+1
			}
		}
		if end < 0 {
			return 0, format.InField(d.malformed(^end), d.nameIn(at))
		}
		at = end
	}
	if filled < len(d.fields) || filled == 0 || d.hasFaults {
		if err := d.completeRow(into, start, filled); err != nil {
			return 0, err
		}
	}
	into.Len++
	return at + 1, nil
}

// closerAfter finds the brace that ends the object, if no field comes first, and otherwise gives -1.
func (d *Decoder) closerAfter(at, slot int) int {
	if slot == firstSlot {
		at++
	}
	if at = skipSpaces(d.text, at); d.text[at] != '}' {
		return -1
	}
	return at
}

func (d *Decoder) learnAt(l *lead, at, slot int) error {
	punctuation := skipSpaces(d.text, at)
	if slot != firstSlot && d.text[punctuation] != ',' {
		return d.malformed(punctuation)
	}
	return d.learn(l, at, punctuation)
}

// repeated reads a second value for a column. It replaces the first, unless only the first had the exact name.
func (d *Decoder) repeated(f *field, v *train.Vector, exactness uint64, at, depth int) int {
	if d.stamp+exactness < f.seen {
		return d.valueEnd(skipSpaces(d.text, at), depth)
	}
	v.Truncate(v.Len() - 1)
	f.seen, f.fault = d.stamp+exactness, nil
	return d.appendAny(f, v, at, depth)
}

// appendAny appends a value of any form.
func (d *Decoder) appendAny(f *field, v *train.Vector, at, depth int) (end int) {
	at = skipSpaces(d.text, at)
	if end = d.valueEnd(at, depth); end < 0 {
		return end
	}
	if f.fault = f.convert(v, d.text[at:end]); f.fault != nil {
		f.faultAt, d.hasFaults = at, true
		v.AppendNull()
	}
	return end
}

// completeRow marks the columns that an object has left out, or says why it gives no row.
func (d *Decoder) completeRow(into *format.Rows, start, filled int) error {
	if filled == 0 {
		return format.ErrNoMatch.At(int32(start))
	}
	for i := range d.fields {
		switch f := &d.fields[i]; {
		case f.fault != nil:
			return format.InField(f.fault, f.name).At(int32(f.faultAt))
		case f.seen < d.stamp:
			into.Columns[i].AppendNull()
			into.Absent[i].Add(into.Len)
		}
	}
	d.hasFaults = false
	return nil
}

func (d *Decoder) forgetFaults() {
	for i := range d.fields {
		d.fields[i].fault = nil
	}
	d.hasFaults = false
}
