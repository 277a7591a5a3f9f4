package tabular

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode undoes gzip, and turns bytes into UTF-8. With no encoding named it knows UTF-8, UTF-16 and Windows-1252.
func Decode(raw io.Reader, encoding string) (io.Reader, error) {
	in := bufio.NewReader(raw)
	start, _ := in.Peek(2) // an input that short is reported when it is read
	switch {
	case bytes.Equal(start, []byte{0x1f, 0x8b}):
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, Fault{err}
		}
		return Decode(unzipped, encoding)
	case bytes.Equal(start, []byte{0xd0, 0xcf}), bytes.Equal(start, []byte("PK")) && hasPrefix(in, "PK\x03\x04"):
		return nil, Faultf("this is a spreadsheet or a zip archive, not text: save it as CSV")
	}
	var fallback transform.Transformer = &western{}
	switch {
	case encoding != "":
		named, err := htmlindex.Get(encoding)
		if err != nil {
			return nil, Faultf("--encoding %s is not known", encoding)
		}
		fallback = named.NewDecoder()
	case len(start) == 2 && start[1] == 0:
		fallback = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case len(start) == 2 && start[0] == 0:
		fallback = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	case len(start) == 2 && start[0] == 0xef && hasPrefix(in, "\ufeff"):
		_, _ = in.Discard(len("\ufeff")) // here, so that what follows is still checked
		return transform.NewReader(in, &western{sawUTF8: true}), nil
	}
	return transform.NewReader(in, unicode.BOMOverride(fallback)), nil
}

func hasPrefix(in *bufio.Reader, prefix string) bool {
	start, _ := in.Peek(len(prefix))
	return string(start) == prefix
}

// western reads UTF-8 or Windows-1252, whichever the first byte past ASCII shows it to be, and holds
// the rest to that.
type western struct {
	transform.NopResetter
	sawUTF8, saw1252 bool
	lines            int
	run              int // of bytes past ASCII
}

// longestAccentedRun is more than Western languages have. Other alphabets have little else.
const longestAccentedRun = 3

func (w *western) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		if c := src[read]; c < utf8.RuneSelf {
			if dst[written], w.run = c, 0; c == '\n' {
				w.lines++
			}
			written, read = written+1, read+1
			continue
		}
		if !atEOF && !utf8.FullRune(src[read:]) {
			return written, read, transform.ErrShortSrc
		}
		r, size := utf8.DecodeRune(src[read:])
		if size == 1 {
			r, w.saw1252, w.run = charmap.Windows1252.DecodeByte(src[read]), true, w.run+1
		} else {
			w.sawUTF8 = true
		}
		if w.sawUTF8 && w.saw1252 || w.run > longestAccentedRun || r == utf8.RuneError && size == 1 {
			return written, read, Faultf("line %d: the text is neither UTF-8 nor Windows-1252 throughout; name its encoding with --encoding", w.lines+1)
		}
		written, read = written+utf8.EncodeRune(dst[written:], r), read+size
	}
	return written, read, nil
}
