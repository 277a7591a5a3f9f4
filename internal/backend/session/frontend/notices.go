package frontend

import (
	"strconv"

	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/base/sqlerr"
)

// Severity is the level of a message that is not an error.
type Severity string

// The severities.
const (
	Notice  Severity = "NOTICE"
	Warning Severity = "WARNING"
)

// Notices sends a client the notices and warnings that its client_min_messages lets through.
type Notices struct {
	client   Client
	settings *settings.State
}

// NewNotices returns the Notices of a session.
func NewNotices(client Client, state *settings.State) *Notices { return &Notices{client, state} }

// Notice sends a notice.
func (n *Notices) Notice(notice *sqlerr.Error) {
	if n.settings.Current().ShowsNotices {
		n.client.Notify(Notice, notice)
	}
}

// Warn sends a warning.
func (n *Notices) Warn(warning *sqlerr.Error) {
	if n.settings.Current().ShowsWarnings {
		n.client.Notify(Warning, warning)
	}
}

// Send sends a warning or a notice, as the message's SQLSTATE says.
func (n *Notices) Send(message *sqlerr.Error) {
	if message.Code.IsWarning() {
		n.Warn(message)
	} else {
		n.Notice(message)
	}
}

// CountRows words a number of rows for a message.
func CountRows(count int64) string {
	if count == 1 {
		return "1 row"
	}
	return strconv.FormatInt(count, 10) + " rows"
}
