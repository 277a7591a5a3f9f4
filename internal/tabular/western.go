package tabular

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"
)

// western reads UTF-8 or Windows-1252, whichever the first byte past ASCII shows it to be, and holds
// the rest to that. Nearly any bytes are valid Windows-1252, so its words must also look like words.
type western struct {
	transform.NopResetter
	note func(string)

	sawUTF8, saw1252, noted bool
	lines                   int
	word                    []byte // the letters, and the characters past ASCII, since any other
	unjudged                bool   // the word has some of Windows-1252
}

// longestWord bounds what is kept of one.
const longestWord = 256

func (w *western) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		r, size := rune(src[read]), 1
		if r >= utf8.RuneSelf {
			if !atEOF && !utf8.FullRune(src[read:]) {
				return written, read, transform.ErrShortSrc
			}
			if r, size = utf8.DecodeRune(src[read:]); size == 1 {
				r, w.saw1252, w.unjudged = charmap.Windows1252.DecodeByte(src[read]), true, true
			} else {
				w.sawUTF8 = true
			}
			if w.sawUTF8 && w.saw1252 {
				return written, read, Faultf("line %d: the text is neither UTF-8 nor Windows-1252 throughout; name its encoding with --encoding", w.lines+1)
			}
		}
		if r >= utf8.RuneSelf || unicode.IsLetter(r) {
			w.word = utf8.AppendRune(w.word, r)
		}
		if r < utf8.RuneSelf && !unicode.IsLetter(r) || len(w.word) > longestWord {
			if err := w.endWord(); err != nil {
				return written, read, err
			}
		}
		if r == '\n' {
			w.lines++
		}
		written, read = written+utf8.EncodeRune(dst[written:], r), read+size
	}
	if atEOF {
		err = w.endWord()
	}
	return written, read, err
}

func (w *western) endWord() error {
	if w.unjudged {
		if !isWestern(string(w.word)) {
			return Faultf("line %d: the text is not UTF-8, and as Windows-1252 it has the unlikely %q; name its encoding with --encoding, such as windows-1250, macintosh or windows-1252",
				w.lines+1, w.word)
		}
		if !w.noted {
			w.note(fmt.Sprintf("The text is not UTF-8, and is taken for Windows-1252, in which line %d has %q. If that is wrong, pass --encoding.", w.lines+1, w.word))
		}
		w.noted = true
	}
	w.word, w.unjudged = w.word[:0], false
	return nil
}

// garbled matches what the letters of other encodings become in Windows-1252.
var garbled = regexp.MustCompile(strings.Join([]string{
	`\x{fffd}`,              // a byte that it lacks
	`[À-ÿ]{4}`,              // another alphabet
	`[a-zß-ÿ][À-ÖØ-ÞŠŒŽŸ]`,  // cafŽ
	`\pL[À-ÖØ-ÞŠŒŽŸ]\p{Ll}`, // MŸller
	`\pL[£¥§¹³¼½¾¿¡€‰†‹„‚™]\pL`, // Wroc³aw
	`[£¥¹³¼¾]\p{Ll}{2}`,         // £ukasz
	`\pL\p{Ll}{2}[³¾¿‚]$`,       // Micha³
	`\pL[ƒˆ‡¯¸¨˜]|[ƒˆ‡¯¸¨˜]\pL`, // Bogot‡
	`\pL\p{Ll}[–—]\p{Ll}$`,      // Espa–a
	`[ìù]\p{Ll}{2}|ø[íìá]|iæ$`,  // Budìjovice, Jiøí, Petroviæ
	`^[Œœ][^diunst]\p{Ll}|œæ`,   // œwiat
}, "|"))

// alphabets have the accented letters of the languages that Windows-1252 can write. No word mixes two.
var alphabets = []string{
	"àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúü", "áàâãçéêíóôõúü", "àçèéìíïòóùúü", "æøåéóòô", "áðéíóúýþæöø", "åäöõüšžé", "áäéíóôúýšž", "áéíóöúü",
}

func isWestern(text string) bool {
	if garbled.MatchString(text) {
		return false
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		spells := func(alphabet string) bool {
			return !strings.ContainsFunc(word, func(r rune) bool { return r >= 'ß' && r != 'ƒ' && r != 'ˆ' && !strings.ContainsRune(alphabet, r) })
		}
		if !slices.ContainsFunc(alphabets, spells) {
			return false
		}
	}
	return true
}
