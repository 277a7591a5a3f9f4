package api

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"aurora-sql/internal/backend/login"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/drafts"
	"aurora-sql/internal/editor/drawing"
)

const (
	// replyTimeout is how long a client has to take an answer that is not a stream.
	replyTimeout = time.Minute
	// minCompressed is the size from which an answer is worth compressing.
	minCompressed = 16 << 10
)

// object is a JSON object that needs no type of its own.
type object map[string]any

func reply(w http.ResponseWriter, r *http.Request, status int, body any) {
	data, err := json.Marshal(body)
	if err != nil {
		fail(w, r, err)
		return
	}
	if data = append(data, '\n'); len(data) >= minCompressed && chooseGzip(w, r) {
		data = compress(data)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(replyTimeout))
	w.WriteHeader(status)
	_, _ = w.Write(data) // a client that has left needs no answer
}

// chooseGzip reports whether the client takes gzip, and sets the headers for that.
func chooseGzip(w http.ResponseWriter, r *http.Request) bool {
	w.Header().Set("Vary", "Accept-Encoding")
	for coding := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		if strings.TrimSpace(coding) == "gzip" {
			w.Header().Set("Content-Encoding", "gzip")
			return true
		}
	}
	return false
}

func compress(data []byte) []byte {
	var compressed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed) // the level is valid, and a buffer takes every write
	_, _ = w.Write(data)
	_ = w.Close()
	return compressed.Bytes()
}

// message is an error or a notice.
type message struct {
	Severity string `json:"severity,omitempty"`
	Line     int64  `json:"line,omitempty"` // of a body of rows
	drawing.Problem
}

// describe converts an error to a message. text is the SQL that its position refers to.
func describe(e *sqlerr.Error, text string) message {
	return message{Problem: drawing.Problem{
		Code: string(cmp.Or(e.Code, sqlerr.SuccessfulCompletion)), Message: e.Message, Detail: e.Detail, Hint: e.Hint, Position: e.Position(text),
	}}
}

// failure is the body of an answer that reports an error.
type failure struct {
	status int // 0 for the one that goes with its code

	Fault      message             `json:"error"`
	Statement  *int                `json:"statement,omitempty"` // the index of the one that failed
	Statements []drawing.Statement `json:"statements,omitempty"`
	Conflicts  []drafts.Conflict   `json:"conflicts,omitempty"`
}

func (f *failure) Error() string { return f.Fault.Message }

// inText is an error whose position is in some text.
func inText(err error, text string) *failure {
	return &failure{Fault: describe(sqlerr.From(err), text)}
}

func refuse(w http.ResponseWriter, r *http.Request, status int, cause *sqlerr.Error) {
	fail(w, r, &failure{status: status, Fault: describe(cause, "")})
}

func fail(w http.ResponseWriter, r *http.Request, err error) {
	f, known := errors.AsType[*failure](err)
	if problem, drawn := errors.AsType[*drawing.Problem](err); drawn {
		f = &failure{Fault: message{Problem: *problem}}
	} else if !known {
		f = &failure{Fault: describe(sqlerr.From(err).WithoutPosition(), "")}
	}
	status := cmp.Or(f.status, statusOf(sqlerr.Code(f.Fault.Code)))
	if status == http.StatusUnauthorized && !fromBrowser(r) { // a browser would show its own login dialog
		w.Header().Set("WWW-Authenticate", login.BasicChallenge)
	}
	reply(w, r, status, f)
}

func statusOf(code sqlerr.Code) int {
	switch code {
	case sqlerr.InsufficientPrivilege:
		return http.StatusForbidden
	case sqlerr.UndefinedObject, sqlerr.UndefinedTable:
		return http.StatusNotFound
	case sqlerr.DuplicateObject, sqlerr.DuplicateTable, sqlerr.DependentObjectsStillExist, sqlerr.ObjectInUse, sqlerr.SerializationFailure:
		return http.StatusConflict
	case sqlerr.ProgramLimitExceeded:
		return http.StatusRequestEntityTooLarge
	}
	switch code[:min(2, len(code))] {
	case "28":
		return http.StatusUnauthorized
	case "53", "57", "58":
		return http.StatusServiceUnavailable
	case "XX":
		return http.StatusInternalServerError
	}
	return http.StatusBadRequest
}
