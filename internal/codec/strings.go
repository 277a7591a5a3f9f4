package codec

import (
	"bytes"
	"math/bits"
	"unicode/utf8"

	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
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

func stringParser(t types.Type) Parser {
	limit, limited := t.MaxLength()
	return func(dst *train.Vector, text []byte) error {
		if limited && len(text) > limit {
			end := 0
			for range limit {
				_, size := utf8.DecodeRune(text[end:])
				end += size
			}
			// The standard lets spaces, and only spaces, be dropped to make a value fit.
			if len(bytes.TrimLeft(text[end:], " ")) > 0 {
				return sqlerr.New(sqlerr.StringDataRightTruncation, "value too long for type %s", t)
			}
			text = text[:end]
		}
		dst.AppendText(text)
		return nil
	}
}

func appendString(dst []byte, v *train.Vector, row int) []byte { return append(dst, v.Text(row)...) }
