package option

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

const (
	minRate, maxRate = 1e-6, 1e9
	defaultVariance  = 0.1
	maxVariance      = 100
)

// SetConnector applies options to a generator, or to a sink into a stream.
func (p Parser) SetConnector(relation *catalog.Relation, options []sqlfront.Option) error {
	if relation.Kind == catalog.Sink {
		if len(options) > 0 {
			return errOption(options[0], "is not recognized").WithHint("A sink into a stream has no options.")
		}
		return nil
	}
	g := &relation.Connector.Generator
	for _, option := range options {
		if err := p.setGenerator(g, option); err != nil {
			return sqlerr.From(err).At(option.Location)
		}
	}
	variance := slices.IndexFunc(options, func(o sqlfront.Option) bool { return o.Name == "variance" })
	switch {
	case g.Rate == 0:
		return sqlerr.New(sqlerr.InvalidParameterValue, `a generator needs the option "rate"`).WithHint("Add WITH (rate = 100) for 100 rows a second.")
	case !g.Arrivals.TakesVariance() && variance >= 0:
		return errOption(options[variance], "does not apply to %s arrivals", g.Arrivals).WithHint("Add arrivals = 'normal' or 'uniform'.")
	case !g.Arrivals.TakesVariance():
		g.Variance = 0
	case g.Variance == 0 && variance < 0 && slices.ContainsFunc(options, func(o sqlfront.Option) bool { return o.Name == "arrivals" }):
		g.Variance = defaultVariance
	}
	return nil
}

func (p Parser) setGenerator(g *catalog.Generator, option sqlfront.Option) (err error) {
	if option.Secret != nil {
		return errOption(option, "of a generator cannot be a secret")
	}
	switch option.Name {
	case "rate":
		g.Rate, err = numberOption[float64](p, option, minRate, maxRate)
	case "variance":
		g.Variance, err = numberOption[float64](p, option, 0, maxVariance)
	case "sources":
		g.Sources, err = numberOption[int64](p, option, 1, math.MaxInt32)
	case "seed":
		g.Seed, err = numberOption[int64](p, option, math.MinInt64, math.MaxInt64)
	case "rows":
		if g.Rows = 0; !strings.EqualFold(option.Text, "off") {
			g.Rows, err = numberOption[int64](p, option, 1, math.MaxInt64)
		}
	case "arrivals":
		g.Arrivals = catalog.Arrivals(strings.ToLower(option.Text))
		if g.Arrivals != catalog.Periodic && g.Arrivals != catalog.Poisson && !g.Arrivals.TakesVariance() {
			return errOption(option, "must be periodic, poisson, normal or uniform")
		}
	default:
		return errOption(option, "is not recognized").WithHint("The options of a generator are: rate, arrivals, variance, rows, sources, seed.")
	}
	return err
}

func errOption(option sqlfront.Option, problem string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" %s`, option.Name, fmt.Sprintf(problem, args...)).At(option.Location)
}

func numberOption[T int64 | float64](p Parser, option sqlfront.Option, least, most T) (T, error) {
	if option.Value == nil {
		return 0, errOption(option, "needs a value")
	}
	kind := types.Int8
	if _, isFloat := any(least).(float64); isFloat {
		kind = types.Float8
	}
	value, err := translate.Constant(option.Value, kind.Type(), p.environment())
	n := T(value.Int)
	if kind == types.Float8 {
		n = T(value.Float)
	}
	if inRange := n >= least && n <= most; err == nil && (value.Null || !inRange) {
		err = errOption(option, "must be between %v and %v", least, most)
	}
	return n, err
}
