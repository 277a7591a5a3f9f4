package keys

import (
	"slices"
	"strings"

	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
)

// The functions here make and combine sets of sortable keys. Within one column a span always has an end.

// Prefixed is the span of the keys that begin with some bytes.
func Prefixed(prefix string) graph.Span {
	end := []byte(prefix)
	for len(end) > 0 && end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	if len(end) > 0 {
		end[len(end)-1]++
	}
	return graph.Span{From: prefix, To: string(end)}
}

// Only is the span of one value, given its key.
func Only(key string) graph.Span {
	span := Prefixed(key)
	span.IsValue = true
	return span
}

// Key gives the key of a value.
func (d Direction) Key(value train.Value) string {
	v := train.NewVector(value.Type)
	v.AppendValue(value)
	return string(d.Append(nil, v, 0))
}

// NotNull is the span of all values, in either direction.
func NotNull() graph.Span { return graph.Span{From: string(Present), To: string(Absent)} }

// Null is the span of NULL.
func (d Direction) Null() graph.Span { return Only(string(d.null())) }

// Compared is the span of the values that are =, <, <=, > or >= one that is not NULL, given its key.
func (d Direction) Compared(op, key string) graph.Span {
	span, value := NotNull(), Only(key)
	switch after, orEqual := op[0] == '>' != d.Descending, len(op) > 1; {
	case op == "=":
		return value
	case after && orEqual:
		span.From = value.From
	case after:
		span.From = value.To
	case orEqual:
		span.To = value.To
	default:
		span.To = value.From
	}
	return span
}

// StartingWith is the span of the strings that have a prefix.
func (d Direction) StartingWith(prefix string) graph.Span {
	key := appendEscaped([]byte{Present}, []byte(prefix))
	if d.Descending {
		invert(key[1:])
	}
	return Prefixed(string(key))
}

// Unite makes a set of some spans, which it reorders.
func Unite(spans []graph.Span) graph.Spans {
	slices.SortFunc(spans, func(a, b graph.Span) int { return strings.Compare(a.From, b.From) })
	set := make(graph.Spans, 0, len(spans))
	for _, span := range spans {
		if len(set) == 0 || endsBy(set[len(set)-1], span.From) {
			set = append(set, span)
			continue
		}
		last := &set[len(set)-1]
		if last.IsValue = last.IsValue && span.IsValue; span.To == "" || endsBy(*last, span.To) {
			last.To = span.To
		}
	}
	return set
}

func endsBy(span graph.Span, key string) bool { return span.To != "" && span.To <= key }

// Intersect gives the values of one column that are in both of two sets.
func Intersect(a, b graph.Spans) graph.Spans {
	if a == nil {
		return b
	} else if b == nil {
		return a
	}
	both := graph.Spans{}
	for len(a) > 0 && len(b) > 0 {
		if span := (graph.Span{From: max(a[0].From, b[0].From), To: min(a[0].To, b[0].To), IsValue: a[0].IsValue || b[0].IsValue}); span.From < span.To {
			both = append(both, span)
		}
		if a[0].To < b[0].To {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return both
}

// AreValues reports whether a set lists single values.
func AreValues(set graph.Spans) bool {
	return set != nil && !slices.ContainsFunc(set, func(span graph.Span) bool { return !span.IsValue })
}

// Join gives spans of whole keys that cover a case. It goes on to the next column for as long as the sets are single
// values, and that makes no more than so many spans.
func Join(c graph.Case, most int) []graph.Span {
	spans := []graph.Span{{IsValue: true}}
	for i, set := range c {
		if set == nil || i > 0 && len(set) > 1 && len(spans)*len(set) > most {
			break
		}
		longer := make([]graph.Span, 0, len(spans)*len(set))
		for _, prefix := range spans {
			for _, span := range set {
				longer = append(longer, graph.Span{From: prefix.From + span.From, To: prefix.From + span.To})
			}
		}
		if spans = longer; !AreValues(set) {
			break
		}
	}
	return spans
}
