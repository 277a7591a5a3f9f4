package api

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"aurora-sql/internal/backend/login"
	"aurora-sql/internal/backend/session"
)

type identity struct {
	Role         string `json:"role"`
	Superuser    bool   `json:"superuser"`
	Passwordless bool   `json:"passwordless"`
}

// authenticate finds the role that a request acts as.
func (s *service) authenticate(r *request) (err error) {
	if r.credential, err = s.credentialOf(r); err == nil {
		r.caller, err = session.CallerFor(s.db.Policy(), r.credential.Role)
	}
	return err
}

// credentialOf finds a request's credential. For a request from the editor's page, only the cookie counts: a browser
// that was once asked for a password at /metrics repeats it with every request, even after its user has logged out or
// changed roles.
func (s *service) credentialOf(r *request) (login.Credential, error) {
	if r.ticket = s.tickets.Find(r.secret()); r.ticket != nil {
		return r.ticket.Credential, nil
	}
	if user, password, given := r.BasicAuth(); given && !r.isFromPage() {
		return s.Auth.Authenticate(user, password)
	}
	credential, err := s.Auth.Anonymous()
	if r.secret() != "" && (err != nil || s.db.Policy().HasUserRoles()) { // a role whose log-in has ended does not become the superuser
		return login.Credential{}, login.ErrEnded
	}
	return credential, err
}

// isFromPage tells a browser from a script that only calls itself one, as PowerShell does. Under our
// Referrer-Policy, a browser names the page in each request.
func (r *request) isFromPage() bool {
	return fromBrowser(r.Request) && (r.Referer() != "" || r.Header.Get("Origin") != "" || r.Header.Get("Sec-Fetch-Site") != "")
}

func (s *service) whoAmI(r *request) (any, error) {
	policy := s.db.Policy()
	return identity{policy.Name(r.caller.Current), policy.IsSuperuser(r.caller.Current), r.credential.Trusted()}, nil
}

func (s *service) logIn(r *request) (_ any, err error) {
	var given struct {
		User     string `json:"user"`
		Password string `json:"password"`
	}
	if err := r.decode(smallBody, &given); err != nil {
		return nil, err
	}
	if r.credential, err = s.Auth.Authenticate(given.User, given.Password); err != nil {
		return nil, err
	}
	if r.caller, err = session.CallerFor(s.db.Policy(), r.credential.Role); err != nil {
		return nil, err
	}
	s.tickets.Revoke(r.secret())
	r.setCookie(s.tickets.Issue(r.credential), login.TicketLifetime)
	return s.whoAmI(r)
}

func (s *service) logOut(r *request) (any, error) {
	s.tickets.Revoke(r.secret())
	r.setCookie("", -time.Second)
	return nil, nil
}

// cookieName includes the port, because a browser shares cookies among all the servers of one machine.
func (r *request) cookieName() string { return "aurora_session" + (&url.URL{Host: r.Host}).Port() }

func (r *request) secret() string {
	if cookie, err := r.Cookie(r.cookieName()); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie sets the cookie without a path. The browser then limits it to the API's directory, wherever a proxy has put
// that.
func (r *request) setCookie(secret string, lifetime time.Duration) {
	http.SetCookie(r.w, &http.Cookie{
		Name: r.cookieName(), Value: secret, MaxAge: int(lifetime.Seconds()), HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https:"),
	})
}
