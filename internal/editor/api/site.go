package api

import (
	"crypto/x509"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

// Site is the names under which the server may be reached, besides its addresses and localhost.
type Site struct {
	// Hosts are as an address bar shows them: with the port, unless that is the scheme's own.
	Hosts       []string
	Certificate *x509.Certificate // vouches for its names too; nil for none
}

// basePolicy lets a document load only the server's own files, and keeps it out of frames.
const basePolicy = "default-src 'none'; script-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; style-src 'self'"

func secured(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", basePolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("X-Frame-Options", "DENY")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// knownHost refuses any name that another site could have pointed at this machine.
func (s Site) knownHost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.isOwnName(hostname(r.Host)) {
			refuse(w, r, http.StatusForbidden, sqlerr.New(sqlerr.InsufficientPrivilege, `this server does not answer to the name "%s"`, r.Host).
				WithHint("If that name is yours, give it in --http-hosts."))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s Site) isOwnName(name string) bool {
	if _, err := netip.ParseAddr(name); err == nil || name == "localhost" {
		return true
	}
	return slices.ContainsFunc(s.Hosts, func(host string) bool { return hostname(host) == name }) ||
		s.Certificate != nil && s.Certificate.VerifyHostname(name) == nil
}

func hostname(host string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: host}).Hostname(), "."))
}

// sameOrigin refuses what a browser sends for a page of another site, or of another port of this machine.
func (s Site) sameOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if site := r.Header.Get("Sec-Fetch-Site"); site == "cross-site" || site == "same-site" || !s.isOwnOrigin(r) {
			refuse(w, r, http.StatusForbidden, sqlerr.New(sqlerr.InsufficientPrivilege, "requests from other origins are refused").
				WithHint("Behind a proxy, give its public name in --http-hosts."))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s Site) isOwnOrigin(r *http.Request) bool {
	given := r.Header.Get("Origin")
	if given == "" {
		return true
	}
	origin, err := url.Parse(given)
	if err != nil || origin.Scheme != "https" && (origin.Scheme != "http" || r.TLS != nil) {
		return false
	}
	isOrigin := func(host string) bool { return strings.EqualFold(host, origin.Host) }
	return isOrigin(r.Host) || slices.ContainsFunc(s.Hosts, isOrigin)
}
