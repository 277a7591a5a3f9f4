package load

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"aurora-sql/internal/client/tabular"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// converter rewrites a cell in the form that the server expects for its column. An empty result with no error is NULL,
// except in text.
type converter func(cell tabular.Cell, place tabular.Place) (string, error)

// converterFor chooses the converter for a column.
func (j *job) converterFor(c *column, kind types.Kind) (converter, error) {
	if exact := exactConverter(c.stated, kind); exact != nil {
		return exact, nil
	}
	switch name := kind.ShortName(); {
	case isNumber(kind):
		convention, err := j.survey.convention(c, kind.IsInteger())
		return typed(numberConverter(convention, kind.IsInteger())), err
	case isTime(kind):
		convert, err := j.timeConverter(c, kind)
		return typed(convert), err
	case name == "json" || name == "jsonb":
		return toJSON, nil
	case kind.IsArray():
		return typed(toArray), nil
	case !kind.IsString() && name != "bytea":
		return typed(func(cell tabular.Cell, _ tabular.Place) (string, error) { return cell.Text, nil }), nil
	}
	return toText, nil
}

// toText joins accents to their letters, which macOS stores apart, and changes nothing else.
func toText(cell tabular.Cell, _ tabular.Place) (string, error) {
	if strings.Contains(cell.Text, "\x00") {
		return "", errors.New("has a NUL character, which text cannot hold")
	}
	if norm.NFC.QuickSpanString(cell.Text) == len(cell.Text) {
		return cell.Text, nil
	}
	var text strings.Builder
	for rest := cell.Text; rest != ""; {
		letter := rest[:norm.NFC.NextBoundaryInString(rest, true)]
		if composed := norm.NFC.String(letter); utf8.RuneCountInString(composed) < utf8.RuneCountInString(letter) {
			text.WriteString(composed)
		} else {
			text.WriteString(letter) // NFC would also replace characters, such as the ohm sign by an omega
		}
		rest = rest[len(letter):]
	}
	return text.String(), nil
}

func isNumber(kind types.Kind) bool {
	return kind.IsInteger() || kind == types.Numeric || kind == types.Float4 || kind == types.Float8
}

func isTime(kind types.Kind) bool { return kind.IsTimestamp() || kind == types.Date }

// typed wraps a converter so that it trims spaces, and treats a word such as n/a as NULL.
func typed(convert converter) converter {
	return func(cell tabular.Cell, place tabular.Place) (string, error) {
		if cell.Text = strings.TrimSpace(cell.Text); !isBlank(cell.Text) {
			return convert(cell, place)
		}
		return "", nil
	}
}

func numberConverter(convention int, whole bool) converter {
	return func(cell tabular.Cell, _ tabular.Place) (string, error) {
		number, ok := cell.Text, cell.Kind == tabular.Number
		if !ok {
			number, ok = readNumber(cell.Text, convention)
		}
		switch {
		case !ok:
			return "", fmt.Errorf("is not a number with a decimal %s: see --decimal and --null", []string{"point", "comma"}[convention])
		case whole:
			return wholeNumber(number), nil
		}
		return number, nil
	}
}

func (j *job) timeConverter(c *column, kind types.Kind) (converter, error) {
	normalize, err := j.timeNormalizer(c)
	if c.sent == nil {
		c.sent = new(j.survey.newRepeatedHour())
	}
	return func(cell tabular.Cell, place tabular.Place) (string, error) {
		normalized, ok := normalize(cell)
		normalized, unclear := withOffset(normalized, j.survey.zone)
		instant, err := datetime.ParseTimestamptz([]byte(normalized), j.survey.zone)
		switch {
		case !ok || err != nil:
			return "", errors.New("is not a date or time like the others: see --date-order, --epoch and --null")
		case unclear != nil:
			return "", unclear
		case kind != types.Timestamptz:
			return j.writeLocalTime(normalized, instant, kind)
		}
		if instant, ok = c.sent.place(normalized, instant, example{place, cell.Text}); !ok {
			return "", c.sent.ambiguity()
		}
		return string(datetime.AppendTimestamptz(nil, instant, utc)), nil
	}, err
}

// timeNormalizer decides whether a column has dates or counts since an epoch, and returns a function that rewrites them
// in a form that PostgreSQL reads.
func (j *job) timeNormalizer(c *column) (func(tabular.Cell) (string, bool), error) {
	convention := c.numbers.best()
	if 2*c.numbers.readings[convention].fits <= c.values {
		order, err := j.survey.dateOrder(c)
		return func(cell tabular.Cell) (string, bool) { return normalizeDate(cell.Text, order) }, err
	}
	e := j.survey.epoch(c, convention)
	if e == nil {
		return nil, tabular.Faultf("column %q has numbers for times, and their size does not say what they count: pass --epoch seconds, milliseconds, microseconds, nanoseconds or spreadsheet", c.name)
	}
	number := numberConverter(convention, false)
	return func(cell tabular.Cell) (string, bool) {
		count, err := number(cell, tabular.Place{})
		if value, _ := strconv.ParseFloat(count, 64); err != nil || j.Epoch == "" && (value < e.low || value > e.high) {
			return "", false
		}
		return e.format(count)
	}, nil
}

// writeLocalTime writes a value for a timestamp or a date.
func (j *job) writeLocalTime(normalized string, instant int64, kind types.Kind) (string, error) {
	// The server would drop an offset, and so misplace the time.
	zone := j.survey.zone
	if inUTC, _ := datetime.ParseTimestamptz([]byte(normalized), utc); !hasOffset(normalized, inUTC) {
		instant, zone = inUTC, utc
	}
	local, err := zone.ToLocal(instant)
	if kind == types.Date && local%datetime.Day != 0 {
		return "", errors.New("has a time of day, which a date column would lose")
	}
	return string(datetime.AppendTimestamp(nil, local)), err
}

var elsewhere = datetime.FixedZone(datetime.Hour)

func hasOffset(normalized string, inUTC int64) bool {
	instant, _ := datetime.ParseTimestamptz([]byte(normalized), elsewhere)
	return instant == inUTC
}

func toJSON(cell tabular.Cell, _ tabular.Place) (string, error) {
	if cell.Kind != tabular.String {
		return cell.Text, nil
	}
	quoted, err := json.Marshal(cell.Text)
	return string(quoted), err
}

// toArray takes PostgreSQL's form, or JSON's.
func toArray(cell tabular.Cell, _ tabular.Place) (string, error) {
	array := cell.Text
	if !strings.HasPrefix(array, "[") {
		return array, nil
	}
	var items []json.RawMessage
	if err := json.Unmarshal([]byte(array), &items); err != nil {
		return "", errors.New("is not an array")
	}
	elements := make([]string, len(items))
	for i, item := range items {
		text := string(item)
		if elements[i] = "NULL"; !bytes.Equal(item, []byte("null")) {
			_ = json.Unmarshal(item, &text) // anything but a string stays as it is written
			elements[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
		}
	}
	return "{" + strings.Join(elements, ",") + "}", nil
}
