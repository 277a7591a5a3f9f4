package jsonpath

import (
	"bytes"
	"strings"

	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/jsontext"
)

// truth is ordered so that AND is the lesser of two, and OR the greater.
type truth uint8

const (
	no truth = iota
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (t truth) value() jsonb.Value { return [...]jsonb.Value{jsonb.False, jsonb.Null, jsonb.True}[t] }

// test evaluates a predicate. A Fault in it makes the result unknown, and is not returned.
func (r *Runner) test(s *step, item jsonb.Value, in scope) (result truth, err error) {
	switch s.kind {
	case logic:
		decisive := truthOf(s.name == "||")
		if result, err = r.test(s.left, item, in); err != nil || result == decisive {
			return result, err
		}
		other, err := r.test(s.right, item, in)
		if decisive == yes {
			return max(result, other), err
		}
		return min(result, other), err
	case negation:
		result, err = r.test(s.left, item, in)
		return yes - result, err
	case isUnknown:
		result, err = r.test(s.left, item, in)
		return truthOf(result == unknown), err
	case exists:
		var found bool
		found, err = r.probe(s.left, item, in)
		result = truthOf(found)
	default:
		result, err = r.testPairs(s, item, in)
	}
	if IsFault(err) {
		return unknown, nil
	}
	return result, err
}

// testPairs is true if some pair of the operands' items is. In strict mode, none may be unknown.
func (r *Runner) testPairs(s *step, item jsonb.Value, in scope) (truth, error) {
	defer r.drop(len(r.found))
	lefts, err := r.operand(s.left, item, in, true)
	rights := []jsonb.Value{nil}
	if err == nil && s.right != nil {
		rights, err = r.operand(s.right, item, in, s.name != "starts with")
	}
	if err == nil {
		err = r.charge(len(lefts) * len(rights))
	}
	best := no
	for i := 0; err == nil && i < len(lefts)*len(rights); i++ {
		var result truth
		result, err = r.testPair(s, lefts[i/len(rights)], rights[i%len(rights)])
		if r.strict && result == unknown || !r.strict && result == yes {
			return result, err
		}
		best = max(best, result)
	}
	return best, err
}

func (r *Runner) testPair(s *step, a, b jsonb.Value) (truth, error) {
	switch t := a.Type(); {
	case s.kind == likeRegex && t == jsontext.String:
		matches, err := r.Matches(a.Scalar(), s.name, s.flags)
		return truthOf(matches), err
	case s.kind == likeRegex, s.name == "starts with" && (t != jsontext.String || b.Type() != t):
		return unknown, nil
	case s.name == "starts with":
		return truthOf(bytes.HasPrefix(a.Scalar(), b.Scalar())), nil
	case t != b.Type() && (t == jsontext.Null || b.Type() == jsontext.Null):
		return truthOf(s.name == "!="), nil
	case t != b.Type() || !t.IsScalar():
		return unknown, nil
	case s.name == "!=":
		return truthOf(jsonb.Compare(a, b) != 0), nil
	}
	return truthOf(strings.IndexByte(s.name, "<=>"[jsonb.Compare(a, b)+1]) >= 0), nil
}
