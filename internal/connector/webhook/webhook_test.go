package webhook_test

import (
	"bufio"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"aurora-sql/conformance/testbed"
)

var kills = flag.Int("kills", 3, "how many times the seeded run kills the server")

func TestMain(m *testing.M) { testbed.Main(m) }

const stream = "CREATE STREAM s (n int);"

func sink(url, more string) string {
	return "CREATE SINK o FROM s INTO webhook WITH (url = '" + url + "'" + more + ")"
}

func TestBatchesKeepToTheirLimitsAndDivideOnlyALargeCommit(t *testing.T) {
	r, s := startReceiver(t), testbed.Start(t)
	s.SQL("CREATE STREAM s (n text)")
	long, longer := strings.Repeat("x", 600), strings.Repeat("y", 2000)
	for _, values := range []string{"1", "2", "3), (4", "5), (6), (7), (8", "'" + long + "'), ('" + long + "'), ('" + longer + "'"} {
		s.SQL("INSERT INTO s VALUES (" + values + ")")
	}
	s.SQL(sink(r.URL, ", batch_rows = 3, batch_size = '1kB'"))
	s.Eventually("[1,2]\n[3,4]\n[5,6,7]\n[8]\n["+long+"]\n["+long+"]\n["+longer+"]", func() string {
		return strings.NewReplacer(`{"n":"`, "", `"}`, "").Replace(r.distinct())
	})
	s.Await("SELECT rows, lag FROM aurora.connectors", "11|0")
	if len(r.all()) != 7 {
		t.Errorf("there were %d requests", len(r.all()))
	}
}

func TestTheChangesOfATableHaveTheirSigns(t *testing.T) {
	r, s := startReceiver(t), testbed.Start(t)
	s.SQL("CREATE TABLE s (n int); INSERT INTO s VALUES (1);" + sink(r.URL, ""))
	s.SQL("UPDATE s SET n = 2")
	s.Await("SELECT rows FROM aurora.connectors", "3")
	if got := r.distinct(); !strings.Contains(got, `{"n":1,"_diff":-1,"_position":`) || strings.Count(got, `"_diff":1`) != 2 {
		t.Errorf("the receiver has %s", got)
	}
}

func TestARetryIsTheSameRequestAndWaitsLongerEachTime(t *testing.T) {
	r, s := startReceiver(t), testbed.Start(t)
	attempts := make(chan time.Time, 1000)
	r.answerWith(func(w http.ResponseWriter, _ *http.Request) {
		if attempts <- s.Clock.Now(); len(attempts) == 4 {
			w.Header().Set("Retry-After", "8")
		} else if len(attempts) == 5 {
			w.Header().Set("Retry-After", "99999999999999999999")
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	s.SQL(stream + "INSERT INTO s VALUES (1), (2);" + sink(r.URL, ""))
	s.Eventually("5", func() string { return fmt.Sprint(len(attempts)) })
	s.SQL("INSERT INTO s VALUES (3)")
	s.Eventually("true", func() string {
		s.Clock.Advance(10 * time.Minute)
		return fmt.Sprint(len(attempts) > 5)
	})
	last := <-attempts
	for _, least := range []time.Duration{500 * time.Millisecond, time.Second, 2 * time.Second, 8 * time.Second, time.Hour} {
		next := <-attempts
		if next.Sub(last) < least {
			t.Errorf("a retry came after %s, want %s", next.Sub(last), least)
		}
		last = next
	}
	s.Restart()
	r.answerWith(nil)
	s.Eventually(`[{"n":1},{"n":2}]`+"\n"+`[{"n":3}]`, r.distinct)
	s.AwaitState("o", "running", "")
}

func TestNoAnswerDropsRowsOrShowsTheURL(t *testing.T) {
	r, elsewhere, s := startReceiver(t), startReceiver(t), testbed.Start(t)
	s.SQL(stream + sink(strings.Replace(r.URL, "//", "//me:sesame1@", 1)+"/hook/sesame2?token=sesame3&sesame4", ", timeout = '200 ms'"))
	if shown := s.SQL("SHOW CREATE SINK o"); !strings.Contains(shown, "//********@") || !strings.Contains(shown, "?token=********&********'") {
		t.Errorf("the definition is %s", shown)
	}
	r.refuseWith(404, "X", "")
	s.SQL("INSERT INTO s VALUES (1)")
	errors := s.AwaitState("o", "failed", "answered 404 Not Found")
	for _, status := range []int{302, 307} {
		r.refuseWith(status, "Location", elsewhere.URL)
		errors += s.AwaitState("o", "failed", fmt.Sprint(status, " ", http.StatusText(status), ". Redirects are not followed"))
	}
	r.answerWith(func(_ http.ResponseWriter, from *http.Request) { <-from.Context().Done() })
	errors += s.AwaitState("o", "failed", "did not answer within 200ms")
	r.answerWith(func(w http.ResponseWriter, _ *http.Request) { // an answer without end
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 1<<16))
		}
	})
	s.Await("SELECT rows FROM aurora.connectors", "1")
	s.Eventually(`[{"n":1}]`, r.distinct)

	echo := testbed.Serve(t, func(conn net.Conn) {
		line, _ := bufio.NewReader(conn).ReadString('\n')
		_, _ = io.WriteString(conn, line)
		_, _ = io.Copy(io.Discard, conn)
	})
	s.SQL("ALTER SINK o SET (url = 'http://" + echo + "/sesame5'); INSERT INTO s VALUES (2)")
	errors += s.AwaitState("o", "failed", "not HTTP")
	if strings.Contains(errors+s.Log(), "sesame") || len(elsewhere.all()) > 0 {
		t.Errorf("a redirect was followed, or the URL shows in:\n%s\n%s", errors, s.Log())
	}
	if user, password, _ := r.all()[0].BasicAuth(); user != "me" || password != "sesame1" || r.all()[0].RequestURI != "/hook/sesame2?token=sesame3&sesame4" {
		t.Errorf("the request was %v", r.all()[0].Request)
	}
}

func TestALowerLimitDividesABatchThatWasRefused(t *testing.T) {
	r, s := startReceiver(t), testbed.Start(t)
	r.refuseWith(413, "X", "")
	s.SQL(stream + "INSERT INTO s VALUES (1), (2);" + sink(r.URL, ""))
	s.AwaitState("o", "failed", "Lower the option")
	s.SQL("ALTER SINK o SET (batch_rows = 1)")
	r.answerWith(nil)
	s.Eventually(`[{"n":1},{"n":2}]`+"\n"+`[{"n":1}]`+"\n"+`[{"n":2}]`, r.distinct)
}

func TestRequestsHaveTheirHeadersAndSignatures(t *testing.T) {
	r, s := newReceiver(t), testbed.Start(t)
	var certificate string
	r.TLS, certificate = testbed.SelfSigned(t)
	r.StartTLS()
	s.SQL(stream + "INSERT INTO s VALUES (1)")
	s.Refuse(sink(r.URL, ""), "08001", "certificate")
	sign := func(key, text string) []byte {
		hash := hmac.New(sha256.New, []byte(key))
		hash.Write([]byte(text))
		return hash.Sum(nil)
	}
	for i, c := range []struct{ secret, key, headers string }{
		{"sesame", "sesame", `{"authorization": "Bearer sesame", "X-Team": "a: b"}`},
		{"whsec_" + base64.StdEncoding.EncodeToString([]byte("open up")), "open up", "Authorization: Bearer sesame\r\n\nX-Team:a: b\n"},
	} {
		s.SQL(sink(r.URL, fmt.Sprintf(", tls_ca = '%s', secret = '%s', headers = '%s'", certificate, c.secret, c.headers)))
		s.Await("SELECT rows FROM aurora.connectors", "1")
		got := r.all()[i]
		for name, want := range map[string]string{
			"Authorization": "Bearer sesame", "X-Team": "a: b", "Content-Type": "application/json", "Webhook-Id": got.key,
			"Webhook-Signature":   "v1," + base64.StdEncoding.EncodeToString(sign(c.key, got.key+"."+got.Header.Get("Webhook-Timestamp")+"."+got.body)),
			"X-Hub-Signature-256": "sha256=" + hex.EncodeToString(sign(c.secret, got.body)),
		} {
			if got.Header.Get(name) != want {
				t.Errorf("%s is %q, want %q", name, got.Header.Get(name), want)
			}
		}
		if shown := s.SQL("SHOW CREATE SINK o"); strings.Contains(shown, "sesame") || strings.Contains(shown, "whsec") {
			t.Errorf("the definition is %s", shown)
		}
		s.SQL("DROP SINK o")
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	s, nowhere := testbed.Start(t), "http://"+testbed.FreeAddress(t)
	s.SQL(stream)
	for sql, text := range map[string]string{
		sink("ftp://host/sesame", ""):                               "https://, http://",
		sink(nowhere+"/%zzsesame", ""):                              "must be a URL",
		sink(nowhere+"/?a=sesame HTTP/1.1", ""):                     "space",
		sink(nowhere, `, headers = '{"A": "sesame\r\nB: c"}'`):      "line break",
		sink(nowhere, `, headers = 'Bearer sesame: x'`):             "not valid in HTTP",
		sink(nowhere, `, headers = 'sesame'`):                       "JSON object",
		sink(nowhere, `, headers = '{"A": 1}'`):                     "JSON object",
		sink(nowhere, `, headers = 'content-length: 0'`):            "cannot set Content-Length",
		sink(nowhere, `, headers = 'Idempotency-Key: sesame'`):      "cannot set Idempotency-Key",
		sink("http://u:sesame@h", `, headers = 'Authorization: x'`): "has a user",
		sink(nowhere, ", secret = 'whsec_sesame!'"):                 "base64",
		sink(nowhere, ", secret = ''"):                              "empty",
		sink(nowhere, ", format = 'csv'"):                           "json",
	} {
		if refusal := s.Refuse(sql, "22023", text); strings.Contains(refusal.Message, "sesame") {
			t.Errorf("the error has a secret: %s", refusal.Message)
		}
	}
	s.Refuse(sink(nowhere, ""), "08001", "connection refused")
	s.Refuse("CREATE SOURCE i INTO s FROM webhook WITH (url = '"+nowhere+"')", "0A000", "POST to /api/v1/streams/NAME/rows")
}

func TestAReceiverThatHeedsKeysHasEachRowOnceAcrossKillsAndCuts(t *testing.T) {
	t.Parallel()
	r, s := startReceiver(t), testbed.StartProcess(t)
	proxy, sent := testbed.NewProxy(t, r.Listener.Addr().String()), 0
	s.SQL(stream + sink("http://"+proxy.Address, ", batch_rows = 7"))
	s.Turmoil(proxy, 1, *kills, 3000, func() {
		for _, count := range []int{1, 2, 3, 94} {
			s.SQL(fmt.Sprintf("INSERT INTO s SELECT generate_series(%d, %d)", sent+1, sent+count))
			sent += count
		}
	})
	s.Eventually(testbed.Numbered(`{"n":%d}`, sent), func() string { return strings.NewReplacer("[", "", "]", "", ",", "\n").Replace(r.distinct()) })
}
