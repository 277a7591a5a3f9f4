package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"aurora-sql/internal/format/compression"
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

// Decode undoes compression, and turns text into UTF-8. A Reader refuses each record that did not decode.
func (e Encoding) Decode(raw io.Reader) (io.Reader, error) {
	in := bufio.NewReader(raw)
	_, _ = in.Peek(compression.MagicLength) // a failure is met again when the text is read
	start, _ := in.Peek(in.Buffered())
	if codec := compression.Detect(start); codec != nil {
		unpacked, err := codec.NewReader(in)
		if err != nil {
			return nil, damagedBy(codec, err)
		}
		return e.Decode(unpacker{unpacked, codec})
	}
	if IsParquet(start) {
		return in, nil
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

// unpacker explains the errors of a decompressor.
type unpacker struct {
	io.Reader
	codec *compression.Codec
}

func (u unpacker) Read(dst []byte) (int, error) {
	n, err := u.Reader.Read(dst)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damagedBy(u.codec, err)
	}
	return n, err
}

func damagedBy(codec *compression.Codec, cause error) error {
	return Faultf("the input is compressed by %s, and is damaged or cut short: %v", codec.Name, cause)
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
