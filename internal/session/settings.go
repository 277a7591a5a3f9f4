package session

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"aurora-sql/internal/access"
	"aurora-sql/internal/codec"
	"aurora-sql/internal/datetime"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/types"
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
	zone                                               *datetime.Zone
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

// parameter describes one setting.
type parameter struct {
	name, initial string
	reported      bool // the client is told of every change
	// apply checks a value, acts on it, and returns it as SHOW will give it. It is nil if the
	// setting cannot be changed.
	apply func(s *settings, value string) (string, error)
}

var parameters = []parameter{
	{"application_name", "", true, func(_ *settings, value string) (string, error) { return value, nil }},
	{"aurora.fetch_timeout", "off", false, applyFetchTimeout},
	{"aurora.streams", "continuous", false, func(s *settings, value string) (shown string, err error) {
		shown, err = oneOf(value, "continuous", "history")
		s.history = shown == "history"
		return shown, err
	}},
	{"client_encoding", "UTF8", true, applyEncoding},
	{"client_min_messages", "notice", false, func(s *settings, value string) (shown string, err error) {
		shown, err = oneOf(value, "debug5", "debug4", "debug3", "debug2", "debug1", "debug", "log", "notice", "warning", "error")
		s.showsWarnings, s.showsNotices = shown != "error", shown != "error" && shown != "warning"
		return shown, err
	}},
	{"DateStyle", "ISO, MDY", true, only("ISO, MDY", "iso", "mdy", "us")},
	{"default_transaction_isolation", readCommitted, false, func(s *settings, value string) (_ string, err error) {
		s.defaultMode.isolation, err = parseIsolation(value)
		return s.defaultMode.isolation, err
	}},
	{"default_transaction_read_only", "off", true, func(s *settings, value string) (_ string, err error) {
		s.defaultMode.readOnly, err = parseBool(value)
		return onOff(s.defaultMode.readOnly), err
	}},
	{"extra_float_digits", "1", false, func(_ *settings, value string) (string, error) {
		return oneOf(value, "1", "2", "3") // all of which mean the shortest exact form
	}},
	{"idle_in_transaction_session_timeout", "0", false, timeout(func(s *settings) *time.Duration { return &s.idleInTransactionTimeout })},
	{"idle_session_timeout", "0", false, timeout(func(s *settings) *time.Duration { return &s.idleTimeout })},
	{"in_hot_standby", "off", true, nil},
	{"integer_datetimes", "on", true, nil},
	{"IntervalStyle", "postgres", true, only("postgres", "postgres")},
	{"is_superuser", "on", true, nil},
	{"lock_timeout", "0", false, timeout(func(s *settings) *time.Duration { return &s.lockTimeout })},
	{"max_identifier_length", "63", false, nil},
	{"password_encryption", "scram-sha-256", false, only("scram-sha-256", "scram-sha-256")},
	{roleSetting, noRole, false, nil},
	{"search_path", `"$user", public`, false, applySearchPath},
	{"server_encoding", "UTF8", true, nil},
	{"server_version", serverVersion, true, nil},
	{"server_version_num", serverVersionNum, false, nil},
	{sessionAuthorization, access.FounderName, true, nil},
	{"standard_conforming_strings", "on", true, only("on", "on", "true", "yes", "1")},
	{"statement_timeout", "0", false, timeout(func(s *settings) *time.Duration { return &s.statementTimeout })},
	{"synchronous_commit", "on", false, applySynchronous},
	{"TimeZone", "UTC", true, func(s *settings, value string) (_ string, err error) {
		if s.zone, err = datetime.LoadZone(value); err != nil {
			return "", errInvalidValue
		}
		return s.zone.Name(), nil
	}},
}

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

// only makes a setting that has one supported value, which any list of the given words spells.
func only(shown string, words ...string) func(*settings, string) (string, error) {
	return func(_ *settings, value string) (string, error) {
		for word := range strings.SplitSeq(strings.ToLower(value), ",") {
			if !slices.Contains(words, strings.TrimSpace(word)) {
				return "", errUnsupportedValue.WithHint("The only supported value is %s.", shown)
			}
		}
		return shown, nil
	}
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

func applySearchPath(_ *settings, value string) (string, error) {
	var schemas []string
	for schema := range strings.SplitSeq(value, ",") {
		schemas = append(schemas, strings.Trim(schema, ` "`))
	}
	// Schemas that do not exist are passed over, as in PostgreSQL.
	if !slices.Contains(schemas, "public") || slices.Contains(schemas, "history") || slices.Contains(schemas, "aurora") {
		return "", errUnsupportedValue.WithHint("Names are looked up in schema public. To read history by default, SET aurora.streams = 'history'.")
	}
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

// timeout is the apply of a setting that is a length of time.
func timeout(field func(*settings) *time.Duration) func(*settings, string) (string, error) {
	return func(s *settings, value string) (_ string, err error) {
		*field(s), err = parseTimeout(value)
		return formatTimeout(*field(s)), err
	}
}
