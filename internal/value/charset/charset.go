// Package charset converts between UTF-8, in which the server holds all text, and the character sets that
// clients may use. Those all have one byte for a character and agree with ASCII, so a conversion never
// disturbs the punctuation of SQL or of COPY's formats.
package charset

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"aurora-sql/internal/base/sqlerr"
)

// Charset is a character set. The zero value is not one: use UTF8 or Lookup.
type Charset struct {
	Name   string // as PostgreSQL shows it
	Number int64  // in PostgreSQL's catalogs
	alias  string
	table  *charmap.Charmap // nil if text needs no conversion
}

// UTF8 is the server's own character set.
var UTF8 = &Charset{"UTF8", 6, "UNICODE", nil}

// All lists the character sets. SQL_ASCII asks for no conversion, as in PostgreSQL.
var All = []*Charset{
	UTF8,
	{"SQL_ASCII", 0, "", nil},
	{"LATIN1", 8, "ISO88591", charmap.ISO8859_1},
	{"WIN1250", 29, "WINDOWS1250", charmap.Windows1250},
	{"WIN1251", 23, "WINDOWS1251", charmap.Windows1251},
	{"WIN1252", 24, "WINDOWS1252", charmap.Windows1252},
	{"WIN1253", 30, "WINDOWS1253", charmap.Windows1253},
	{"WIN1254", 31, "WINDOWS1254", charmap.Windows1254},
	{"WIN1256", 18, "WINDOWS1256", charmap.Windows1256},
	{"WIN1257", 33, "WINDOWS1257", charmap.Windows1257},
	{"WIN866", 20, "ALT", charmap.CodePage866},
	{"KOI8R", 22, "KOI8", charmap.KOI8R},
}

// Lookup finds a character set by its name, in any case and with any punctuation.
func Lookup(name string) (*Charset, error) {
	wanted := bare(name)
	i := slices.IndexFunc(All, func(c *Charset) bool { return wanted != "" && (wanted == bare(c.Name) || wanted == c.alias) })
	if i < 0 {
		return nil, sqlerr.Unsupported(`encoding "%s"`, name).WithHint("%s", Hint())
	}
	return All[i], nil
}

// Hint lists the character sets for a user who has named another.
func Hint() string {
	var names []string
	for _, c := range All {
		names = append(names, c.Name)
	}
	return "The encodings are " + strings.Join(names, ", ") + "."
}

func bare(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, name)
}

// Converts reports whether text differs between the character set and UTF-8. It is false for nil.
func (c *Charset) Converts() bool { return c != nil && c.table != nil }

// AppendEncoded converts text from UTF-8.
func (c *Charset) AppendEncoded(dst, text []byte) ([]byte, error) {
	if !c.Converts() {
		return append(dst, text...), nil
	}
	for _, r := range string(text) {
		b, ok := c.encodeRune(r)
		if !ok {
			return dst, untranslatable([]byte(string(r)), UTF8, c)
		}
		dst = append(dst, b)
	}
	return dst, nil
}

// AppendDecoded converts text to UTF-8. Text that needs no conversion is not checked here.
func (c *Charset) AppendDecoded(dst, text []byte) ([]byte, error) {
	if !c.Converts() {
		return append(dst, text...), nil
	}
	for i, b := range text {
		switch r := c.table.DecodeByte(b); r {
		case 0:
			return dst, sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "%s": 0x00`, c.Name)
		case utf8.RuneError:
			return dst, untranslatable(text[i:i+1], c, UTF8)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst, nil
}

// Decode is AppendDecoded for a string. It allocates nothing if there is no conversion to make.
func (c *Charset) Decode(text string) (string, error) {
	if !c.Converts() {
		return text, nil
	}
	decoded, err := c.AppendDecoded(nil, []byte(text))
	return string(decoded), err
}

// EncodeMessage converts from UTF-8 a text that has to reach the client, such as that of an error.
// A character that the set lacks becomes a question mark.
func (c *Charset) EncodeMessage(text string) string {
	if !c.Converts() {
		return text
	}
	encoded := make([]byte, 0, len(text))
	for _, r := range text {
		b, ok := c.encodeRune(r)
		if !ok {
			b = '?'
		}
		encoded = append(encoded, b)
	}
	return string(encoded)
}

// encodeRune refuses U+FFFD, which the tables use for the bytes that have no character.
func (c *Charset) encodeRune(r rune) (b byte, ok bool) {
	b, ok = c.table.EncodeRune(r)
	return b, ok && r != utf8.RuneError
}

func untranslatable(character []byte, from, to *Charset) error {
	return sqlerr.New(sqlerr.UntranslatableCharacter,
		`character with byte sequence % #x in encoding "%s" has no equivalent in encoding "%s"`, character, from.Name, to.Name)
}
