// Package qos is the utility curves of quality of service: what a query says its output is worth, by its delay,
// by the share of it that is delivered, and by the values in a row. Packages exec/schedule and exec/shed act on them.
package qos

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
)

// maxPoints keeps a curve cheap enough to evaluate for each row.
const maxPoints = 100

// Spec is what a query says its output is worth. Each curve is empty if it says nothing.
type Spec struct {
	Latency Curve  `json:"latency,omitempty"` // by delay, in microseconds
	Loss    Curve  `json:"loss,omitempty"`    // by percent delivered; it permits shedding
	Value   Curve  `json:"value,omitempty"`   // by a row's Column
	Column  string `json:"column,omitempty"`
}

// Curve is points in ascending order, joined by straight lines, and level beyond its ends.
type Curve []Point

// Point is the utility, from 0 to 1, at some place.
type Point struct {
	X       float64 `json:"x"`
	Utility float64 `json:"utility"`
}

// At is the utility at a place. An empty curve has 1 everywhere.
func (c Curve) At(x float64) float64 {
	if len(c) == 0 {
		return 1
	}
	for i, p := range c {
		if x > p.X || math.IsNaN(x) { // which PostgreSQL sorts last
			continue
		}
		if i == 0 {
			return p.Utility
		}
		before := c[i-1]
		return before.Utility + (p.Utility-before.Utility)*(x-before.X)/(p.X-before.X)
	}
	return c[len(c)-1].Utility
}

// Utility is what an output is worth at some delay, with some share of its value delivered.
func (s Spec) Utility(delay int64, delivered float64) float64 {
	return s.Latency.At(float64(delay)) * s.Loss.At(100*delivered)
}

// Patience is the delay that the output can bear: the end of its plateau.
func (s Spec) Patience() int64 {
	const least, usual = 50 * datetime.Millisecond, datetime.Second
	for i := 1; i < len(s.Latency); i++ {
		if fall := s.Latency[i]; fall.Utility < s.Latency[0].Utility {
			return max(least, int64(s.Latency[i-1].X), int64(fall.X)/10)
		}
	}
	return usual
}

// Urgency is how fast the output is about to lose utility, for each second, if it has been waiting for so long.
func (s Spec) Urgency(delay int64) float64 {
	ahead := s.Patience() / 2
	return (s.Latency.At(float64(delay)) - s.Latency.At(float64(delay+ahead))) / float64(ahead) * float64(datetime.Second)
}

// Set reads one of the options qos_latency, qos_loss and qos_value. The word off removes a curve.
func (s *Spec) Set(option, text string) (err error) {
	if strings.EqualFold(strings.TrimSpace(text), "off") {
		text = ""
	} else if strings.TrimSpace(text) == "" {
		return invalid(option, "it has no points")
	}
	switch option {
	case "qos_latency":
		s.Latency, err = parseCurve(option, text, parseDelay, -1)
	case "qos_loss":
		s.Loss, err = parseCurve(option, text, parsePercent, +1)
	default:
		var points string
		if s.Column, points = cutColumn(text); text != "" && strings.TrimSpace(points) == "" {
			return invalid(option, "it needs a column, and then points")
		}
		s.Value, err = parseCurve(option, points, parseNumber, 0)
	}
	return err
}

func cutColumn(text string) (column, rest string) {
	text = strings.TrimSpace(text)
	if end := strings.LastIndex(text, `"`); end > 0 && text[0] == '"' {
		return strings.ReplaceAll(text[1:end], `""`, `"`), text[end+1:]
	}
	column, rest, _ = strings.Cut(text, " ")
	return strings.ToLower(column), rest
}

var examples = map[string]string{
	"qos_latency": "0 ms:1, 200 ms:1, 2 s:0", "qos_loss": "100:1, 50:0.8, 0:0", "qos_value": "temp 0:0.1, 80:0.1, 90:1",
}

func invalid(option, format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for option "%s": `+format, append([]any{option}, args...)...).
		WithHint("Write points as in '%s', with utilities from 0 to 1.", examples[option])
}

// parseCurve takes points in any order. Their utility must not go against a trend of +1 or -1.
func parseCurve(option, text string, parseX func(string) (float64, bool), trend float64) (c Curve, err error) {
	if text == "" {
		return nil, nil
	}
	for item := range strings.SplitSeq(text, ",") {
		colon := strings.LastIndex(item, ":")
		x, xOK := parseX(strings.TrimSpace(item[:max(colon, 0)]))
		utility, ok := parseNumber(strings.TrimSpace(item[colon+1:]))
		if !xOK || !ok || utility < 0 || utility > 1 {
			return nil, invalid(option, "%q is not a point", strings.TrimSpace(item))
		}
		if c = append(c, Point{x, utility}); len(c) > maxPoints {
			return nil, invalid(option, "it has more than %d points", maxPoints)
		}
	}
	slices.SortFunc(c, func(a, b Point) int { return cmp.Compare(a.X, b.X) })
	for i := 1; i < len(c); i++ {
		switch {
		case c[i].X == c[i-1].X:
			return nil, invalid(option, "two points are at the same place")
		case (c[i].Utility-c[i-1].Utility)*trend < 0:
			return nil, invalid(option, "a worse service cannot be worth more")
		}
	}
	return c, nil
}

func parseNumber(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && math.Abs(x) < math.MaxFloat64/2
}

func parsePercent(text string) (float64, bool) {
	x, ok := parseNumber(strings.TrimSuffix(text, "%"))
	return x, ok && x >= 0 && x <= 100
}

func parseDelay(text string) (float64, bool) {
	d, err := datetime.ParseInterval([]byte(text))
	micros := float64(d.Micros) + float64(d.Days)*float64(datetime.Day)
	return micros, err == nil && text != "" && d.Months == 0 && micros >= 0 && micros < 1<<60
}

// Options gives the text of each option that is set, as Set reads it.
func (s Spec) Options() (options [][2]string) {
	number := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	add := func(name, prefix string, c Curve, x func(float64) string) {
		points := make([]string, len(c))
		for i, p := range c {
			points[i] = x(p.X) + ":" + number(p.Utility)
		}
		if len(c) > 0 {
			options = append(options, [2]string{name, prefix + strings.Join(points, ", ")})
		}
	}
	add("qos_latency", "", s.Latency, func(x float64) string { return number(x/1000) + " ms" })
	add("qos_loss", "", s.Loss, number)
	column := s.Column
	if strings.ContainsAny(column, ` "`) || column != strings.ToLower(column) {
		column = `"` + strings.ReplaceAll(column, `"`, `""`) + `"`
	}
	add("qos_value", column+" ", s.Value, number)
	return options
}
