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
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

var (
	littleEndian = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	bigEndian    = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

// marks are the byte order marks, each before any that it starts with.
var marks = []struct {
	bytes, name string
	encoding    encoding.Encoding
}{
	{"\xef\xbb\xbf", "UTF-8", unicode.UTF8},
	{"\xff\xfe\x00\x00", "UTF-32", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\xff\xfe", "UTF-16", littleEndian},
	{"\xfe\xff", "UTF-16", bigEndian},
}

// Decode undoes gzip, and turns bytes into UTF-8. With no encoding named it knows Unicode's, and otherwise
// assumes Windows-1252, of which its reader tells by calling note.
func Decode(raw io.Reader, name string, note func(string)) (io.Reader, error) {
	in := bufio.NewReader(raw)
	start, _ := in.Peek(2) // an input that short is reported when it is read
	startsWith := func(prefix string) bool { return string(start) == prefix[:2] && hasPrefix(in, prefix) }
	switch {
	case startsWith("\x1f\x8b"):
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, Fault{err}
		}
		return Decode(unzipped, name, note)
	case startsWith("\xd0\xcf\x11\xe0"), startsWith("PK\x03\x04"):
		return nil, Faultf("this is a spreadsheet or a zip archive, not text: save it as CSV")
	}
	for _, mark := range marks {
		if startsWith(mark.bytes) {
			_, _ = in.Discard(len(mark.bytes)) // they are buffered
			return decodeStrictly(in, mark.encoding, mark.name), nil
		}
	}
	switch {
	case name != "":
		named, _ := htmlindex.Get(name)
		if named == nil {
			named, _ = ianaindex.IANA.Encoding(name) // which has those of DOS
		}
		if named == nil {
			return nil, Faultf("--encoding %s is not known", name)
		}
		return decodeStrictly(in, named, name), nil
	case len(start) == 2 && start[1] == 0:
		return decodeStrictly(in, littleEndian, "UTF-16"), nil
	case len(start) == 2 && start[0] == 0:
		return decodeStrictly(in, bigEndian, "UTF-16"), nil
	}
	return transform.NewReader(in, &western{note: note}), nil
}

func hasPrefix(in *bufio.Reader, prefix string) bool {
	start, _ := in.Peek(len(prefix))
	return string(start) == prefix
}

var replacement = []byte(string(utf8.RuneError))

// strict fails where a decoder would put U+FFFD in place of bytes that it cannot read.
type strict struct {
	transform.Transformer
	name    string
	genuine []byte // U+FFFD itself, if the encoding has it
	lines   int
}

func decodeStrictly(in io.Reader, e encoding.Encoding, name string) io.Reader {
	genuine, _ := e.NewEncoder().Bytes(replacement)
	return transform.NewReader(in, &strict{Transformer: e.NewDecoder(), name: name, genuine: genuine})
}

func (s *strict) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = s.Transformer.Transform(dst, src, atEOF)
	replaced := bytes.Count(dst[:written], replacement)
	if len(s.genuine) > 0 {
		replaced -= bytes.Count(src[:read], s.genuine)
	}
	if replaced > 0 {
		written = bytes.Index(dst, replacement)
	}
	if s.lines += bytes.Count(dst[:written], []byte("\n")); replaced > 0 {
		err = Faultf("line %d has bytes that are not %s: the file is damaged, or needs another --encoding", s.lines+1, s.name)
	}
	return written, read, err
}
