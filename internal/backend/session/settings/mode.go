package settings

import "strings"

// These parameters describe the current transaction, which keeps their values in its Mode.
const (
	TransactionIsolation  = "transaction_isolation"
	TransactionReadOnly   = "transaction_read_only"
	transactionDeferrable = "transaction_deferrable"
)

// The isolation levels. "read uncommitted" is accepted too, and behaves as ReadCommitted.
const (
	ReadCommitted  = "read committed"
	RepeatableRead = "repeatable read"
)

// Mode is a transaction's isolation level and access mode.
type Mode struct {
	Isolation string
	ReadOnly  bool
}

// IsMode reports whether a parameter belongs to a transaction's Mode.
func IsMode(name string) bool {
	key := strings.ToLower(name)
	return key == TransactionIsolation || key == TransactionReadOnly
}

// Get returns the value of a parameter for which IsMode is true.
func (m Mode) Get(name string) string {
	if strings.ToLower(name) == TransactionIsolation {
		return m.Isolation
	}
	return onOff(m.ReadOnly)
}

// With returns the mode with a new value of a parameter for which IsMode is true.
func (m Mode) With(name, value string) (_ Mode, err error) {
	if name = strings.ToLower(name); name == TransactionIsolation {
		m.Isolation, err = parseIsolation(value)
	} else {
		m.ReadOnly, err = parseBool(value)
	}
	if err != nil {
		return Mode{}, invalidValue(name, value, err)
	}
	return m, nil
}
