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
	at, l, filled, skipped := start, &d.firstLead, 0, 0
	for next := (*block)(text[at:]); next[0] != '}'; next = (*block)(text[at:]) {
		if !l.beginsLike(next) || l.size > shortLead && !l.endsLike(next) {
			brace, err := d.learn(l, at)
			if err != nil {
				return 0, err
			}
			if brace > 0 {
				at = brace
				break
			}
		}
		switch f := l.field; {
		case f == nil:
			end = d.valueEnd(skipSpaces(text, at+l.size), depth)
			l, skipped = &d.skipLeads[skipped], min(skipped+1, predictedSkips-1)
		case f.seen >= d.stamp:
			end = d.repeated(l, into.Columns[f.column], at, depth)
			l = &f.nextLead
		default:
			v := into.Columns[f.column]
			f.seen, filled = d.stamp+l.exactness, filled+1
			if end = f.appendUsual(v, text, at+l.size); end == unusual {
				end = d.appendAny(l, v, at, depth)
			}
			l = &f.nextLead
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

// repeated reads a second value for a column. It replaces the first, unless only the first had the exact name.
func (d *Decoder) repeated(l *lead, v *train.Vector, leadStart, depth int) (end int) {
	if d.stamp+l.exactness < l.field.seen {
		return d.valueEnd(skipSpaces(d.text, leadStart+l.size), depth)
	}
	v.Truncate(v.Len() - 1)
	l.field.seen = d.stamp + l.exactness
	return d.appendAny(l, v, leadStart, depth)
}

// appendAny appends a value of any form.
func (d *Decoder) appendAny(l *lead, v *train.Vector, leadStart, depth int) (end int) {
	f, at := l.field, skipSpaces(d.text, leadStart+l.size)
	if at > leadStart+l.size { // the lead has grown, and is better learned again
		*l = unexpected
	}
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
