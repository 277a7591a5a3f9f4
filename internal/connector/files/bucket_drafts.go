package files

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	// partSize is what an upload holds in memory. S3 takes up to 10,000 parts, each but the last of at least 5 MB.
	partSize = 8 << 20
	// abortTimeout bounds the attempt to abort an upload when its sink stops. One that is left is found at the next start.
	abortTimeout = 2 * time.Second
)

// checkWritable cannot try a write, which would change the bucket. It makes the two kinds of listing that a sink needs.
func (b *bucket) checkWritable(ctx context.Context) error {
	if err := b.checkReadable(ctx); err != nil {
		return err
	}
	_, err := b.uploads(ctx, b.key(""))
	return err
}

// exists asks by a listing, so that a sink needs no right to read objects.
func (b *bucket) exists(ctx context.Context, name string) (bool, error) {
	object, err := b.first(ctx, b.key(name), "")
	return object.Key == b.key(name), err
}

func (b *bucket) firstAfter(ctx context.Context, prefix, after string) (string, error) {
	object, err := b.first(ctx, b.key(prefix), b.key(after))
	return strings.TrimPrefix(object.Key, b.key("")), err
}

// create begins a multipart upload, even for a small file. Unlike a plain PUT, one can be completed only once.
func (b *bucket) create(ctx context.Context, name string) (draft, error) {
	return &upload{bucket: b, ctx: ctx, intent: intent{Name: name}}, nil
}

type upload struct {
	bucket *bucket
	ctx    context.Context
	intent intent // has no Upload until the first part is sent
	part   []byte
}

func (u *upload) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if len(u.part) == partSize {
			if err := u.sendPart(); err != nil {
				return 0, err
			}
		}
		n := min(len(rest), partSize-len(u.part))
		u.part, rest = append(u.part, rest[:n]...), rest[n:]
	}
	return len(data), nil
}

func (u *upload) sendPart() (err error) {
	b, key := u.bucket, u.bucket.key(u.intent.Name)
	if u.intent.Upload == "" {
		if u.intent.Upload, err = b.client.NewMultipartUpload(u.ctx, b.name, key, minio.PutObjectOptions{}); err != nil {
			return b.explain(err, "write", key)
		}
	}
	sum := md5.Sum(u.part) // the one checksum that every store verifies
	part, err := b.client.PutObjectPart(u.ctx, b.name, key, u.intent.Upload, len(u.intent.Parts)+1, bytes.NewReader(u.part), int64(len(u.part)),
		minio.PutObjectPartOptions{Md5Base64: base64.StdEncoding.EncodeToString(sum[:]), DisableContentSha256: true})
	// The transport may still be reading the part of a request that it has retried, so its memory is not used again.
	u.intent.Parts, u.part = append(u.intent.Parts, part.ETag), nil
	return b.explain(err, "write", key)
}

func (u *upload) finish() (*intent, error) { return &u.intent, u.sendPart() }

func (u *upload) abandon() {
	if u.intent.Upload != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), abortTimeout)
		defer cancel()
		_ = u.bucket.abort(ctx, u.bucket.key(u.intent.Name), u.intent.Upload) // see abortTimeout
	}
}

func (b *bucket) publish(ctx context.Context, finished *intent) error {
	parts := make([]minio.CompletePart, len(finished.Parts))
	for i, tag := range finished.Parts {
		parts[i] = minio.CompletePart{PartNumber: i + 1, ETag: tag}
	}
	_, err := b.client.CompleteMultipartUpload(ctx, b.name, b.key(finished.Name), finished.Upload, parts, minio.PutObjectOptions{})
	if isNoSuchUpload(err) {
		return errNoDraft
	}
	return b.explain(err, "write", b.key(finished.Name))
}

func (b *bucket) discardDrafts(ctx context.Context, prefix string) error {
	uploads, err := b.uploads(ctx, b.key(prefix))
	for _, u := range uploads {
		if err == nil && strings.HasPrefix(u.Key, b.key(prefix)) {
			err = b.abort(ctx, u.Key, u.UploadID)
		}
	}
	return err
}

// uploads gives the first page of those that are unfinished. A sink leaves few, and discards them each time that it starts.
func (b *bucket) uploads(ctx context.Context, prefix string) ([]minio.ObjectMultipartInfo, error) {
	page, err := b.client.ListMultipartUploads(ctx, b.name, prefix, "", "", "", 1000)
	if isNoSuchUpload(err) { // which is how some stores say that there are none
		return nil, nil
	}
	return page.Uploads, b.explain(err, "list the uploads to", prefix)
}

func (b *bucket) abort(ctx context.Context, key, upload string) error {
	if err := b.client.AbortMultipartUpload(ctx, b.name, key, upload); !isNoSuchUpload(err) {
		return b.explain(err, "abort the upload of", key)
	}
	return nil
}

func isNoSuchUpload(err error) bool { return minio.ToErrorResponse(err).Code == minio.NoSuchUpload }
