package wire

import (
	"aurora-sql/internal/backend/login"
	"aurora-sql/pgwire"
)

// Challenger returns the function that tells a connection what its client has to prove.
func Challenger(auth *login.Authenticator) func(user string) pgwire.Challenge {
	return func(user string) pgwire.Challenge {
		role, verifier, err := auth.Challenge(user)
		challenge := pgwire.Challenge{Role: uint32(role), Refusal: err}
		if verifier != nil {
			challenge.Credentials = verifier.Credentials()
		}
		return challenge
	}
}
