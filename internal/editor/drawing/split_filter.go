package drawing

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/sqlfront"
)

// filter adds a Filter. If a filter on the same rows has the opposite predicate, it reuses that one's other port
// instead.
func (s *splitter) filter(in *scope, rows fromRows, predicate string) (fromRows, error) {
	box := Box{Kind: Filter, Modifier: Modifier{Predicate: rows.requalify(predicate)}}
	if isMovingWindow(predicate) && s.mayRetract {
		box.Kind = Expire
	}
	rows.aliasFor(&box)
	for _, other := range s.filters[rows.key()] {
		m := &other.Modifier
		isOpposite := areOpposite(m.Predicate, box.Modifier.Predicate)
		if box.Kind == Filter && slices.Equal(m.Aliases, box.Modifier.Aliases) && !other.results[0].Volatile && !other.mentions.hasQuery() &&
			(isOpposite || s.flipped[other] && sameText(m.Predicate, box.Modifier.Predicate)) {
			s.shared++
			return rows.at(source{other.results[0], other, map[bool]int{true: 1}[isOpposite]}), nil
		}
	}
	out, err := s.add(in, box, rows.source)
	if err != nil && box.Kind == Expire {
		box.Kind = Filter
		out, err = s.add(in, box, rows.source)
	}
	if err == nil && box.Kind == Filter {
		s.filters[rows.key()] = append(s.filters[rows.key()], out.node)
	}
	return rows.at(out), err
}

// negated gives what a predicate is the NOT of.
func negated(predicate string) (string, bool) {
	tokens := sqlfront.Tokens(predicate)
	if terms, isOr := sqlfront.Conjuncts(predicate); len(tokens) < 2 || tokens[0].Key != "not" || isOr || len(terms) > 1 {
		return "", false
	}
	operand := predicate[tokens[1].Start:]
	if tokens[1].Key == "(" && tokens[1].Next == len(tokens) && !isQuery(operand) {
		return predicate[tokens[2].Start:tokens[len(tokens)-2].End], true
	}
	return operand, true
}

// comparison splits a predicate at its outermost operator, if that compares.
func comparison(predicate string) (left, operator, right string) {
	predicate = unbracketed(predicate)
	tree, err := sqlfront.ParseExpression(predicate)
	e := tree.GetAExpr()
	if err != nil || e.GetKind() != pg.A_Expr_Kind_AEXPR_OP || e.Lexpr == nil || e.Lexpr.GetRowExpr() != nil || len(e.Name) > 1 {
		return "", "", ""
	}
	return predicate[:e.Location], last(words(e.Name)), strings.TrimLeft(predicate[e.Location:], "<>=!")
}

var opposites = map[string]string{"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

// areOpposite reports whether each of two predicates is true just where the other is false.
func areOpposite(a, b string) bool {
	negates := func(a, b string) bool {
		operand, ok := negated(unbracketed(a))
		return ok && sameText(unbracketed(operand), unbracketed(b))
	}
	if negates(a, b) || negates(b, a) {
		return true
	}
	aLeft, aOperator, aRight := comparison(a)
	bLeft, bOperator, bRight := comparison(b)
	return bOperator != "" && opposites[aOperator] == bOperator && sameText(aLeft, bLeft) && sameText(aRight, bRight)
}

func readsClock(m mentions) bool {
	return m.bare["now"] || m.bare["current_timestamp"] || m.bare["localtimestamp"] || m.bare["transaction_timestamp"]
}

// isMovingWindow reports whether a term of a predicate looks like ts > now() - d.
func isMovingWindow(predicate string) bool {
	terms, _ := sqlfront.Conjuncts(predicate)
	return slices.ContainsFunc(terms, func(term string) bool {
		if !readsClock(mentionsIn(term)) {
			return false
		}
		_, operator, _ := comparison(term)
		return opposites[operator] != "" && operator != "=" && operator != "<>"
	})
}

// conjunction joins terms with AND.
func conjunction(terms []string) string {
	if len(terms) == 1 {
		return terms[0]
	}
	return strings.Join(mapped(terms, func(term string) string {
		if _, isOr := sqlfront.Conjuncts(term); isOr {
			return "(" + term + ")"
		}
		return term
	}), " AND ")
}
