package rowformat

import "strings"

// fieldWriter separates and protects the fields of text and CSV output.
type fieldWriter struct {
	Options
	oneColumn bool
	special   [256]uint8 // 1 for a byte that must be escaped or quoted
	scratch   []byte
}

func newFieldWriter(options Options, columns int) *fieldWriter {
	w := &fieldWriter{Options: options, oneColumn: columns == 1}
	special := []byte(controlCharacters + `\`)
	if options.Format == CSV {
		special = []byte{'\n', '\r', options.quote}
	}
	for _, c := range append(special, options.delimiter) {
		w.special[c] = 1
	}
	return w
}

// separate starts a column's field.
func (w *fieldWriter) separate(dst []byte, column int) []byte {
	if column == 0 {
		return dst
	}
	return append(dst, w.delimiter)
}

// protect escapes or quotes the value in dst[start:], if it has special bytes or could be mistaken for NULL or the end
// marker.
func (w *fieldWriter) protect(dst []byte, start int, forceQuote bool) []byte {
	value := dst[start:]
	ambiguous := w.Format == CSV && (string(value) == w.null || w.oneColumn && string(value) == endMarker)
	if !forceQuote && !ambiguous && !w.hasSpecial(value) {
		return dst
	}
	w.scratch = append(w.scratch[:0], value...)
	if w.Format == CSV {
		return w.appendQuoted(dst[:start], w.scratch)
	}
	return w.appendEscaped(dst[:start], w.scratch)
}

func (w *fieldWriter) hasSpecial(value []byte) bool {
	var found uint8
	for ; len(value) >= 4; value = value[4:] {
		found |= w.special[value[0]] | w.special[value[1]] | w.special[value[2]] | w.special[value[3]]
	}
	for _, c := range value {
		found |= w.special[c]
	}
	return found != 0
}

func (w *fieldWriter) appendQuoted(dst, value []byte) []byte {
	dst = append(dst, w.quote)
	for _, c := range value {
		if c == w.quote || c == w.escape {
			dst = append(dst, w.escape)
		}
		dst = append(dst, c)
	}
	return append(dst, w.quote)
}

func (w *fieldWriter) appendEscaped(dst, value []byte) []byte {
	for _, c := range value {
		if w.special[c] != 0 {
			dst = append(dst, '\\')
			if i := strings.IndexByte(controlCharacters, c); i >= 0 {
				c = escapeLetters[i]
			}
		}
		dst = append(dst, c)
	}
	return dst
}
