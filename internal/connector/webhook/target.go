package webhook

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

const (
	keyHeader = "Idempotency-Key"
	// replacesHeader lists the keys under which a request's rows have been tried before.
	replacesHeader = "Replaces-Idempotency-Key"
	// maxResponseBytes is how much of a response is read, only so that its connection can be used again.
	maxResponseBytes = 64 << 10
	// maxRetryAfter bounds the wait that a receiver can ask for.
	maxRetryAfter = time.Hour
)

var schemes = []driver.Scheme{{Name: "https", Port: 443, TLS: true}, {Name: "http", Port: 80}}

// target is the receiver. Its errors name only its host and port, because the rest of a URL often is the credential.
type target struct {
	*driver.Endpoint
	headers http.Header
	signer  *signer // nil without a secret
	timeout time.Duration
	// transport is used without a client, and so follows no redirect. It takes no proxy from the environment.
	transport *http.Transport
}

func newTarget(options driver.Options) (_ *target, err error) {
	t := &target{timeout: options.Duration("timeout")}
	if t.Endpoint, err = options.Endpoint(options.Text("url"), schemes); err != nil {
		return nil, err
	}
	if strings.Contains(t.URL.RawQuery, " ") {
		return nil, driver.InvalidOption("url", "cannot have a space in its query").WithHint("Write it as %%20.")
	}
	if t.headers, err = readHeaders(options.Text("headers")); err != nil {
		return nil, err
	}
	if user := t.URL.User; user != nil {
		if t.headers.Get("Authorization") != "" {
			return nil, driver.InvalidOption("headers", "cannot set Authorization if the URL has a user")
		}
		password, _ := user.Password()
		(&http.Request{Header: t.headers}).SetBasicAuth(user.Username(), password)
	}
	for name, value := range map[string]string{"Content-Type": "application/json", "User-Agent": "aurora-sql"} {
		if t.headers.Get(name) == "" {
			t.headers.Set(name, value)
		}
	}
	if options.Has("secret") {
		t.signer, err = newSigner(options.Text("secret"))
	}
	t.transport = &http.Transport{
		DialContext:     (&net.Dialer{Timeout: driver.ConnectTimeout}).DialContext,
		TLSClientConfig: t.TLS, TLSHandshakeTimeout: driver.ConnectTimeout,
		DisableCompression: true, MaxResponseHeaderBytes: maxResponseBytes, IdleConnTimeout: time.Minute,
	}
	return t, err
}

// answer is what a receiver has said in refusing a request. It is zero if there was none.
type answer struct {
	status     int
	retryAfter time.Duration // how long it has asked to be left alone
}

// mayRefuseReusedKey is true of the statuses with which receivers refuse a key that they have seen with another body.
func (a answer) mayRefuseReusedKey() bool {
	return slices.Contains([]int{http.StatusBadRequest, http.StatusConflict, http.StatusPreconditionFailed, http.StatusUnprocessableEntity}, a.status)
}

// post makes one attempt.
func (t *target) post(ctx context.Context, key string, replaces []string, body []byte, now time.Time) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "", bytes.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.URL, request.Header = t.URL, t.headers.Clone()
	if len(replaces) > 0 {
		request.Header.Set(replacesHeader, strings.Join(replaces, ", "))
	}
	if request.Header.Set(keyHeader, key); t.signer != nil {
		t.signer.sign(request.Header, key, now, body)
	}
	response, err := t.transport.RoundTrip(request)
	if err != nil {
		return answer{}, t.failure(err)
	}
	defer response.Body.Close()
	defer time.AfterFunc(time.Second, cancel).Stop() // the status has said all
	_, _ = io.CopyN(io.Discard, response.Body, maxResponseBytes)
	if response.StatusCode/100 == 2 {
		return answer{}, nil
	}
	return answer{response.StatusCode, readRetryAfter(response.Header.Get("Retry-After"), now)}, t.refusal(response.StatusCode)
}

func (t *target) failure(cause error) error {
	if errors.Is(cause, context.DeadlineExceeded) {
		return sqlerr.New(sqlerr.ConnectionFailure, "%s did not answer within %s", t.Address, t.timeout)
	}
	text := cause.Error()
	if strings.Contains(text, "malformed") { // the rest quotes the answer, which may echo the request
		text = "the answer is not HTTP"
	}
	return sqlerr.New(sqlerr.ConnectionFailure, "could not post to %s: %s", t.Address, text)
}

// refusal quotes nothing of the response, which may echo the request.
func (t *target) refusal(status int) error {
	err := sqlerr.New(sqlerr.ConnectionFailure, "%s answered %s", t.Address, strings.TrimSpace(strconv.Itoa(status)+" "+http.StatusText(status)))
	switch {
	case status/100 == 3:
		return err.WithHint("Redirects are not followed. Set the option url to the final address.")
	case status == http.StatusRequestEntityTooLarge:
		return err.WithHint("Lower the option batch_size.")
	}
	return err
}

func readRetryAfter(text string, now time.Time) time.Duration {
	if date, err := http.ParseTime(text); err == nil {
		return min(date.Sub(now), maxRetryAfter)
	}
	seconds, _ := strconv.ParseUint(text, 10, 31) // it gives 0 for what is no number, and the greatest for too much
	return min(time.Duration(seconds)*time.Second, maxRetryAfter)
}
