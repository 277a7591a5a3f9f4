package pgwire

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"
)

// challengeGuarded asks one user for a password that nobody knows.
func challengeGuarded(user string) Challenge {
	if user != "guarded" {
		return Challenge{}
	}
	key := make([]byte, 32)
	return Challenge{Credentials: &scram.StoredCredentials{KeyFactors: scram.KeyFactors{Salt: "salt", Iters: 1}, StoredKey: key, ServerKey: key}}
}

func TestBadAnswersToAChallengeEndTheConnection(t *testing.T) {
	first := func(mechanism, data string) pgproto3.FrontendMessage {
		return &pgproto3.SASLInitialResponse{AuthMechanism: mechanism, Data: []byte(data)}
	}
	s := startServer(t)
	for _, answer := range []pgproto3.FrontendMessage{
		&pgproto3.Query{String: "SELECT 1"},
		&pgproto3.SASLResponse{},
		&pgproto3.SASLResponse{Data: []byte(plainMechanism + "\x00")},
		first("PLAIN", "n,,n=,r=nonce"),
		first(plainMechanism, ""),
		first(plainMechanism, "n,a=other,n=,r=nonce"),
		first(plainMechanism, "n,,n=,r="+strings.Repeat("x", maxStartupSize)),
		first(boundMechanism, "p=tls-server-end-point,,n=,r=nonce"),
	} {
		c := s.dial()
		c.send(startup("guarded"), answer)
		c.expect("AuthenticationSASL, FATAL 08P01, EOF")
	}

	c := s.dial()
	c.send(startup("guarded"), first(plainMechanism, "n,,n=,r=nonce"), &pgproto3.SASLResponse{Data: []byte("c=biws,r=nonce,p=")})
	c.expect("AuthenticationSASL, AuthenticationSASLContinue, FATAL 28P01, EOF")
}
