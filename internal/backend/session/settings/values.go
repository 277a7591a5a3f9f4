// Package settings holds a session's run-time parameters: what SET changes and SHOW prints.
//
// Values is an immutable set of all the parameters, so a transaction or a savepoint saves them by keeping a
// pointer. State is the Values of one session as SET, SET LOCAL, RESET and transactions change them.
//
// To add a parameter, add a line to generalParameters and, if the server acts on it, a field to Values.
package settings

import (
	"maps"
	"strings"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
)

// The PostgreSQL version that the server answers as. Clients choose their catalog queries by it.
const (
	ServerVersion    = "15.0"
	serverVersionNum = "150000"
)

// The names of the parameters that other packages act on.
const (
	ApplicationName = "application_name"
	MaxConnections  = "max_connections"
)

// Values has a value for every parameter. It is never modified: a change makes a copy.
type Values struct {
	changed map[string]string // as SHOW prints them, by lower-case name

	// These are the parsed forms of the parameters that the server acts on.
	Identity                    access.Identity
	SearchPath                  catalog.SearchPath
	Zone                        *datetime.Zone
	Style                       codec.Style
	TableMethod                 string // the access method of new tables, or "" for heap
	DefaultMode                 Mode
	History                     bool // a SELECT reads a stream's history and ends, instead of following it
	QuotesAll                   bool // quote_all_identifiers
	SynchronousCommit           bool
	ShowsNotices, ShowsWarnings bool

	StatementTimeout, LockTimeout         time.Duration // 0 for none
	IdleTimeout, IdleInTransactionTimeout time.Duration // 0 for none
	FetchTimeout                          time.Duration // negative for none
}

var builtin = &Values{
	FetchTimeout: -1, SynchronousCommit: true, ShowsNotices: true, ShowsWarnings: true,
	DefaultMode: Mode{Isolation: ReadCommitted},
}

func findParameter(name string) *parameter {
	for i := range parameters {
		if strings.EqualFold(parameters[i].name, name) {
			return &parameters[i]
		}
	}
	return nil
}

// CanonicalName returns a parameter's name as PostgreSQL capitalizes it. It leaves a custom parameter's as it is.
func CanonicalName(name string) string {
	if p := findParameter(name); p != nil {
		return p.name
	}
	return name
}

// Unrecognized returns the error for a parameter that does not exist.
func Unrecognized(name string) error {
	return sqlerr.New(sqlerr.UndefinedObject, `unrecognized configuration parameter "%s"`, name)
}

// Lookup returns a parameter's value as SHOW prints it, and whether the parameter exists.
func (v *Values) Lookup(name string) (string, bool) {
	if value, ok := v.changed[strings.ToLower(name)]; ok {
		return value, true
	}
	if p := findParameter(name); p != nil {
		return p.initial, true
	}
	return "", false
}

// Get is Lookup with "" for a parameter that does not exist.
func (v *Values) Get(name string) string {
	value, _ := v.Lookup(name)
	return value
}

func (v *Values) clone() *Values {
	next := *v
	next.changed = make(map[string]string, len(v.changed)+1)
	maps.Copy(next.changed, v.changed)
	return &next
}

// assign returns the values with one changed. As in PostgreSQL, a name with a dot is a custom parameter, which takes any value.
func (v *Values) assign(name, value string, policy *access.Policy) (*Values, error) {
	p, key := findParameter(name), strings.ToLower(name)
	switch {
	case key == roleSetting || key == sessionAuthorization:
		return v.assignIdentity(key, value, policy)
	case p == nil && (!strings.Contains(name, ".") || strings.HasPrefix(key, "aurora.")):
		return nil, Unrecognized(name)
	case p != nil && p.apply == nil:
		return nil, sqlerr.New(sqlerr.CannotChangeParameter, `parameter "%s" cannot be changed`, p.name)
	}
	next := v.clone()
	if p != nil {
		shown, err := p.apply(next, value)
		if err != nil {
			return nil, invalidValue(p.name, value, err)
		}
		value = shown
	}
	next.changed[key] = value
	return next, nil
}
