package registry

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
)

// serve starts a registry that answers by the number at the end of a request's path, and counts the requests.
func serve(t *testing.T, answer func(number int) (status int, body any)) (*Client, *atomic.Int64) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		number, _ := strconv.Atoi(path.Base(r.URL.Path))
		status, body := answer(number)
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body) // the client may have had enough
	}))
	t.Cleanup(server.Close)
	client, err := NewClient(Config{URL: &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}})
	if err != nil {
		t.Fatal(err)
	}
	return client, &requests
}

func open(t *testing.T, cache *Cache[string], id int) (string, error) {
	text, _, err := cache.Open(t.Context(), AppendHeader(nil, id))
	return text, err
}

func textOf(schema Schema) (string, error) { return schema.Text, nil }

func TestTheCacheKeepsRecentSchemasAndNoFailures(t *testing.T) {
	var status atomic.Int64
	client, requests := serve(t, func(id int) (int, any) {
		return int(status.Load()), map[string]any{"schema": strconv.Itoa(id), "error_code": status.Load()*100 + 3}
	})
	cache := NewCache(client, Avro, textOf)
	for _, failure := range []int64{http.StatusNotFound, http.StatusInternalServerError} {
		status.Store(failure)
		if _, err := open(t, cache, 0); err == nil || format.IsUnavailable(err) != (failure >= 500) {
			t.Errorf("status %d gives %v", failure, err)
		}
	}
	status.Store(http.StatusOK)
	requests.Store(0)
	const schemas = maxCached + 10
	for i := range schemas {
		for _, id := range []int{i, 0} {
			if text, err := open(t, cache, id); err != nil || text != fmt.Sprint(id) {
				t.Fatalf("schema %d is %s, %v", id, text, err)
			}
		}
	}
	if requests.Load() != schemas || len(cache.entries) != maxCached {
		t.Errorf("%d requests leave %d entries", requests.Load(), len(cache.entries))
	}
}

func TestSchemasAreBounded(t *testing.T) {
	for name, answer := range map[string]func(int) (int, any){
		"huge": func(int) (int, any) { return http.StatusOK, sr.Schema{Schema: strings.Repeat("x", maxResponseSize)} },
		"endless": func(version int) (int, any) {
			return http.StatusOK, sr.Schema{Schema: "x", References: []sr.SchemaReference{{Subject: "s", Version: version + 1}}}
		},
	} {
		client, _ := serve(t, answer)
		if _, err := open(t, NewCache(client, Avro, textOf), 1); !sqlerr.Is(err, sqlerr.ProgramLimitExceeded) || format.IsUnavailable(err) {
			t.Errorf("the %s schema gives %v", name, err)
		}
	}
}

func TestARefusedSchemaIsExplained(t *testing.T) {
	client, _ := serve(t, func(int) (int, any) {
		return http.StatusConflict, map[string]any{"error_code": 409, "message": "id is missing"}
	})
	_, err := client.Register(t.Context(), "t-value", Avro, `"int"`)
	if want := `the schema registry refuses the schema for subject "t-value": id is missing`; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
