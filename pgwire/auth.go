package pgwire

import (
	"encoding/binary"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"aurora-sql/internal/base/sqlerr"
)

const (
	msgPassword = 'p'

	plainMechanism = "SCRAM-SHA-256"
	boundMechanism = "SCRAM-SHA-256-PLUS" // also proves that both ends see the same certificate
)

// Challenge is what a client has to prove to be let in under some name.
type Challenge struct {
	Role        uint32                   // who it then is, even if the name changes hands meanwhile
	Credentials *scram.StoredCredentials // nil if it is trusted
	Refusal     error                    // if not nil, why it cannot be let in at all
}

var errMalformedSCRAM = sqlerr.New(sqlerr.ProtocolViolation, "malformed SCRAM message")

// authenticate finds out who the client is.
func (c *conn) authenticate(parameters map[string]string) error {
	user := parameters["user"]
	if user == "" {
		return sqlerr.New(sqlerr.InvalidAuthorization, "no user name specified in startup packet")
	}
	if err := c.checkEncryption(); err != nil {
		return err
	}
	challenge := c.server.challenge(user)
	if challenge.Refusal != nil {
		return challenge.Refusal
	}
	if challenge.Credentials != nil {
		if err := c.exchangeSCRAM(user, *challenge.Credentials); err != nil {
			return err
		}
	}
	c.startup = Startup{PID: c.pid, Address: c.socket.RemoteAddr(), ServerAddress: c.socket.LocalAddr(), Parameters: parameters, Role: challenge.Role, Trusted: challenge.Credentials == nil}
	c.out.put(&pgproto3.AuthenticationOk{})
	return c.out.flush()
}

// exchangeSCRAM drops the library's errors, which may quote what the client sent.
func (c *conn) exchangeSCRAM(user string, credentials scram.StoredCredentials) error {
	verifier, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return credentials, nil })
	if err != nil {
		return err
	}
	offer := []string{plainMechanism}
	if c.binding.IsSupported() {
		offer = []string{boundMechanism, plainMechanism}
	}
	body, err := c.ask(&pgproto3.AuthenticationSASL{AuthMechanisms: offer})
	if err != nil {
		return err
	}
	var first pgproto3.SASLInitialResponse
	if first.Decode(body) != nil {
		return errMalformedSCRAM
	}
	chosen := plainMechanism
	if strings.HasPrefix(string(first.Data), "p=") {
		chosen = boundMechanism
	}
	if first.AuthMechanism != chosen {
		return sqlerr.New(sqlerr.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	}

	conversation := verifier.NewConversationWithChannelBinding(c.binding)
	reply, err := conversation.Step(string(first.Data))
	if err != nil || conversation.AuthzID() != "" {
		return errMalformedSCRAM
	}
	if body, err = c.ask(&pgproto3.AuthenticationSASLContinue{Data: []byte(reply)}); err != nil {
		return err
	}
	if reply, err = conversation.Step(string(body)); err != nil || !conversation.Valid() {
		return sqlerr.New(sqlerr.InvalidPassword, `password authentication failed for user "%s"`, user)
	}
	c.out.put(&pgproto3.AuthenticationSASLFinal{Data: []byte(reply)})
	return nil
}

// ask sends a request for authentication, and returns the body of the answer.
func (c *conn) ask(request pgproto3.BackendMessage) ([]byte, error) {
	c.out.put(request)
	if err := c.out.flush(); err != nil {
		return nil, err
	}
	if err := c.in.need(headerSize); err != nil {
		return nil, err
	}
	header := c.in.buffered()
	size := int(binary.BigEndian.Uint32(header[1:])) + 1
	switch {
	case header[0] == msgTerminate:
		return nil, errClientLeft
	case header[0] != msgPassword:
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "expected SASL response, got message type %d", header[0])
	case size < headerSize || size > maxStartupSize:
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "invalid message length")
	}
	if err := c.in.need(size); err != nil {
		return nil, err
	}
	body := c.in.buffered()[headerSize:size]
	c.in.taken += size
	return body, nil
}
