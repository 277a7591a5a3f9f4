package files_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"aurora-sql/conformance/testbed"
	"aurora-sql/internal/format/compression"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// place is somewhere that has files, as another program sees it.
type place interface {
	// options gives those that name a path below it.
	options(path string) string
	// put has a file appear whole.
	put(name, contents string)
	get(name string) string
	remove(name string)
	// list gives the names that readers take, in order, and the number of drafts.
	list() (names []string, drafts int)
}

func eachPlace(t *testing.T, test func(*testing.T, place)) {
	t.Run("local", func(t *testing.T) { test(t, newDirectory(t)) })
	t.Run("S3", func(t *testing.T) { test(t, newFakeBucket(t)) })
}

type directory struct {
	t    *testing.T
	path string
}

func newDirectory(t *testing.T) directory { return directory{t, t.TempDir()} }

func (d directory) at(name string) string { return filepath.Join(d.path, name) }

func (d directory) options(path string) string { return "url = 'file://" + d.path + "/" + path + "'" }

func (d directory) put(name, contents string) {
	testbed.Check(d.t, errors.Join(os.MkdirAll(filepath.Dir(d.at(name)), 0o700), os.WriteFile(d.at(".new"), []byte(contents), 0o600)))
	d.rename(".new", name)
}

func (d directory) rename(from, to string) { testbed.Check(d.t, os.Rename(d.at(from), d.at(to))) }

func (d directory) add(name, contents string) {
	file, err := os.OpenFile(d.at(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	testbed.Check(d.t, err)
	_, err = file.WriteString(contents)
	testbed.Check(d.t, errors.Join(err, file.Close()))
}

func (d directory) get(name string) string {
	contents, err := os.ReadFile(d.at(name))
	testbed.Check(d.t, err)
	return string(contents)
}

func (d directory) remove(name string) { testbed.Check(d.t, os.Remove(d.at(name))) }

func (d directory) list() (names []string, drafts int) {
	testbed.Check(d.t, fs.WalkDir(os.DirFS(d.path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
		case strings.HasPrefix(entry.Name(), "."):
			drafts++
		default:
			names = append(names, name)
		}
		return err
	}))
	return names, drafts
}

const bucketName, accessKey, secretKey = "lake", "the-key", "open-sesame"

// bucket is one in a store on this machine, which the server reaches through a proxy.
type bucket struct {
	t      *testing.T
	client *minio.Core
	proxy  *testbed.Proxy
	// intercept, if it is set, stands between requests and a fake store.
	intercept atomic.Pointer[func(w http.ResponseWriter, r *http.Request, store http.Handler)]
}

func newFakeBucket(t *testing.T) *bucket {
	b, store := &bucket{t: t}, gofakes3.New(s3mem.New()).Server()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := b.intercept.Load(); intercept != nil {
			(*intercept)(w, r, store)
		} else {
			store.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	testbed.Check(t, b.create(server.Listener.Addr().String()))
	return b
}

func (b *bucket) create(address string) (err error) {
	b.proxy = testbed.NewProxy(b.t, address)
	b.client, err = minio.NewCore(address, &minio.Options{Creds: credentials.NewStaticV4(accessKey, secretKey, ""), Region: "us-east-1", Transport: &http.Transport{}})
	if err != nil {
		return err
	}
	return b.client.MakeBucket(b.t.Context(), bucketName, minio.MakeBucketOptions{})
}

func (b *bucket) options(path string) string {
	return fmt.Sprintf("url = 's3://%s/%s', endpoint = 'http://%s', access_key = '%s', secret_key = '%s'", bucketName, path, b.proxy.Address, accessKey, secretKey)
}

func (b *bucket) put(name, contents string) {
	_, err := b.client.Client.PutObject(b.t.Context(), bucketName, name, strings.NewReader(contents), int64(len(contents)), minio.PutObjectOptions{DisableContentSha256: true})
	testbed.Check(b.t, err)
}

func (b *bucket) get(name string) string {
	body, _, _, err := b.client.GetObject(b.t.Context(), bucketName, name, minio.GetObjectOptions{})
	testbed.Check(b.t, err)
	defer body.Close()
	contents, err := io.ReadAll(body)
	testbed.Check(b.t, err)
	return string(contents)
}

func (b *bucket) remove(name string) {
	testbed.Check(b.t, b.client.RemoveObject(b.t.Context(), bucketName, name, minio.RemoveObjectOptions{}))
}

func (b *bucket) list() (names []string, drafts int) {
	for object := range b.client.ListObjectsIter(b.t.Context(), bucketName, minio.ListObjectsOptions{Recursive: true}) {
		if testbed.Check(b.t, object.Err); !strings.HasSuffix(object.Key, "/") {
			names = append(names, object.Key)
		}
	}
	uploads, err := b.client.ListMultipartUploads(b.t.Context(), bucketName, "", "", "", "", 1000)
	if minio.ToErrorResponse(err).Code != minio.NoSuchUpload {
		testbed.Check(b.t, err)
	}
	slices.Sort(names)
	return names, len(uploads.Uploads)
}

// contentsOf joins the files of a place, with a mark after each.
func contentsOf(p place, mark string) (all string) {
	names, _ := p.list()
	for _, name := range names {
		all += p.get(name) + mark
	}
	return all
}

func awaitDrafts(s *testbed.Server, p place, want int) {
	s.Eventually(fmt.Sprint(want), func() string { _, drafts := p.list(); return fmt.Sprint(drafts) })
}

func compressed(t *testing.T, codec, text string) string {
	var out bytes.Buffer
	w, err := compression.Named(codec).NewWriter(&out)
	testbed.Check(t, err)
	_, err = io.WriteString(w, text)
	testbed.Check(t, errors.Join(err, w.Close()))
	return out.String()
}

// numbered gives a line for each number from one up to another.
func numbered(from, to int) string {
	var text strings.Builder
	for n := from; n < to; n++ {
		fmt.Fprintln(&text, n)
	}
	return text.String()
}

// awaitError waits until a connector shows a problem that has some text.
func awaitError(s *testbed.Server, text string) {
	s.Eventually(text, func() string {
		status := s.SQL("SELECT last_error FROM aurora.connectors")
		if strings.Contains(status, text) {
			return text
		}
		return status
	})
}
