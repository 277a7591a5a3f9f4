package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

var s3Options = slices.Concat([]driver.Option{
	{Name: "endpoint", Type: driver.Text, Redact: driver.RedactURL,
		Doc: "The URL of a store that speaks S3, such as `http://minio:9000`. Without a scheme it is `https`. By default it is Amazon's."},
	{Name: "region", Type: driver.Text, Doc: "The bucket's region. By default the store is asked."},
	{Name: "access_key", Type: driver.Text, Doc: "The ID of the access key. Without one, requests are anonymous."},
	{Name: "secret_key", Type: driver.Password, Doc: "The secret of that key."},
	{Name: "session_token", Type: driver.Password, Doc: "The token that goes with a temporary key."},
}, driver.TLSOptions)

// attempts is how often a request is made before its failure ends the run, which then has more to do again.
const attempts = 3

// bucket is a store in S3.
type bucket struct {
	client    *minio.Core
	transport *http.Transport
	name      string
	prefix    string // with no slash at its end
	// isOneObject says that the last listing found the prefix to be a whole key.
	isOneObject bool
}

// newBucket does not connect. The client gets only the credentials of the options, never those of the server's environment.
func newBucket(place *location, options driver.Options) (*bucket, error) {
	text := cmp.Or(place.option(options, "endpoint"), "s3.amazonaws.com")
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	errEndpoint := driver.InvalidOption("endpoint", "must be a host and perhaps a port, after http:// or https://")
	endpoint, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || *endpoint != (url.URL{Scheme: endpoint.Scheme, Host: endpoint.Host}) || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errEndpoint
	}
	tls, err := options.TLS(endpoint.Scheme == "https")
	key, secret, token := place.option(options, "access_key"), place.option(options, "secret_key"), options.Text("session_token")
	switch {
	case err != nil:
		return nil, err
	case s3utils.CheckValidBucketName(place.bucket) != nil || strings.Contains(place.bucket, ":"):
		return nil, driver.InvalidOption("url", "must have the name of a bucket after s3://").WithHint("The host of a store goes in the option endpoint.")
	case (key == "") != (secret == "") || key == "" && token != "":
		return nil, driver.InvalidOption("access_key", "and secret_key must be given together")
	}
	b := &bucket{transport: newTransport(tls), name: place.bucket, prefix: place.path}
	b.client, err = minio.NewCore(endpoint.Host, &minio.Options{
		Creds: credentials.NewStaticV4(key, secret, token), Secure: tls != nil, Region: place.option(options, "region"),
		Transport: boundedReplies{b.transport}, MaxRetries: attempts,
	})
	if err != nil {
		return nil, errEndpoint
	}
	return b, nil
}

func (b *bucket) close() { b.transport.CloseIdleConnections() }

// key is that of a file below the prefix.
func (b *bucket) key(name string) string {
	if b.prefix == "" {
		return name
	}
	return b.prefix + "/" + name
}

// explain says what was being done to an object or a prefix, and gives the failure a SQLSTATE.
func (b *bucket) explain(err error, action, key string) error {
	if err == nil {
		return nil
	}
	code := sqlerr.UnableToConnect
	if reply, ok := errors.AsType[minio.ErrorResponse](err); ok {
		code, err = cmp.Or(sqlStates[reply.Code], sqlerr.IOError), fmt.Errorf("%.300s (%.50s)", reply.Error(), reply.Code)
	}
	return sqlerr.New(code, "could not %s %q: %w", action, "s3://"+b.name+"/"+key, err)
}

var sqlStates = map[string]sqlerr.Code{
	minio.AccessDenied: sqlerr.InsufficientPrivilege, minio.NoSuchBucket: sqlerr.UndefinedFile, minio.NoSuchKey: sqlerr.UndefinedFile,
	minio.InvalidAccessKeyID: sqlerr.InvalidAuthorization, minio.SignatureDoesNotMatch: sqlerr.InvalidPassword,
}

// first gives the object with the least key that has a prefix and sorts after another. Its key is empty if there is none.
func (b *bucket) first(ctx context.Context, prefix, after string) (minio.ObjectInfo, error) {
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, StartAfter: after, Recursive: true, MaxKeys: 1}) {
		return object, b.explain(object.Err, "list", prefix)
	}
	return minio.ObjectInfo{}, ctx.Err()
}

func (b *bucket) checkReadable(ctx context.Context) error {
	_, err := b.first(ctx, b.key(""), "")
	return err
}

func (b *bucket) list(ctx context.Context, selected selection) (*listing, error) {
	found, err := b.listPrefix(ctx, b.key(""), selected)
	// A name with an extension may be that of one object. Others are not tried, which saves a request each time.
	if b.isOneObject = false; err != nil || len(found.files) > 0 || len(selected) > 0 || path.Ext(b.prefix) == "" {
		return found, err
	}
	object, err := b.first(ctx, b.prefix, "")
	if b.isOneObject = object.Key == b.prefix; b.isOneObject {
		found.files = append(found.files, objectFile(path.Base(b.prefix), object))
	}
	return found, err
}

func (b *bucket) listPrefix(ctx context.Context, prefix string, selected selection) (*listing, error) {
	found := &listing{}
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true, FetchOwner: new(false)}) {
		if object.Err != nil {
			return nil, b.explain(object.Err, "list", prefix)
		}
		// Consoles make an object whose key ends in a slash to stand for a folder.
		if name, ok := strings.CutPrefix(object.Key, prefix); ok && name != "" && !strings.HasSuffix(name, "/") && selected.takes(name) {
			if err := found.add(objectFile(name, object)); err != nil {
				return nil, err
			}
		}
	}
	return found, ctx.Err() // the library ends a listing in silence when the context does
}

func objectFile(name string, object minio.ObjectInfo) file {
	return file{name, version{Size: max(object.Size, 0), Modified: object.LastModified.UnixNano(), ETag: object.ETag}}
}
