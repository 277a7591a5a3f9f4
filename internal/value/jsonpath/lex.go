package jsonpath

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
)

// maxTokens bounds the length of a path, and so its depth.
const maxTokens = 2000

type tokenKind uint8

const (
	endToken tokenKind = iota
	symbolToken
	wordToken
	numberToken
	stringToken
	variableToken
)

type token struct {
	kind tokenKind
	text string
}

const wordClass = `[^?%$.\[\]{}()|&!=<>@#,*:+/\\" \t\n\r\f-]`

var (
	blankPattern  = regexp.MustCompile(`^(?s:[ \t\n\r\f]|/\*.*?\*/)*`)
	numberPattern = regexp.MustCompile(`^((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?`)
	wordPattern   = regexp.MustCompile(`^` + wordClass + `+`)
	symbolPattern = regexp.MustCompile(`^(&&|\|\||\*\*|[<>=!]=|<>|.)`)
	stringPattern = regexp.MustCompile(`^(?s)"([^"\\]|\\.)*"`)
	codePattern   = regexp.MustCompile(`^\\(?:u([[:xdigit:]]{4})|u\{([[:xdigit:]]{1,6})\}|x([[:xdigit:]]{2}))`)
)

func syntaxError(near string) error {
	if near == "" {
		return sqlerr.New(sqlerr.SyntaxError, "syntax error at end of jsonpath input")
	}
	return sqlerr.New(sqlerr.SyntaxError, `syntax error at or near "%s" of jsonpath input`, near)
}

func tokenize(text string) (tokens []token, _ error) {
	for len(tokens) <= maxTokens {
		if text = text[len(blankPattern.FindString(text)):]; text == "" {
			return append(tokens, token{}), nil
		}
		next, size, err := firstToken(text)
		if err != nil {
			return nil, err
		}
		tokens, text = append(tokens, next), text[size:]
	}
	return nil, sqlerr.New(sqlerr.StatementTooComplex, "jsonpath is too long").WithDetail("It may have %d tokens.", maxTokens)
}

func firstToken(text string) (_ token, size int, _ error) {
	if number := numberPattern.FindString(text); number != "" {
		if junk := wordPattern.FindString(text[len(number):]); junk != "" {
			return token{}, 0, syntaxError(number + junk)
		}
		return token{numberToken, number}, len(number), nil
	}
	name, isVariable := strings.CutPrefix(text, "$")
	found, size := token{kind: wordToken, text: wordPattern.FindString(name)}, len(text)-len(name)
	var err error
	if quoted := stringPattern.FindString(name); quoted != "" {
		found.kind, size = stringToken, size+len(quoted)
		found.text, err = unescape(quoted[1 : len(quoted)-1])
	} else if size += len(found.text); found.text == "" {
		symbol := symbolPattern.FindString(text)
		if symbol == `\` {
			err = sqlerr.Unsupported("an escape outside quotes in a jsonpath")
		}
		return token{symbolToken, strings.Replace(symbol, "<>", "!=", 1)}, len(symbol), err
	}
	if isVariable {
		found.kind = variableToken
	}
	return found, size, err
}

func unescape(text string) (string, error) {
	var out []byte
	for {
		plain, rest, found := strings.Cut(text, `\`)
		if out = append(out, plain...); !found {
			return string(out), nil
		}
		if rest[0] != 'u' && rest[0] != 'x' {
			c := rest[0]
			if i := strings.IndexByte("bfnrtv", c); i >= 0 {
				c = "\b\f\n\r\t\v"[i]
			}
			out, text = append(out, c), rest[1:]
			continue
		}
		code, rest := cutCode(text[len(plain):])
		if code < 0 {
			return "", syntaxError(text[len(plain):])
		}
		if utf16.IsSurrogate(code) {
			var low rune
			low, rest = cutCode(rest)
			if code = utf16.DecodeRune(code, low); code == utf8.RuneError {
				return "", sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type jsonpath").
					WithDetail("Unicode low surrogate must follow a high surrogate.")
			}
		}
		if code == 0 {
			return "", sqlerr.New(sqlerr.UntranslatableCharacter, "unsupported Unicode escape sequence")
		}
		out, text = utf8.AppendRune(out, code), rest
	}
}

// cutCode gives -1 unless a text begins with the escape of a code point.
func cutCode(text string) (code rune, rest string) {
	match := codePattern.FindStringSubmatch(text)
	if match == nil {
		return -1, text
	}
	n, _ := strconv.ParseInt(strings.Join(match[1:], ""), 16, 32)
	if n > utf8.MaxRune {
		return -1, text
	}
	return rune(n), text[len(match[0]):]
}
