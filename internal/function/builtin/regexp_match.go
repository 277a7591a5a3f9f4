package builtin

import (
	"bytes"
	"cmp"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/regex"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// pattern is a compiled regular expression.
type pattern struct{ *regex.Pattern }

func compilePattern(c *Call, source, flags string) (pattern, error) {
	p, err := regex.Compile(source, flags, c.asciiOnly, c.spend)
	return pattern{p}, err
}

// patternCache is memo for a pattern and its flags.
func patternCache(c *Call) func(source, flags []byte) (pattern, error) {
	compile := memo(func(key string) (pattern, error) {
		flags, source, _ := bytes.Cut([]byte(key), []byte{0})
		return compilePattern(c, string(source), string(flags))
	})
	var key []byte
	return func(source, flags []byte) (pattern, error) {
		key = append(append(append(key[:0], flags...), 0), source...)
		return compile(key)
	}
}

// eachMatch visits the matches from a character on, counted from 1, until visit returns false.
func (p pattern) eachMatch(s []byte, start int64, visit func(regex.Match) bool) error {
	if start > 1 && start > length(s)+1 {
		return nil
	}
	return p.Each(s, advance(s, start-1), visit)
}

// nth gives a match, counted from 1, or nil.
func (p pattern) nth(s []byte, start, n int64) (found regex.Match, err error) {
	err = p.eachMatch(s, start, func(m regex.Match) bool {
		if n--; n == 0 {
			found = m
		}
		return n > 0
	})
	return found, err
}

func errNotGlobal(function string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `%s() does not support the "global" option`, function)
}

// regexpListFunctions lists those that give arrays or sets.
func regexpListFunctions() (list []function) {
	texts := types.Text.Array()
	for _, f := range []function{
		def("regexp_match", texts, perSite(regexpMatch), text, text, text),
		defSet("regexp_matches", texts, regexpMatches, text, text, text),
		def("regexp_split_to_array", texts, piecesToArray(regexpSplit("regexp_split_to_array")), text, text, text),
		defSet("regexp_split_to_table", text, piecesToTable(regexpSplit("regexp_split_to_table")), text, text, text),
	} {
		list = append(list, withOptional(2, f.lettered())...)
	}
	return list
}

// appendGroups appends the array of a match's groups, or of the whole match if there are none.
func (p pattern) appendGroups(c *Call, dst, s []byte, m regex.Match) ([]byte, error) {
	start := len(dst)
	for group := min(p.Groups(), 1); group <= p.Groups(); group++ {
		if found, ok := m.Group(s, group); ok {
			dst = array.AppendText(dst, found)
		} else {
			dst = array.AppendNull(dst)
		}
		if err := c.reserve(dst[:start], int64(len(dst)-start)); err != nil {
			return dst[:start], err
		}
	}
	return dst, nil
}

func regexpMatch(c *Call) kernel {
	s := newSearch(c, "regexp_match")
	return func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			subject := s.begin(row)
			p, err := s.pattern(2)
			if err != nil {
				return nil, err
			}
			m, err := p.First(subject)
			if m == nil {
				return nil, cmp.Or(err, errNull)
			}
			return p.appendGroups(c, dst, subject, m)
		})
	}
}

func flagsAt(args []*Operand, row int) []byte {
	if len(args) > 2 {
		return args[2].TextAt(row)
	}
	return nil
}

func regexpMatches(s *SetCall) generator {
	c := s.meter()
	compile := patternCache(c)
	return materialized(func(s *SetCall, row int, out []*train.Vector) error {
		subject := s.args[0].TextAt(row)
		p, err := compile(s.args[1].TextAt(row), flagsAt(s.args, row))
		if err != nil {
			return err
		}
		var tooLong error
		err = p.Each(subject, 0, func(m regex.Match) bool {
			out[0].Bytes, tooLong = p.appendGroups(c, out[0].Bytes, subject, m)
			out[0].EndText()
			return p.Global() && tooLong == nil
		})
		return cmp.Or(err, tooLong)
	})(s)
}

// regexpSplit ignores an empty match at either end of the string, or straight after another match.
func regexpSplit(name string) func(*Call) splitter {
	return func(c *Call) splitter {
		compile := patternCache(c)
		return func(args []*Operand, row int, pieces *train.Vector) error {
			subject, flags := args[0].TextAt(row), flagsAt(args, row)
			if slices.Contains(flags, 'g') {
				return errNotGlobal(name)
			}
			p, err := compile(args[1].TextAt(row), flags)
			if err != nil {
				return err
			}
			taken := 0
			err = p.Each(subject, 0, func(m regex.Match) bool {
				if m[0] < len(subject) && m[1] > taken {
					pieces.AppendText(subject[taken:m[0]])
					taken = m[1]
				}
				return true
			})
			pieces.AppendText(subject[taken:])
			return err
		}
	}
}
