package api

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"

	"aurora-sql/internal/backend/session"
	"aurora-sql/internal/backend/session/write"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/csv"
	"aurora-sql/internal/format/json"
	"aurora-sql/internal/value/datetime"
)

// maxRow is the most bytes that one row of an upload may have.
const maxRow = 8 << 20

// None of these types is one that a page of another site can send without asking.
var (
	jsonTypes = []string{"application/json", "application/x-ndjson", "application/ndjson", "application/jsonl",
		"application/jsonlines", "application/x-jsonlines"}
	csvType = "text/csv"
)

// The query parameters of a load.
var (
	jsonParameters = []driver.Option{
		{Name: "unknown_fields", Type: driver.Choice, Default: "refuse", Choices: []string{"refuse", "skip"}},
		{Name: "timestamp_unit", Type: driver.Choice, Choices: format.TimeUnits},
	}
	csvParameters = slices.Concat(jsonParameters, []driver.Option{{Name: "header", Type: driver.Boolean, Default: "true"}},
		lists.Map(csv.Punctuation, func(name string) driver.Option { return driver.Option{Name: name, Type: driver.Text} }))
)

// load writes the rows of a body to a stream or a table.
func (s *service) load(r *request) (any, error) {
	body := newUpload(r)
	defer body.drain()
	if err := s.authenticate(r); err != nil {
		return nil, err
	}
	newReader, err := r.rowFormat()
	if err == nil {
		err = body.check()
	}
	if err != nil {
		return nil, err
	}
	var loaded write.Loaded
	client, durable := &noticeCollector{notices: []message{}}, map[string]string{"synchronous_commit": "on"}
	open := func(ctx context.Context, columns []format.Column, zone *datetime.Zone) (*format.Reader, func()) {
		return newReader(body, columns, zone), body.stopWith(ctx)
	}
	err = s.inSession(r.Context(), r, client, durable, func(ctx context.Context, opened *session.Session, _ int32) error {
		return s.guard(ctx, func() (err error) {
			loaded, err = opened.Load(ctx, r.PathValue("name"), open)
			return err
		})
	})
	if err != nil {
		return nil, inBody(err)
	}
	return object{"rows": loaded.Written, "duplicates": loaded.Ignored, "notices": client.notices}, nil
}

// rowFormat works out from the request's type and parameters how its body is to be read.
func (r *request) rowFormat() (func(io.Reader, []format.Column, *datetime.Zone) *format.Reader, error) {
	kind, attributes, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	declared := jsonParameters
	switch charset := strings.ToLower(attributes["charset"]); {
	case !slices.Contains([]string{"", "utf-8", "utf8", "us-ascii"}, charset):
		return nil, unsupportedBody("the body must be UTF-8", "Convert it, and leave the charset out of Content-Type.")
	case kind == csvType:
		declared = csvParameters
	case kind == "application/json" && r.ContentLength == 0:
		return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, "the body is empty").WithHint("Send an object, or an array of them.")
	case !slices.Contains(jsonTypes, kind):
		return nil, unsupportedBody("the body must be JSON, JSON lines or CSV",
			"Send the header Content-Type, with application/json, application/x-ndjson or text/csv.")
	}
	options, err := r.options(declared)
	if err != nil {
		return nil, err
	}
	hasHeader := options.Bool("header") && (options.Has("header") || !strings.EqualFold(attributes["header"], "absent"))
	dialect, err := csv.NewDialect(options.Given, hasHeader)
	return func(body io.Reader, columns []format.Column, zone *datetime.Zone) *format.Reader {
		settings := format.Settings{
			Zone: zone, TimestampUnit: format.TimeUnit(options.Text("timestamp_unit")), RefusesUnknown: options.Text("unknown_fields") == "refuse",
		}
		if kind == csvType {
			return csv.NewReader(body, maxRow, csv.NewDecoder(columns, dialect, settings))
		}
		return json.NewReader(body, maxRow, columns, settings)
	}, err
}

// options checks the query parameters against their declarations.
func (r *request) options(declared []driver.Option) (driver.Options, error) {
	options := driver.Options{Declared: declared, Given: map[string]string{}}
	given, err := r.parameters(lists.Map(declared, func(option driver.Option) string { return option.Name })...)
	if err != nil {
		return options, err
	}
	for _, option := range declared {
		switch values := given[option.Name]; len(values) {
		case 0:
		case 1:
			if err := option.Check(values[0]); err != nil {
				return options, err
			}
			options.Given[option.Name] = values[0]
		default:
			return options, driver.InvalidOption(option.Name, "is given more than once")
		}
	}
	return options, nil
}

func unsupportedBody(problem, hint string) error {
	return &failure{status: http.StatusUnsupportedMediaType, Fault: describe(sqlerr.New(sqlerr.ProtocolViolation, "%s", problem).WithHint("%s", hint), "")}
}

// inBody adds the line and the field to an error that has them.
func inBody(err error) error {
	fault, hasLine := errors.AsType[*write.LineError](err)
	if !hasLine {
		return err
	}
	cause := sqlerr.From(err).WithoutPosition()
	if cause.Code == sqlerr.UndefinedColumn && cause.Column != "" {
		cause = cause.WithHint("To have such fields skipped, add unknown_fields=skip to the query string.")
	}
	f := inText(cause, "")
	f.Fault.Line, f.Fault.Field = fault.Line, cause.Column
	return f
}
