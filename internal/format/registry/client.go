// Package registry finds and stores schemas in a registry that speaks Confluent's API.
//
// A message in its wire format begins with a zero byte and the id of its schema. Only what is wrong with one schema is blamed on
// a message. Any other failure is format.Unavailable, so that an outage or a wrong password rejects nothing.
package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
)

const (
	// timeout bounds each request. As a limit on the network, it runs in real time.
	timeout = 10 * time.Second
	// maxResponseSize leaves room for the escapes in the largest schema.
	maxResponseSize = 4 << 20
)

// Type is the language of a schema.
type Type = sr.SchemaType

// The types.
const (
	Avro     = sr.TypeAvro
	Protobuf = sr.TypeProtobuf
	JSON     = sr.TypeJSON
)

// Config says how to reach a registry.
type Config struct {
	URL            *url.URL // its user is not used
	User, Password string
	TLS            *tls.Config
}

// Client talks to one registry. It keeps no connection open, and so needs no closing.
type Client struct {
	api  *sr.Client
	host string
}

// NewClient does not connect.
func NewClient(config Config) (*Client, error) {
	address := url.URL{Scheme: config.URL.Scheme, Host: config.URL.Host, Path: config.URL.Path, RawPath: config.URL.RawPath}
	options := []sr.ClientOpt{sr.URLs(address.String()), sr.UserAgent("aurora-sql"), sr.HTTPClient(&http.Client{
		Transport: boundedTransport{&http.Transport{TLSClientConfig: config.TLS, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10}},
		Timeout:   timeout,
		// A redirect could take the password to another server.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})}
	if config.User != "" || config.Password != "" {
		options = append(options, sr.BasicAuth(config.User, config.Password))
	}
	api, err := sr.NewClient(options...)
	return &Client{api: api, host: address.Host}, err
}

type boundedTransport struct{ http.RoundTripper }

func (t boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponseSize)
	}
	return response, err
}

// Probe checks that the registry answers, and accepts the credentials. It asks for a schema, since a reader need have no
// other privilege. One who may not see that schema can still list some subjects.
func (c *Client) Probe(ctx context.Context) error {
	_, err := c.api.SchemaByID(ctx, 1)
	if status(err) != 0 && !isMissing(err) {
		_, err = c.api.Subjects(ctx)
	}
	if err != nil && !isMissing(err) {
		return c.unavailable(err)
	}
	return nil
}

// Register gives the id of a schema, and adds it to a subject that lacks it.
func (c *Client) Register(ctx context.Context, subject string, of Type, text string) (int, error) {
	schema := sr.Schema{Schema: text, Type: of}
	if known, err := c.api.LookupSchema(ctx, subject, schema); err == nil { // this needs no right to write
		return known.ID, nil
	} else if status(err) == 0 {
		return 0, c.unavailable(err)
	}
	id, err := c.api.RegisterSchema(ctx, subject, schema, -1, -1)
	switch {
	case status(err) == http.StatusConflict || status(err) == http.StatusUnprocessableEntity:
		return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `the schema registry refuses the schema for subject "%s": %.300s`, subject, err).
			WithHint("Give a compatible schema in the sink's options, or change the subject's compatibility level.")
	case err != nil:
		return 0, c.unavailable(err)
	}
	return id, nil
}

func status(err error) int {
	if response, ok := errors.AsType[*sr.ResponseError](err); ok {
		return response.StatusCode
	}
	return 0
}

// isMissing tells the registry's own word that it lacks something from the 404 for a wrong URL.
func isMissing(err error) bool {
	response, ok := errors.AsType[*sr.ResponseError](err)
	return ok && (response.ErrorCode == sr.ErrSchemaNotFound.Code || response.ErrorCode == sr.ErrSubjectNotFound.Code ||
		response.ErrorCode == sr.ErrVersionNotFound.Code)
}

// unavailable quotes no response, since what answers may be no registry, and may repeat the request's headers.
func (c *Client) unavailable(cause error) error {
	var err *sqlerr.Error
	request, isNetwork := errors.AsType[*url.Error](cause)
	switch code := status(cause); {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		err = sqlerr.New(sqlerr.InvalidAuthorization, "the schema registry at %s refuses access: %d %s", c.host, code, http.StatusText(code)).
			WithHint("Check the options registry_user and registry_password, and that user's privileges.")
	case code != 0:
		err = sqlerr.New(sqlerr.ConnectionFailure, "the schema registry at %s answers %d %s", c.host, code, http.StatusText(code))
	case isNetwork:
		err = sqlerr.New(sqlerr.UnableToConnect, "could not connect to the schema registry at %s: %w", c.host, request.Err)
	default:
		err = sqlerr.New(sqlerr.ProtocolViolation, "the server at %s does not answer as a schema registry does", c.host)
	}
	return format.Unavailable(err)
}
