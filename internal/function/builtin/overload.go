package builtin

import (
	"slices"

	"aurora-sql/internal/value/types"
)

// category is a family of kinds among which PostgreSQL is willing to guess.
type category uint8

const (
	noCategory category = iota
	booleans
	numbers
	characters
	datetimes
	timespans
	arrays
	internals
	networks
	enums
	records
	others // what PostgreSQL calls user-defined
)

func categoryOf(kind types.Kind) category {
	if kind.AsArray().IsArray() {
		return arrays
	}
	if kind == types.OID || kind.IsReference() {
		return numbers
	}
	if kind == types.Char || kind == types.NodeTree {
		return internals
	}
	switch kind {
	case types.Bool:
		return booleans
	case types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric:
		return numbers
	case types.Name, types.Text, types.Bpchar, types.Varchar:
		return characters
	case types.Date, types.Time, types.Timestamp, types.Timestamptz:
		return datetimes
	case types.Interval:
		return timespans
	case types.Inet, types.CIDR:
		return networks
	case types.Enum:
		return enums
	case types.Record:
		return records
	case types.Bytea, types.UUID, types.JSON, types.JSONB, types.JSONPath:
		return others
	}
	return noCategory
}

// preferred is true of the kind in each category that wins a tie.
func preferred(kind types.Kind) bool {
	return kind == types.Bool || kind == types.OID || kind == types.Float8 || kind == types.Text || kind == types.Timestamptz || kind == types.Interval ||
		kind == types.Inet
}

// overloadResolver narrows down the overloads that a call could mean.
type overloadResolver struct {
	candidates [][]types.Kind
	args       []types.Kind
	remaining  []int // indexes of the candidates that remain
}

// bestCandidates follows the chapter "Type Conversion" of PostgreSQL's manual. It gives no index if
// nothing fits, and several if the call is ambiguous.
func bestCandidates(candidates [][]types.Kind, given []types.Type) []int {
	args := kindsOf(given)
	if exact := indexOf(candidates, args); exact >= 0 && !slices.Contains(args, types.Enum) {
		return []int{exact}
	}
	c := overloadResolver{candidates: candidates, args: args}
	for i, declared := range candidates {
		if !slices.EqualFunc(args, declared, coercible) {
			continue
		}
		if _, agree := commonElement(declared, given); agree {
			c.remaining = append(c.remaining, i)
		}
	}
	c.keepMost(func(arg, declared types.Kind) bool { return arg == declared })
	c.keepMost(func(arg, declared types.Kind) bool {
		return arg == declared || preferred(declared) && categoryOf(arg) == categoryOf(declared)
	})
	c.guessCategories()
	c.guessFromKnownArguments()
	return c.remaining
}

// keepMost keeps the candidates that suit the most arguments.
func (c *overloadResolver) keepMost(suits func(arg, declared types.Kind) bool) {
	var best []int
	most := 0
	for _, candidate := range c.remaining {
		score := 0
		for i, arg := range c.args {
			score += int(truth(suits(arg, c.candidates[candidate][i])))
		}
		if score > most {
			best, most = nil, score
		}
		if score == most {
			best = append(best, candidate)
		}
	}
	c.remaining = best
}

// guessCategories takes each unknown argument for a string if some candidate does, or else for
// what all candidates agree on, and then favors the preferred kind.
func (c *overloadResolver) guessCategories() {
	kept := slices.Clone(c.remaining)
	for i, arg := range c.args {
		if arg != types.Unknown || len(c.remaining) < 2 {
			continue
		}
		offered := func(test func(types.Kind) bool) bool {
			return slices.ContainsFunc(c.remaining, func(candidate int) bool { return test(c.candidates[candidate][i]) })
		}
		guess := categoryOf(c.candidates[c.remaining[0]][i])
		if offered(func(kind types.Kind) bool { return categoryOf(kind) == characters }) {
			guess = characters
		} else if offered(func(kind types.Kind) bool { return categoryOf(kind) != guess }) {
			return
		}
		choosy := offered(func(kind types.Kind) bool { return categoryOf(kind) == guess && preferred(kind) })
		kept = slices.DeleteFunc(kept, func(candidate int) bool {
			kind := c.candidates[candidate][i]
			return categoryOf(kind) != guess || choosy && !preferred(kind)
		})
	}
	if len(kept) > 0 {
		c.remaining = kept
	}
}

// guessFromKnownArguments takes unknown arguments to be of the one kind that all the others have,
// if that leaves a single candidate.
func (c *overloadResolver) guessFromKnownArguments() {
	known := slices.Compact(slices.DeleteFunc(slices.Clone(c.args), func(kind types.Kind) bool { return kind == types.Unknown }))
	if len(known) != 1 {
		return
	}
	kept := slices.DeleteFunc(slices.Clone(c.remaining), func(candidate int) bool {
		return slices.ContainsFunc(c.candidates[candidate], func(kind types.Kind) bool { return !coercible(known[0], kind) })
	})
	if len(kept) == 1 {
		c.remaining = kept
	}
}
