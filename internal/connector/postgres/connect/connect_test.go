package connect

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

func specOf(dsn string) *driver.Spec {
	return &driver.Spec{Name: "s", Options: driver.Options{Declared: Options(), Given: map[string]string{"dsn": dsn}}}
}

func TestBothFormsAreReadAndRedacted(t *testing.T) {
	for dsn, password := range map[string]string{
		`host=db user=u dbname=d password=sesame`:                 "sesame",
		" host = db\nuser=u password = 'ses\\'ame x' dbname='d' ": "ses'ame x",
		`password=ses\ ame host=db user=u dbname=d`:               "ses ame",
		`password=sesame password=other host=db user=u dbname=d`:  "other",
		`postgres://u:ses%40a+me@db/d`:                            "ses@a+me",
		`postgresql://u:ses?ame@db:5432/d?sslmode=disable`:        "ses?ame",
		`postgres://u@db/d?password=sesame`:                       "sesame",
		`postgres://u:sesame@db/d?password=`:                      "",
	} {
		config, err := configure(specOf(dsn))
		if err != nil || config.Host != "db" || config.Port != 5432 || config.User != "u" || config.Database != "d" || config.Password != password {
			t.Errorf("%s gave %+v, %v", dsn, config, err)
		}
		if shown := redact(dsn); strings.Contains(shown, "ses") || !strings.Contains(shown, "db") {
			t.Errorf("%s is shown as %s", dsn, shown)
		}
	}
}

func TestARefusalQuotesNoPassword(t *testing.T) {
	for _, dsn := range []string{
		"sesame", "host=db user=u password='sesame", "host=db user=u password=open sesame", "host=db user=u password=open sesame=x", "host=db user=u pasword=sesame",
		"postgres://u:open@sesame@db/d", "postgres://u:open/sesame@db/d", "postgres://u:sesame/d", "postgres://u:%sesame@db", "postgres://u@db?password=open&sesame",
		"mysql://u:sesame@db/d", "user=u password=sesame", "host=db password=sesame", "host=db user=u password=sesame sslmode=x",
		"host=db user=u sslpassword=sesame", "host=db user=u sslkey=k", "host=db user=u passfile=p", "host=db user=u service=s", "host=db user=u replication=true",
		"host=db user= password=sesame", "host=db user=u dbname= password=sesame",
	} {
		err := Validate(specOf(dsn))
		if !sqlerr.Is(err, sqlerr.InvalidParameterValue) || strings.Contains(err.Error()+redact(dsn), "sesame") {
			t.Errorf("%s gave %v, and is shown as %s", dsn, err, redact(dsn))
		}
	}
}

func TestTheServersEnvironmentIsNotUsed(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, ".pgpass"), []byte("*:*:*:*:ambient\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	for name := range strings.FieldsSeq(`HOST PORT DATABASE USER PASSWORD APPNAME CONNECT_TIMEOUT SSLMODE SSLKEY SSLCERT SSLCERTMODE SSLSNI SSLROOTCERT
		SSLPASSWORD SSLNEGOTIATION TARGETSESSIONATTRS SERVICE SERVICEFILE TZ OPTIONS MINPROTOCOLVERSION MAXPROTOCOLVERSION CHANNELBINDING REQUIREAUTH`) {
		t.Setenv("PG"+name, "ambient")
	}
	config, err := configure(specOf("host=db user=u"))
	if err != nil || config.Password != "" || config.Database != "" || len(config.RuntimeParams) != 3 || config.RuntimeParams["timezone"] != "UTC" {
		t.Fatalf("got %+v, %v", config, err)
	}
}

func TestASocketIsLocal(t *testing.T) {
	for dsn, want := range map[string]bool{
		"host=db": false, "postgres://[::1]:1,db/d": false,
		"host=/tmp": true, "host=db,/tmp": true, "postgres://%2Ftmp/d": true, "postgres://db/d?host=/tmp": true,
	} {
		if IsLocal(specOf(dsn).Options) != want {
			t.Errorf("%s is local: %t", dsn, !want)
		}
	}
}

// refuser starts a server that speaks TLS, and then refuses every password. Its certificate is for 127.0.0.1.
func refuser(t *testing.T) (port, certificate string) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.CopyN(io.Discard, conn, 8) // the request for TLS; the client finds any failure
			_, _ = io.WriteString(conn, "S")
			secure := tls.Server(conn, &tls.Config{Certificates: donor.TLS.Certificates})
			backend := pgproto3.NewBackend(secure, secure)
			if _, err := backend.ReceiveStartupMessage(); err == nil {
				backend.Send(&pgproto3.ErrorResponse{Severity: "FATAL", Code: string(sqlerr.InvalidPassword), Message: "wrong password"})
				_ = backend.Flush()
			}
			conn.Close()
		}
	}()
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	return port, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}))
}

func TestCertificatesAreCheckedAsTheModeSays(t *testing.T) {
	port, right := refuser(t)
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true}
	other, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	wrong := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: other}))
	const passed, failed = sqlerr.InvalidPassword, sqlerr.UnableToConnect
	for i, c := range []struct {
		dsn, authority string
		want           sqlerr.Code
	}{
		{"", "", passed}, {"sslmode=require", "", passed}, {"sslmode=verify-full", "", failed},
		{"", right, passed}, {"", wrong, failed}, {"host=localhost", right, failed},
		{"host=localhost sslmode=verify-ca", right, passed}, {"sslmode=verify-ca", wrong, failed},
		{"host=localhost sslmode=require", right, passed}, {"sslmode=require", wrong, failed},
		{"sslmode=prefer", right, sqlerr.InvalidParameterValue}, {"sslmode=disable", right, sqlerr.InvalidParameterValue},
	} {
		spec := specOf("host=127.0.0.1 user=u port=" + port + " " + c.dsn)
		if c.authority != "" {
			spec.Options.Given["tls_ca"] = c.authority
		}
		onlyOurs := func(config *pgconn.Config) {
			config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{"127.0.0.1"}, nil }
		}
		if _, err := Open(t.Context(), spec, onlyOurs); !sqlerr.Is(err, c.want) {
			t.Errorf("case %d gave %v, want %s", i, err, c.want)
		}
	}
}
