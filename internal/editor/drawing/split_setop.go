package drawing

import (
	"slices"
	"strings"

	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func (s *splitter) setOperation(in *scope, o *sqlfront.Outline) (out source, err error) {
	hints, err := s.typesForLiterals(in, o)
	if err != nil {
		return out, err
	}
	branches := make([]source, len(o.Branches))
	for i, branch := range o.Branches {
		var own []translate.Column
		if hasUntypedLiteral(branch) {
			own = hints
		}
		if branches[i], err = s.query(in, branch, own); err != nil {
			return out, err
		}
	}
	box := Box{Kind: Kind(o.Operator), Modifier: Modifier{All: o.All && o.Operator != "union"}}
	if out, err = s.add(in, box, branches...); err != nil || box.Kind != Union || o.All {
		return out, err
	}
	return s.add(in, Box{Kind: Distinct}, out)
}

// typesForLiterals returns the column types of a whole set operation, if a branch has a bare NULL or string. Such a
// literal takes its type from the other branches, but in a box of its own it would be text.
func (s *splitter) typesForLiterals(in *scope, o *sqlfront.Outline) ([]translate.Column, error) {
	if !slices.ContainsFunc(o.Branches, hasUntypedLiteral) {
		return nil, nil
	}
	defer s.rollBack(len(s.sheet.nodes))
	operator := " " + o.Operator + " "
	if o.All {
		operator += "all "
	}
	all, err := s.whole(in, strings.Join(o.Branches, operator))
	if err != nil {
		return nil, err
	}
	return all.visible(), nil
}

func hasUntypedLiteral(query string) bool {
	o := sqlfront.OutlineOf(query)
	if o.Operator == "" && len(o.Branches) == 1 {
		return hasUntypedLiteral(o.Branches[0])
	}
	return !o.Distinct && slices.ContainsFunc(o.Targets, func(t sqlfront.Target) bool { return isUntypedLiteral(t.Expression) })
}

func isUntypedLiteral(text string) bool {
	text = unbracketed(text)
	tokens := sqlfront.Tokens(text)
	return len(tokens) == 1 && (tokens[0].Key == "null" || strings.HasSuffix(text, "'") || strings.HasSuffix(text, "$") && tokens[0].Name == "")
}
