package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/login"
	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
)

// The most bytes that a body may have.
const (
	smallBody = 64 << 10
	largeBody = 16 << 20 // for SQL and drawings
)

// The memory that decoded JSON is taken to need, for each byte and for each object. Objects are counted too, since {} can decode to a whole box.
const (
	decodedByte   = 8
	decodedObject = 512
)

// maxObjects bounds the JSON objects in a body. A box and its arc take five.
const maxObjects = 500_000

// request is a request and its answer.
type request struct {
	*http.Request
	w      http.ResponseWriter
	memory *memory.Budget
	held   *memory.Account
	body   int64 // the memory that is held for the body

	credential login.Credential
	ticket     *login.Ticket // nil unless it came with a cookie
	caller     staging.Caller
}

// answered is what a handler returns if it has written its answer.
type answered struct{}

// created is the body of an answer that reports something new.
type created struct{ body any }

func (s *service) serve(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		req := &request{Request: r, w: w, memory: s.db.Memory(), held: s.db.Memory().Open(memory.Nobody, nil)}
		defer req.held.Release()
		_ = http.NewResponseController(w).SetWriteDeadline(time.Time{}) // the server's deadline would include the time that the work takes
		var body any
		err := s.guard(r.Context(), func() (err error) {
			body, err = handle(req)
			return err
		})
		if err != nil {
			fail(w, r, err)
			return
		}
		switch body := body.(type) {
		case answered:
		case nil:
			w.WriteHeader(http.StatusNoContent)
		case created:
			reply(w, r, http.StatusCreated, body.body)
		default:
			reply(w, r, http.StatusOK, body)
		}
	})
}

// guard turns a panic into an error, and the end of a context into its cause.
func (s *service) guard(ctx context.Context, work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			s.Logger.Error("panic", "value", value, "stack", string(debug.Stack()))
			err = sqlerr.New(sqlerr.InternalError, "internal error: %v", value).WithHint("This is a bug in aurora-sql. The server's log has the details.")
		}
	}()
	if err = work(); errors.Is(err, context.Canceled) && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// decode reads the body. Only JSON is taken, which no form of another site can send.
func (r *request) decode(limit int64, into any) error {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		return unsupportedBody("the body must be JSON", "Send the header Content-Type: application/json.")
	}
	data, err := io.ReadAll(http.MaxBytesReader(r.w, r.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "the body is larger than %s", bytesize.Format(limit))
	}
	objects, hasNUL := scanJSON(data)
	switch r.body = int64(len(data))*decodedByte + objects*decodedObject; {
	case err != nil:
		return sqlerr.New(sqlerr.ProtocolViolation, "cannot read the body: %w", err)
	case objects > maxObjects:
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "the body has more than %d objects", maxObjects)
	case !r.held.Hold(r.body):
		return r.memory.Refuse("the body of a request", r.body)
	case !utf8.Valid(data) || hasNUL:
		return sqlerr.New(sqlerr.CharacterNotInRepertoire, "the body must be UTF-8, with no NUL character")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid body: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid body: more follows its end")
	}
	return nil
}

// scanJSON counts the objects in a JSON text, including the nulls that may decode as objects. It also looks for NUL,
// which PostgreSQL's text cannot hold.
func scanJSON(data []byte) (objects int64, hasNUL bool) {
	inString := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
			hasNUL = hasNUL || bytes.HasPrefix(data[i:], []byte("u0000"))
		case !inString && (c == '{' || c == 'n'):
			objects++
		}
	}
	return objects, hasNUL
}

// allow lets work go on while the client waits for it, and there is memory for what it has built.
func (r *request) allow(bytes int64) error {
	if !r.held.Hold(r.body + bytes) {
		return r.memory.Refuse("a drawing", r.body+bytes)
	}
	return context.Cause(r.Context())
}

// parameters returns the URL's query parameters, and refuses any that is not among names.
func (r *request) parameters(known ...string) (url.Values, error) {
	given, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid query string: %w", err)
	}
	for name := range given {
		if !slices.Contains(known, name) {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `unknown parameter "%s"`, name).WithHint("This route takes: %s.", strings.Join(known, ", "))
		}
	}
	return given, nil
}

func fromBrowser(r *http.Request) bool { return strings.HasPrefix(r.UserAgent(), "Mozilla/") }
