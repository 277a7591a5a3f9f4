package load

import (
	"math/big"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The two ways to write a number, as indexes.
const (
	decimalPoint = iota // 1,234.5
	decimalComma        // 1.234,5
)

var numberForms = [2]*regexp.Regexp{
	regexp.MustCompile(`^[+-]?((\d+|[1-9]\d{0,2}([, '’_]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?$`),
	regexp.MustCompile(`^[+-]?((\d+|[1-9]\d{0,2}([. '’_]\d{3})+)(,\d*)?|,\d+)([eE][+-]?\d{1,3})?$`),
}

var toStandard = [2]*strings.Replacer{
	strings.NewReplacer(",", "", " ", "", "'", "", "’", "", "_", ""),
	strings.NewReplacer(".", "", " ", "", "'", "", "’", "", "_", "", ",", "."),
}

var notFinite = map[string]string{
	"nan": "NaN", "inf": "Infinity", "+inf": "Infinity", "infinity": "Infinity", "-inf": "-Infinity", "-infinity": "-Infinity",
}

// readNumber gives a number as PostgreSQL reads it, if the text is one under a convention.
func readNumber(text string, convention int) (string, bool) {
	if isDigits(text) {
		return text, true
	}
	if whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), "."); convention == decimalPoint && isDigits(whole) && isDigits(fraction) {
		return text, true
	}
	text = plainForm(text)
	if amount, ok := cutDebit(text); ok {
		text = "-" + amount
	}
	if !numberForms[convention].MatchString(text) {
		word, ok := notFinite[strings.ToLower(text)]
		return word, ok
	}
	return toStandard[convention].Replace(text), true
}

// cutDebit takes off what accountants write for a minus: brackets, or one at the end.
func cutDebit(text string) (amount string, ok bool) {
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		return text[1 : len(text)-1], true
	}
	return strings.CutSuffix(text, "-")
}

// plainForm has ASCII for full-width digits, no-break spaces and a typographer's minus.
func plainForm(text string) string {
	if strings.IndexFunc(text, func(r rune) bool { return r > '~' }) < 0 {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '−':
			return '-'
		case r >= '！' && r <= '～', r == '\u00a0', r == '\u202f', r == '\u2009':
			return []rune(norm.NFKC.String(string(r)))[0]
		}
		return r
	}, text)
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// wholeNumber writes 12.0 or 1.2e1 as 12, and leaves any other number as it is.
func wholeNumber(number string) string {
	if strings.ContainsAny(number, ".eE") {
		if exact, ok := new(big.Rat).SetString(number); ok && exact.IsInt() {
			return exact.Num().String()
		}
	}
	return number
}

// numberType is the narrowest type that holds some numbers without loss.
type numberType struct{ fractions, beyondFloat, beyondInteger bool }

func (t *numberType) add(number string) {
	if _, err := strconv.ParseInt(number, 10, 64); err == nil {
		t.beyondFloat = t.beyondFloat || len(number) > 15
		return
	}
	isWhole := isDigits(strings.TrimLeft(number, "+-"))
	t.fractions, t.beyondInteger = t.fractions || !isWhole, t.beyondInteger || isWhole
	t.beyondFloat = t.beyondFloat || !survivesAsFloat(number)
}

// survivesAsFloat is true if a double would give back every digit of a number, the last 0 of 1.10 included.
func survivesAsFloat(number string) bool {
	const safeDigits, mostDigits = 15, 17
	mantissa, _, hasExponent := strings.Cut(strings.ToLower(number), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	value, err := strconv.ParseFloat(number, 64)
	digits := strings.Trim(whole+fraction, "+-0")
	if err != nil || len(digits) > mostDigits || !hasExponent && len(fraction) > 1 && strings.HasSuffix(fraction, "0") {
		return false
	}
	if len(digits) <= safeDigits {
		return true
	}
	back, _, _ := strings.Cut(strconv.FormatFloat(value, 'e', len(digits)-1, 64), "e")
	return strings.Trim(strings.Replace(back, ".", "", 1), "-") == digits
}

func (t numberType) name() string {
	switch {
	case t.beyondInteger, t.fractions && t.beyondFloat:
		return "numeric"
	case t.fractions:
		return "double precision"
	}
	return "bigint"
}

// isCode is true of digits that would lose their start as a number, such as a postal code or a telephone's.
func isCode(text string) bool {
	return len(text) > 1 && isDigits(text[1:]) && (text[0] == '0' || text[0] == '+' && len(text) > 8)
}

func isAddress(text string) bool {
	if strings.Count(text, ".") != 3 {
		return false
	}
	_, err := netip.ParseAddr(text)
	return err == nil
}

var booleans = map[string]string{"true": "t", "false": "f", "yes": "t", "no": "f"}

// blanks are what people write for a number, a time or a boolean that is missing.
var blanks = map[string]bool{"": true, "na": true, "n/a": true, "#n/a": true, "null": true, "none": true, "nil": true, "nat": true, "-": true}

func isBlank(text string) bool { return len(text) <= len("null") && blanks[strings.ToLower(text)] }
