package files_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"aurora-sql/conformance/testbed"
)

func TestOptionsAreChecked(t *testing.T) {
	s, d, b := testbed.Start(t), newDirectory(t), newFakeBucket(t)
	d.put("plain", "")
	d.put("data/MANIFEST", "")
	d.put("data/journal-0", "")
	testbed.Check(t, os.Symlink(d.at("data"), d.at("link")))
	s.SQL("CREATE STREAM s (n int, m int)")
	const source, sink = "CREATE SOURCE c INTO s FROM files WITH (%s)", "CREATE SINK c FROM s INTO files WITH (%s)"
	endpoint := ", endpoint = 'http://" + b.proxy.Address + "'"
	for _, c := range []struct{ statement, options, code, text string }{
		{source, "url = '/tmp'", "22023", "must begin with file:/// or s3://"},
		{source, "url = 'file://relative/path'", "22023", "absolute path"},
		{source, d.options("a?b"), "22023", "%3F"},
		{source, d.options("[a"), "22023", "pattern that is malformed"},
		{source, d.options("") + ", region = 'x'", "22023", "does not apply to local files"},
		{source, d.options("") + ", format = 'parquet', delimiter = ';'", "22023", "does not apply to the format parquet"},
		{source, d.options("") + ", format = 'text'", "22023", "for 2 columns"},
		{source, d.options("missing"), "58P01", "no such file"},
		{source, d.options("link"), "42501", "data directory"},
		{sink, d.options("link/new/dir"), "42501", "data directory"},
		{sink, d.options("plain"), "42809", "not a directory"},
		{sink, d.options("*.json"), "22023", "cannot have a pattern"},
		{sink, d.options("") + ", compression = 'snappy'", "22023", "cannot be snappy"},
		{source, b.options("") + ", settle = '1s'", "22023", "does not apply to S3"},
		{source, "url = 's3://lake?acl=x'" + endpoint, "22023", "only endpoint and region"},
		{source, "url = 's3://lake', access_key = 'k'" + endpoint, "22023", "together"},
		{source, "url = 's3://lake', endpoint = 'ftp://" + b.proxy.Address + "'", "22023", "must be a host"},
		{sink, "url = 's3://pond/x'" + endpoint, "58P01", "NoSuchBucket"},
		{source, "url = 's3://lake', region = 'r', endpoint = 'http://" + testbed.FreeAddress(t) + "'", "08001", "connection refused"},
	} {
		s.Refuse(fmt.Sprintf(c.statement, c.options), c.code, c.text)
	}

	s.SQL("CREATE USER analyst; GRANT ALL ON s TO analyst; GRANT CREATE ON SCHEMA public TO analyst; GRANT aurora_connect TO analyst")
	s.Connect("analyst").Refuse(fmt.Sprintf(source, "url = 'FILE://"+d.path+"'"), "42501", "pg_read_server_files")
	s.Connect("analyst").Refuse(fmt.Sprintf(sink, d.options("")), "42501", "pg_write_server_files")
}

func TestOnlyTheGivenKeyIsUsedAndItIsNeverShown(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "ambient")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "ambient")
	s, b := testbed.Start(t), newFakeBucket(t)
	b.intercept.Store(new(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if signed := r.Header.Get("Authorization"); strings.Contains(signed, "Credential="+accessKey+"/") {
			store.ServeHTTP(w, r)
		} else if w.WriteHeader(http.StatusForbidden); signed != "" {
			t.Errorf("a request was signed with %s", signed)
		}
	}))
	s.SQL("CREATE STREAM s (n int)")
	const create = "CREATE SOURCE c INTO s FROM files WITH (url = 's3://%slake/in?endpoint=http://%s&region=r')"
	s.Refuse(fmt.Sprintf(create, "", b.proxy.Address), "42501", "AccessDenied")
	s.SQL(fmt.Sprintf(create, accessKey+":"+secretKey+"@", b.proxy.Address))
	b.proxy.SetDown(true)
	awaitError(s, "could not list")
	if shown := s.SQL("SHOW CREATE SOURCE c") + s.SQL("TABLE aurora.connectors") + s.Log(); strings.Contains(shown, secretKey) {
		t.Errorf("the secret is in:\n%s", shown)
	}
}

func TestAnEndpointWithoutASchemeHasTLS(t *testing.T) {
	s, b := testbed.Start(t), newFakeBucket(t)
	b.put("a.json", `{"n": 1}`)
	front := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: b.proxy.Address}))
	var certificate string
	front.TLS, certificate = testbed.SelfSigned(t)
	front.StartTLS()
	defer front.Close()
	create := "CREATE STREAM s (n int); CREATE SOURCE c INTO s FROM files WITH (url = 's3://lake', endpoint = '" + front.Listener.Addr().String() + "'"
	s.Refuse(create+")", "08001", "certificate")
	s.SQL(create + ", tls_ca = '" + certificate + "')")
	s.Await(numbers, "1")
}

func TestNamesChoicesAndNumbersCannotBeSecrets(t *testing.T) {
	s, files := testbed.Start(t), "files WITH ("+newDirectory(t).options("")+", "
	s.SQL("CREATE STREAM s (n int); CREATE SECRET x AS 'Sesame'")
	for start, options := range map[string]string{
		"CREATE SOURCE i INTO s FROM " + files:      "format",
		"CREATE SINK o FROM s INTO " + files:        "key field_names header roll roll_size",
		"CREATE SOURCE i FROM postgres WITH (":      "tables into_schema text_columns",
		"CREATE SINK o FROM s INTO postgres WITH (": "table",
	} {
		for option := range strings.FieldsSeq(options) {
			s.Refuse(start+option+" = SECRET x)", "22023", `"`+option+`" cannot be a secret`)
		}
	}
}
