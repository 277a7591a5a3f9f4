package builtin

import (
	"bytes"
	"cmp"
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/regex"
	"aurora-sql/internal/value/types"
)

func regexpFunctions() []function {
	const integer = types.Int4
	return lists.Map(slices.Concat(
		[]function{
			def("~", types.Bool, matchOperator("", true), text, text),
			def("!~", types.Bool, matchOperator("", false), text, text),
			def("~*", types.Bool, matchOperator("i", true), text, text),
			def("!~*", types.Bool, matchOperator("i", false), text, text),
			def("substring", text, perSite(substringByRegexp), text, text),
			def("substring", text, perSite(substringBySimilar), text, text, text),
			def("regexp_replace", text, regexpReplace(3), text, text, text, text),
		},
		withOptional(2, def("regexp_like", types.Bool, perSite(regexpLike), text, text, text)),
		withOptional(2, def("regexp_count", integer, perSite(regexpCount), text, text, integer, text)),
		withOptional(2, def("regexp_substr", text, perSite(regexpSubstr), text, text, integer, integer, text, integer)),
		withOptional(2, def("regexp_instr", integer, perSite(regexpInstr), text, text, integer, integer, integer, text, integer)),
		withOptional(3, def("regexp_replace", text, regexpReplace(5), text, text, text, integer, integer, text)),
	), function.lettered)
}

// withOptional gives an overload for each number of arguments from the required on.
func withOptional(required int, f function) []function {
	var list []function
	for count := required; count <= len(f.args); count++ {
		shorter := f
		shorter.args = f.args[:count]
		list = append(list, shorter)
	}
	return list
}

func (p pattern) matches(s []byte, wanted bool) (int64, error) {
	found, err := p.Matches(s)
	return truth(found == wanted), err
}

func matchOperator(flags string, wanted bool) perSite {
	return func(c *Call) kernel {
		compile := memo(func(source string) (pattern, error) { return compilePattern(c, source, flags) })
		return binary(func(s, source []byte) (int64, error) {
			p, err := compile(source)
			if err != nil {
				return 0, err
			}
			return p.matches(s, wanted)
		})
	}
}

func substringByRegexp(c *Call) kernel {
	compile := memo(func(source string) (pattern, error) { return compilePattern(c, source, "") })
	return func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			p, err := compile(c.args[1].TextAt(row))
			if err != nil {
				return nil, err
			}
			return p.appendFirstGroup(dst, c.args[0].TextAt(row))
		})
	}
}

func substringBySimilar(c *Call) kernel {
	compile := patternCache(c)
	var source []byte
	return ternaryText(func(dst, s, similar, escape []byte) (_ []byte, err error) {
		if source, err = similarToRegexp(source[:0], similar, escape); err != nil {
			return nil, err
		}
		p, err := compile(source, nil)
		if err != nil {
			return nil, err
		}
		return p.appendFirstGroup(dst, s)
	})
}

// appendFirstGroup appends the whole match if the pattern has no group.
func (p pattern) appendFirstGroup(dst, s []byte) ([]byte, error) {
	m, err := p.First(s)
	found, ok := m.Group(s, min(p.Groups(), 1))
	if !ok {
		return nil, cmp.Or(err, errNull)
	}
	return append(dst, found...), nil
}

// search reads the arguments of one of the regexp_ functions, a row at a time, and keeps the first
// fault in them.
type search struct {
	*Call
	name    string
	compile func(source, flags []byte) (pattern, error)
	row     int
	err     error
}

func newSearch(c *Call, name string) *search {
	return &search{Call: c, name: name, compile: patternCache(c)}
}

// begin moves to a row, and gives the string to be searched.
func (s *search) begin(row int) []byte {
	s.row, s.err = row, nil
	return s.args[0].TextAt(row)
}

func (s *search) refuse(name string, value int64) {
	s.err = cmp.Or[error](s.err, sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "%s": %d`, name, value))
}

// number reads an optional argument, whose default is its least value.
func (s *search) number(arg int, name string, least int64) int64 {
	n := s.intOr(arg, s.row, least)
	if n < least {
		s.refuse(name, n)
	}
	return n
}

func (s *search) pattern(flagsArg int) (pattern, error) {
	if s.err != nil {
		return pattern{}, s.err
	}
	flags := s.textOr(flagsArg, s.row, nil)
	if slices.Contains(flags, 'g') && s.name != "regexp_replace" {
		return pattern{}, errNotGlobal(s.name)
	}
	return s.compile(s.args[1].TextAt(s.row), flags)
}

// locate finds the group that regexp_substr or regexp_instr asks for, and gives it as a match.
func (s *search) locate(subject []byte, start, n int64, flagsArg int) (regex.Match, error) {
	group := int(s.number(flagsArg+1, "subexpr", 0))
	p, err := s.pattern(flagsArg)
	if err != nil {
		return nil, err
	}
	if group == 1 && p.Groups() == 0 {
		group = 0
	}
	m, err := p.nth(subject, start, n)
	if _, ok := m.Group(subject, group); !ok {
		return nil, err
	}
	return m[2*group:], nil
}

func regexpLike(c *Call) kernel {
	s := newSearch(c, "regexp_like")
	return func(c *Call) {
		eachRow(c, func(row int) (int64, error) {
			subject := s.begin(row)
			p, err := s.pattern(2)
			if err != nil {
				return 0, err
			}
			return p.matches(subject, true)
		})
	}
}

func regexpCount(c *Call) kernel {
	s := newSearch(c, "regexp_count")
	return func(c *Call) {
		eachRow(c, func(row int) (count int64, err error) {
			subject, start := s.begin(row), s.number(2, "start", 1)
			p, err := s.pattern(3)
			if err != nil {
				return 0, err
			}
			err = p.eachMatch(subject, start, func(regex.Match) bool { count++; return true })
			return count, err
		})
	}
}

func regexpSubstr(c *Call) kernel {
	s := newSearch(c, "regexp_substr")
	return func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			subject := s.begin(row)
			m, err := s.locate(subject, s.number(2, "start", 1), s.number(3, "n", 1), 4)
			if m == nil {
				return nil, cmp.Or(err, errNull)
			}
			return append(dst, subject[m[0]:m[1]]...), nil
		})
	}
}

func regexpInstr(c *Call) kernel {
	s := newSearch(c, "regexp_instr")
	return func(c *Call) {
		eachRow(c, func(row int) (int64, error) {
			subject := s.begin(row)
			start, n, edge := s.number(2, "start", 1), s.number(3, "n", 1), s.number(4, "endoption", 0)
			if edge > 1 {
				s.refuse("endoption", edge)
			}
			m, err := s.locate(subject, start, n, 5)
			if m == nil {
				return 0, err
			}
			return length(subject[:m[edge]]) + 1, nil
		})
	}
}

// regexpReplace has the flags straight after the replacement, or else after a start and the number
// of the match to replace, where 0 means all.
func regexpReplace(flagsArg int) perSite {
	return func(c *Call) kernel {
		s := newSearch(c, "regexp_replace")
		return func(c *Call) {
			eachText(c, func(dst []byte, row int) ([]byte, error) {
				subject, start, n := s.begin(row), int64(1), int64(1)
				if flagsArg > 3 {
					start = s.number(3, "start", 1)
				}
				if len(c.args) > 4 {
					n = s.number(4, "n", 0)
				}
				p, err := s.pattern(flagsArg)
				if err != nil {
					return nil, err
				}
				if p.Global() && len(c.args) <= 4 {
					n = 0
				}
				return p.replace(c, dst, subject, c.args[2].TextAt(row), start, n)
			})
		}
	}
}

func (p pattern) replace(c *Call, dst, s, template []byte, start, n int64) ([]byte, error) {
	var copied int
	var seen int64
	var tooLong error
	err := p.eachMatch(s, start, func(m regex.Match) bool {
		if seen++; seen < n {
			return true
		}
		dst, tooLong = c.expand(append(dst, s[copied:m[0]]...), s, template, m)
		copied = m[1]
		return n == 0 && tooLong == nil
	})
	return append(dst, s[copied:]...), cmp.Or(err, tooLong)
}

// expand appends a template, in which \1 to \9 stand for groups and \& for the whole match.
func (c *Call) expand(dst, s, template []byte, m regex.Match) ([]byte, error) {
	for {
		literal, rest, found := bytes.Cut(template, backslash)
		dst = append(dst, literal...)
		piece := backslash
		switch {
		case !found:
			return dst, c.reserve(dst, 0)
		case len(rest) == 0:
		case rest[0] == '\\':
			rest = rest[1:]
		case rest[0] == '&':
			piece, rest = s[m[0]:m[1]], rest[1:]
		case '1' <= rest[0] && rest[0] <= '9':
			piece, _ = m.Group(s, int(rest[0]-'0'))
			rest = rest[1:]
		}
		if err := c.reserve(dst, int64(len(piece))); err != nil {
			return nil, err
		}
		dst, template = append(dst, piece...), rest
	}
}
