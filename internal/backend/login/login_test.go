package login

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/xdg-go/scram"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/clock"
)

// newAuthenticator has users ann and bob, of whom ann may read statistics. Their names are their passwords.
func newAuthenticator(t *testing.T, exposed bool) *Authenticator {
	d := access.Initial.Edit(access.As(access.BootstrapSuperuser), nil)
	for _, name := range []string{"ann", "bob"} {
		role, err := d.CreateRole(name, access.Attributes{Login: new(true), Password: &name})
		if err == nil && name == "ann" {
			err = d.AddMember(access.ReadAllStats, role, false)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return &Authenticator{Policy: func() *access.Policy { return d.Policy }, Clock: clock.NewManual(time.Now()), Exposed: exposed}
}

func TestProtectedRoute(t *testing.T) {
	route := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	for _, c := range []struct {
		exposed        bool
		user, password string
		want           int
	}{
		{false, "", "", http.StatusNoContent},
		{true, "", "", http.StatusUnauthorized},
		{true, "aurora", "", http.StatusUnauthorized},
		{true, "ann", "bob", http.StatusUnauthorized},
		{true, "bob", "bob", http.StatusForbidden},
		{true, "ann", "ann", http.StatusNoContent},
	} {
		request, response := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		if c.user != "" {
			request.SetBasicAuth(c.user, c.password)
		}
		if newAuthenticator(t, c.exposed).Protect(access.ReadAllStats, route).ServeHTTP(response, request); response.Code != c.want {
			t.Errorf("%+v: got %d", c, response.Code)
		}
	}
}

func TestAnUnknownUserHasASaltLikeAnyOther(t *testing.T) {
	auth := newAuthenticator(t, true)
	challenge := func(a *Authenticator, user string) *scram.StoredCredentials {
		_, verifier, err := a.Challenge(user)
		if err != nil {
			t.Fatal(err)
		}
		return verifier.Credentials()
	}
	known, unknown := challenge(auth, "ann"), challenge(auth, "eve")
	switch {
	case len(unknown.Salt) != len(known.Salt) || unknown.Iters != known.Iters:
		t.Error("it has another form")
	case unknown.Salt != challenge(auth, "eve").Salt:
		t.Error("it changes")
	case unknown.Salt == challenge(auth, "fay").Salt, unknown.Salt == challenge(newAuthenticator(t, true), "eve").Salt:
		t.Error("it can be predicted")
	}
}
