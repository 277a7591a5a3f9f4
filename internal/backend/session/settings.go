package session

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// What the server says of itself. Clients choose their catalog queries by the version.
const (
	serverVersion    = "15.0"
	serverVersionNum = "150000"
)

// settings are the run-time parameters. They are copied to be changed, so that a transaction can
// keep the old ones.
type settings struct {
	changed map[string]string // by lower-case name, in the form that SHOW gives

	identity                                           access.Identity
	path                                               catalog.Path
	zone                                               *datetime.Zone
	style                                              codec.Style
	statementTimeout                                   time.Duration // 0 for none
	lockTimeout, idleTimeout, idleInTransactionTimeout time.Duration // likewise
	fetchTimeout                                       time.Duration // negative for none
	history                                            bool
	synchronous                                        bool
	showsNotices, showsWarnings                        bool
	defaultMode                                        transactionMode
}

type transactionMode struct {
	isolation string
	readOnly  bool
}

const (
	readCommitted  = "read committed"
	repeatableRead = "repeatable read"
)

var initialSettings = settings{
	fetchTimeout: -1, synchronous: true, showsNotices: true, showsWarnings: true,
	defaultMode: transactionMode{isolation: readCommitted},
}

func findParameter(name string) *parameter {
	for i := range parameters {
		if strings.EqualFold(parameters[i].name, name) {
			return &parameters[i]
		}
	}
	return nil
}

func errUnknownParameter(name string) error {
	return sqlerr.New(sqlerr.UndefinedObject, `unrecognized configuration parameter "%s"`, name)
}

func (s settings) lookup(name string) (string, bool) {
	if value, ok := s.changed[strings.ToLower(name)]; ok {
		return value, true
	}
	if p := findParameter(name); p != nil {
		return p.initial, true
	}
	return "", false
}

func (s settings) get(name string) string {
	value, _ := s.lookup(name)
	return value
}

// with returns the settings with one changed. As in PostgreSQL, a name with a dot is the user's own.
func (s settings) with(name, value string) (settings, error) {
	p, key := findParameter(name), strings.ToLower(name)
	switch {
	case p == nil && (!strings.Contains(name, ".") || strings.HasPrefix(key, "aurora.")):
		return s, errUnknownParameter(name)
	case p != nil && p.apply == nil:
		return s, sqlerr.New(sqlerr.CannotChangeParameter, `parameter "%s" cannot be changed`, p.name)
	case p != nil:
		shown, err := p.apply(&s, value)
		if err != nil {
			return s, invalidValue(p.name, value, err)
		}
		value = shown
	}
	changed := map[string]string{}
	maps.Copy(changed, s.changed)
	changed[key] = value
	s.changed = changed
	return s, nil
}

// These stand for the errors that invalidValue words.
var (
	errInvalidValue     = sqlerr.New(sqlerr.InvalidParameterValue, "invalid value")
	errUnsupportedValue = sqlerr.New(sqlerr.FeatureNotSupported, "unsupported value")
)

func invalidValue(name, value string, cause error) error {
	err := *sqlerr.From(cause)
	err.Message += ` for parameter "` + name + `": "` + value + `"`
	return &err
}

func oneOf(value string, choices ...string) (string, error) {
	if value = strings.ToLower(value); slices.Contains(choices, value) {
		return value, nil
	}
	return "", errInvalidValue.WithHint("Available values: %s.", strings.Join(choices, ", "))
}

func applyEncoding(_ *settings, value string) (string, error) {
	switch strings.NewReplacer("-", "", "_", "", "'", "").Replace(strings.ToUpper(value)) {
	case "UTF8", "UNICODE":
		return "UTF8", nil
	case "SQLASCII": // which means no conversion
		return "SQL_ASCII", nil
	}
	return "", errUnsupportedValue.WithHint("Set the client's encoding to UTF8.")
}

func applySearchPath(s *settings, value string) (string, error) {
	schemas, ok := sqlfront.SplitNames(value, ",")
	if !ok && value != `""` {
		return "", errInvalidValue.WithDetail("List syntax is invalid.")
	}
	s.path = catalog.NewPath(schemas)
	return value, nil
}

func applySynchronous(s *settings, value string) (string, error) {
	if shown, err := oneOf(value, "local", "remote_write", "remote_apply"); err == nil {
		s.synchronous = true
		return shown, nil
	}
	var err error
	s.synchronous, err = parseBool(value)
	return onOff(s.synchronous), err
}

func applyFetchTimeout(s *settings, value string) (_ string, err error) {
	if strings.EqualFold(value, "off") {
		s.fetchTimeout = -1
		return "off", nil
	}
	s.fetchTimeout, err = parseTimeout(value)
	return formatTimeout(s.fetchTimeout), err
}

func parseIsolation(value string) (string, error) {
	if strings.EqualFold(value, "serializable") {
		return "", errUnsupportedValue.WithHint("The strictest level is repeatable read.")
	}
	return oneOf(value, "read uncommitted", readCommitted, repeatableRead)
}

func parseBool(value string) (bool, error) {
	parsed, err := codec.Parse(types.Bool.Type(), value, nil)
	if err != nil {
		return false, errInvalidValue.WithHint("The value must be on or off.")
	}
	return parsed.Int != 0, nil
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// parseTimeout reads a number of milliseconds or an interval.
func parseTimeout(value string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		value += " ms"
	}
	parsed, err := codec.Parse(types.Interval.Type(), value, nil)
	interval := parsed.Interval
	millis := math.Round((float64(interval.Micros) + float64(interval.Days)*float64(datetime.Day)) / 1000)
	if err != nil || interval.Months != 0 || millis < 0 || millis > math.MaxInt32 {
		return 0, errInvalidValue.WithHint("Give milliseconds, or a duration such as '5 s', of at most 24 days.")
	}
	return time.Duration(millis) * time.Millisecond, nil
}

// formatTimeout uses the largest unit that divides a timeout.
func formatTimeout(timeout time.Duration) string {
	if timeout == 0 {
		return "0"
	}
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute}, {"s", time.Second}} {
		if timeout%unit.length == 0 {
			return strconv.FormatInt(int64(timeout/unit.length), 10) + unit.name
		}
	}
	return strconv.FormatInt(timeout.Milliseconds(), 10) + "ms"
}
