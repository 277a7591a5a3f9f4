package load

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"aurora-sql/internal/datetime"
	"aurora-sql/internal/tabular"
	"aurora-sql/internal/types"
)

// converter writes a cell as the server reads its column. An empty result with no error is NULL,
// except in text.
type converter func(cell tabular.Cell) (string, error)

// converterFor settles how the values of a column are read.
func (j *job) converterFor(c *column, kind types.Kind) (converter, error) {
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
		return typed(func(text string, _ tabular.Kind) (string, error) { return text, nil }), nil
	}
	return func(cell tabular.Cell) (string, error) {
		if strings.Contains(cell.Text, "\x00") {
			return "", errors.New("has a NUL character, which text cannot hold")
		}
		return norm.NFC.String(cell.Text), nil
	}, nil
}

func isNumber(kind types.Kind) bool {
	return kind.IsInteger() || kind == types.Numeric || kind == types.Float4 || kind == types.Float8
}

func isTime(kind types.Kind) bool { return kind.IsTimestamp() || kind == types.Date }

// typed takes the spaces off a value, and a word such as n/a for NULL.
func typed(convert func(text string, kind tabular.Kind) (string, error)) converter {
	return func(cell tabular.Cell) (string, error) {
		if text := strings.TrimSpace(cell.Text); !isBlank(text) {
			return convert(text, cell.Kind)
		}
		return "", nil
	}
}

func numberConverter(convention int, whole bool) func(string, tabular.Kind) (string, error) {
	return func(text string, kind tabular.Kind) (string, error) {
		number, ok := text, kind == tabular.Number
		if !ok {
			number, ok = readNumber(text, convention)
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

func (j *job) timeConverter(c *column, kind types.Kind) (func(string, tabular.Kind) (string, error), error) {
	order, err := j.survey.dateOrder(c)
	spell := func(text string, _ tabular.Kind) (string, bool) { return spellDate(text, order) }
	if convention := c.numbers.best(); c.values > 0 && c.numbers.fitsAll() {
		e := j.survey.epoch(c, convention)
		if e == nil {
			return nil, tabular.Faultf("column %q has numbers for times, and their size does not say what they count: pass --epoch seconds, milliseconds, microseconds, nanoseconds or spreadsheet", c.name)
		}
		number := numberConverter(convention, false)
		spell = func(text string, kind tabular.Kind) (string, bool) {
			count, err := number(text, kind)
			if value, _ := strconv.ParseFloat(count, 64); err != nil || j.Epoch == "" && (value < e.low || value > e.high) {
				return "", false
			}
			return e.spell(count)
		}
	}
	return func(text string, cellKind tabular.Kind) (string, error) {
		spelled, ok := spell(text, cellKind)
		instant, err := datetime.ParseTimestamptz([]byte(spelled), j.survey.zone)
		if !ok || err != nil {
			return "", errors.New("is not a date or time like the others: see --date-order, --epoch and --null")
		}
		return j.writeTime(spelled, instant, kind)
	}, err
}

func (j *job) writeTime(spelled string, instant int64, kind types.Kind) (string, error) {
	if kind == types.Timestamptz {
		return string(datetime.AppendTimestamptz(nil, instant, utc)), nil
	}
	// The server would drop an offset, and so misplace the time.
	zone := j.survey.zone
	if inUTC, _ := datetime.ParseTimestamptz([]byte(spelled), utc); !hasOffset(spelled, inUTC) {
		instant, zone = inUTC, utc
	}
	local, err := zone.ToLocal(instant)
	if kind == types.Date && local%datetime.Day != 0 {
		return "", errors.New("has a time of day, which a date column would lose")
	}
	return string(datetime.AppendTimestamp(nil, local)), err
}

var elsewhere = datetime.FixedZone(datetime.Hour)

func hasOffset(spelled string, inUTC int64) bool {
	instant, _ := datetime.ParseTimestamptz([]byte(spelled), elsewhere)
	return instant == inUTC
}

func toJSON(cell tabular.Cell) (string, error) {
	if cell.Kind != tabular.String {
		return cell.Text, nil
	}
	quoted, err := json.Marshal(cell.Text)
	return string(quoted), err
}

// toArray takes PostgreSQL's form, or JSON's.
func toArray(array string, _ tabular.Kind) (string, error) {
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
