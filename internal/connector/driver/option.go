package driver

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// Option declares an option of a source or a sink. Its checks, its row in the manual and its field in a form all come
// from this.
type Option struct {
	Name string
	Type OptionType
	// Default is written as a user would write it. It is empty if there is none.
	Default  string
	Required bool
	Choices  []string // of a Choice
	// Min and Max bound an Integer, a Duration in microseconds or a Size in bytes, unless both are 0.
	Min, Max int64
	// Fixed says that the connector's progress depends on the value, which therefore cannot be altered.
	Fixed bool
	// HasNames says that the value is taken apart into names, which the catalog and messages show.
	HasNames bool
	// Redact, if not nil, gives the value with the passwords in it hidden.
	Redact func(string) string
	// Doc is whole sentences, in Markdown.
	Doc string
}

// OptionType says how an option's value is read.
type OptionType string

// The types.
const (
	Text     OptionType = "text"
	Password OptionType = "password" // text that is never shown
	Choice   OptionType = "choice"
	Boolean  OptionType = "boolean"
	Integer  OptionType = "integer"
	Duration OptionType = "duration"
	Size     OptionType = "size"
)

// Hidden stands for a password wherever a definition is shown.
const Hidden = "********"

// MayHide reports whether the option's value may be a password, or have one in it.
func (o Option) MayHide() bool { return o.Type == Password || o.Redact != nil }

// MayBeSecret reports whether the option may be given as SECRET name. Conceal could not hide a name, a choice or a number,
// which are shown in other forms than they were written in.
func (o Option) MayBeSecret() bool { return (o.Type == Text || o.Type == Password) && !o.HasNames }

// Show gives a value as it may be shown.
func (o Option) Show(value string) string {
	switch {
	case o.Type == Password:
		return Hidden
	case o.Redact != nil:
		return o.Redact(value)
	}
	return value
}

// Check says what is wrong with a value. It does not quote the value, which may come from a secret.
func (o Option) Check(value string) error {
	n, err := o.Type.parse(value)
	switch {
	case o.Type == Choice && !slices.Contains(o.Choices, strings.ToLower(value)):
		return InvalidOption(o.Name, "must be one of: %s", strings.Join(o.Choices, ", "))
	case err != nil:
		return InvalidOption(o.Name, "must be %s", examples[o.Type])
	case (o.Min != 0 || o.Max != 0) && (n < o.Min || n > o.Max):
		least, most := o.Range()
		return InvalidOption(o.Name, "must be between %s and %s", least, most)
	case value == "" && o.Required:
		return InvalidOption(o.Name, "cannot be empty")
	}
	return nil
}

// Range gives Min and Max as a user would write them, or nothing if the option has no bounds.
func (o Option) Range() (least, most string) {
	if o.Min == 0 && o.Max == 0 {
		return "", ""
	}
	return o.Type.format(o.Min), o.Type.format(o.Max)
}

var examples = map[OptionType]string{
	Boolean: "true or false", Integer: "a whole number", Duration: "a duration, such as '30 seconds'", Size: "a size, such as '16MB'",
}

// parse gives the number that a value stands for, or 0 if the type is a kind of text.
func (t OptionType) parse(value string) (int64, error) {
	switch t {
	case Boolean:
		parsed, err := codec.Parse(types.Bool.Type(), value, nil)
		return parsed.Int, err
	case Integer:
		return strconv.ParseInt(value, 10, 64)
	case Size:
		return bytesize.Parse(value)
	case Duration:
		parsed, err := codec.Parse(types.Interval.Type(), value, nil)
		length, isFixed := parsed.Interval.Duration()
		if err == nil && (!isFixed || length < 0 || length > math.MaxInt64/int64(time.Microsecond)) {
			err = strconv.ErrRange
		}
		return length, err
	}
	return 0, nil
}

func (t OptionType) format(n int64) string {
	switch t {
	case Size:
		return bytesize.Format(n)
	case Duration:
		for _, unit := range []struct {
			name   string
			length int64
		}{{"day", datetime.Day}, {"hour", datetime.Hour}, {"minute", datetime.Minute}, {"second", datetime.Second}} {
			if n == unit.length {
				return "1 " + unit.name
			} else if n > 0 && n%unit.length == 0 {
				return fmt.Sprintf("%d %ss", n/unit.length, unit.name)
			}
		}
		return (time.Duration(n) * time.Microsecond).String()
	}
	return strconv.FormatInt(n, 10)
}

// InvalidOption is the error for an option that has a problem, such as "must be a URL". Its cause is an OptionName.
func InvalidOption(name, problem string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `option "%w" %s`, OptionName(name), fmt.Sprintf(problem, args...))
}

// OptionName is the cause of an error in one option, by which DDL finds where to point.
type OptionName string

func (n OptionName) Error() string { return string(n) }

// Options are the values of one connector's options, which have passed their checks. Secrets have been looked up.
type Options struct {
	Declared []Option
	Given    map[string]string
	Secrets  []string // those of the values that came from secrets
}

// Has reports whether the user gave an option.
func (o Options) Has(name string) bool {
	_, given := o.Given[name]
	return given
}

// Text gives an option's value or default, and "" if it has neither or is not declared. A Choice is in lower case.
func (o Options) Text(name string) string {
	i := slices.IndexFunc(o.Declared, func(option Option) bool { return option.Name == name })
	value, given := o.Given[name]
	switch {
	case i < 0:
		return ""
	case !given:
		return o.Declared[i].Default
	case o.Declared[i].Type == Choice:
		return strings.ToLower(value)
	}
	return value
}

func (o Options) number(name string, t OptionType) int64 {
	n, _ := t.parse(o.Text(name)) // only an option with no value fails
	return n
}

// Bool gives a Boolean option.
func (o Options) Bool(name string) bool { return o.number(name, Boolean) != 0 }

// Int gives an Integer option.
func (o Options) Int(name string) int64 { return o.number(name, Integer) }

// Bytes gives a Size option.
func (o Options) Bytes(name string) int64 { return o.number(name, Size) }

// Duration gives a Duration option.
func (o Options) Duration(name string) time.Duration {
	return time.Duration(o.number(name, Duration)) * time.Microsecond
}
