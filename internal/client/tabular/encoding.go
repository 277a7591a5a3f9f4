package tabular

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is that of an input with no byte order mark. The zero value is UTF-8.
type Encoding struct {
	name  string
	other encoding.Encoding // nil for UTF-8
}

// EncodingNamed finds an encoding by one of its usual names. No name is UTF-8.
func EncodingNamed(name string) (Encoding, error) {
	named, _ := htmlindex.Get(name)
	if named == nil {
		named, _ = ianaindex.IANA.Encoding(name) // which has those of DOS
	}
	switch {
	case name == "" || named == unicode.UTF8:
		return Encoding{}, nil
	case named == nil:
		return Encoding{}, Faultf("--encoding %s is not known", name)
	}
	return Encoding{name, named}, nil
}

// Decode undoes gzip, and turns bytes into UTF-8. A Reader refuses each record that did not decode.
func (e Encoding) Decode(raw io.Reader) (io.Reader, error) {
	in := bufio.NewReader(raw)
	_, _ = in.Peek(len(gzipMagic)) // a failure is met again when the text is read
	start, _ := in.Peek(in.Buffered())
	if bytes.HasPrefix(start, []byte(gzipMagic)) {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, Fault{err}
		}
		return e.Decode(unzipped)
	}
	if err := refuseBinary(start); err != nil {
		return nil, err
	}
	var decoder transform.Transformer = transform.Nop
	if e.other != nil {
		decoder = e.other.NewDecoder()
	}
	return transform.NewReader(in, unicode.BOMOverride(decoder)), nil
}

var replacement = []byte(string(utf8.RuneError))

// check refuses text that did not decode. UTF-8 arrives as it was, and other decoders leave U+FFFD for a bad byte.
func (e Encoding) check(text []byte, place Place) error {
	switch {
	case !utf8.Valid(text):
		return Faultf("%s has bytes that are not UTF-8: name the input's encoding with --encoding, such as windows-1252", place)
	case e.other != nil && bytes.Contains(text, replacement):
		return Faultf("%s has bytes that are not %s: the input is damaged, or needs another --encoding", place, e.name)
	}
	return nil
}
