package files

import (
	"context"
	"errors"
	"io"

	"github.com/minio/minio-go/v7"

	"aurora-sql/internal/base/sqlerr"
)

func (b *bucket) open(ctx context.Context, f file) (contents, error) {
	key := b.key(f.name)
	if b.isOneObject {
		key = b.prefix
	}
	return &object{bucket: b, ctx: ctx, key: key, listed: f.version}, nil
}

// object is read by ranges, so that no request stays open while the source waits for a slow query.
type object struct {
	bucket *bucket
	ctx    context.Context
	key    string
	listed version
}

func (o *object) ReadAt(buffer []byte, offset int64) (n int, err error) {
	var options minio.GetObjectOptions
	if err := errors.Join(options.SetRange(offset, offset+int64(len(buffer))-1), options.SetMatchETag(o.listed.ETag)); err != nil {
		return 0, o.bucket.explain(err, "read", o.key)
	}
	body, info, _, err := o.bucket.client.GetObject(o.ctx, o.bucket.name, o.key, options)
	if err != nil {
		return 0, o.bucket.explain(err, "read", o.key)
	}
	defer body.Close()
	if info.ETag != o.listed.ETag || info.Size >= 0 && info.Size != int64(len(buffer)) {
		return 0, sqlerr.New(sqlerr.IOError, "object %q has changed since it was listed, or the store does not read ranges", o.key)
	}
	n, err = io.ReadFull(body, buffer)
	return n, o.bucket.explain(err, "read", o.key)
}

func (o *object) Close() error { return nil }

func (o *object) version() version { return o.listed }

func (o *object) identity() string { return "" }

func (o *object) fingerprint(int64) (string, error) { return o.listed.ETag, nil }
