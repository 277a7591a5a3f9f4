package codec

import (
	"bytes"
	"math/bits"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// CheckEncoding refuses text that is not UTF-8, or that has a NUL in it.
func CheckEncoding(text []byte) error {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRune(text)
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		text = text[size:]
	}
	// The message shows as many bytes as the first one promises.
	promised := bits.LeadingZeros8(^text[0])
	if promised < 2 || promised > utf8.UTFMax {
		promised = 1
	}
	return sqlerr.New(sqlerr.CharacterNotInRepertoire,
		`invalid byte sequence for encoding "UTF8": % #x`, text[:min(promised, len(text))])
}

func checkingEncoding(parse Parser) Parser {
	return func(dst *train.Vector, text []byte) error {
		if err := CheckEncoding(text); err != nil {
			return err
		}
		return parse(dst, text)
	}
}

// stringsParser makes a Parser of a function that appends the bytes of a value.
func stringsParser(parse func(dst, text []byte) ([]byte, error)) Parser {
	return func(dst *train.Vector, text []byte) error {
		longer, err := parse(dst.Bytes, text)
		if err == nil {
			dst.Bytes = longer
			dst.EndText()
		}
		return err
	}
}

func stringParser(t types.Type) Parser {
	if _, limited := t.MaxLength(); !limited {
		return takeBytes
	}
	return stringsParser(func(dst, text []byte) ([]byte, error) { return AppendFitted(dst, text, t, false) })
}

// maxPaddedBytes bounds a column to which padding is added, since a short text can ask for much.
const maxPaddedBytes = 256 << 20

// AppendFitted brings a text to the declared length of a varchar or a character. The standard lets
// spaces be dropped to make it fit, and other characters only in an explicit cast.
func AppendFitted(dst, text []byte, t types.Type, explicit bool) ([]byte, error) {
	missing, _ := t.MaxLength()
	if t.Kind != types.Bpchar && len(text) <= missing {
		return append(dst, text...), nil
	}
	end := 0
	for ; missing > 0 && end < len(text); missing-- {
		_, size := utf8.DecodeRune(text[end:])
		end += size
	}
	switch dst = append(dst, text[:end]...); {
	case !explicit && len(bytes.TrimLeft(text[end:], " ")) > 0:
		return nil, sqlerr.New(sqlerr.StringDataRightTruncation, "value too long for type %s", t)
	case t.Kind != types.Bpchar:
		return dst, nil
	case missing > 0 && len(dst)+missing > maxPaddedBytes:
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "values of type %s are too large", t).
			WithDetail("Those of one batch of rows may take %d MB.", maxPaddedBytes>>20)
	}
	for range missing {
		dst = append(dst, ' ')
	}
	return dst, nil
}

func appendString(dst []byte, v *train.Vector, row int) []byte { return append(dst, v.Text(row)...) }
