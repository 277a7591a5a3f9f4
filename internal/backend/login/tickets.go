package login

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"sync"
	"time"
)

// How long a ticket lasts, and how many one role may have.
const (
	TicketLifetime    = 7 * 24 * time.Hour
	ticketIdleTimeout = 12 * time.Hour
	maxTicketsPerRole = 32
)

// Tickets keeps the credentials of browsers, each under a secret that its cookie holds. They last until a restart at most.
type Tickets struct {
	Auth *Authenticator

	mu      sync.Mutex
	tickets map[digest]*Ticket
	uses    int64
}

// digest is the hash of a secret. Tickets are looked up by it, so that timing reveals nothing of the secret.
type digest [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

// Ticket is one browser's log-in.
type Ticket struct {
	Credential
	Life context.Context // ends when the ticket does

	end    func()
	usedAt time.Time
	use    int64 // orders the latest uses of all tickets
}

// Issue gives the secret of a new ticket. If the role has too many, its least recently used one ends.
func (t *Tickets) Issue(credential Credential) (secret string) {
	secret = rand.Text()
	life, cancel := context.WithCancelCause(context.Background())
	t.mu.Lock()
	defer t.mu.Unlock()
	t.makeRoom(credential)
	stopTimer := t.Auth.Clock.AfterFunc(TicketLifetime, func() { t.Revoke(secret) })
	ticket := &Ticket{Credential: credential, Life: life, end: func() {
		stopTimer()
		cancel(ErrEnded)
	}}
	if t.tickets == nil {
		t.tickets = map[digest]*Ticket{}
	}
	t.tickets[digestOf(secret)] = ticket
	t.touch(ticket)
	return secret
}

func (t *Tickets) makeRoom(credential Credential) {
	var stalest digest
	held := 0
	for key, ticket := range t.tickets {
		if ticket.Role != credential.Role {
			continue
		}
		if held++; held == 1 || ticket.use < t.tickets[stalest].use {
			stalest = key
		}
	}
	if held >= maxTicketsPerRole {
		t.remove(stalest)
	}
}

// Find gives the ticket that has a secret, or nil if there is none or it has become invalid.
func (t *Tickets) Find(secret string) *Ticket {
	key := digestOf(secret)
	t.mu.Lock()
	defer t.mu.Unlock()
	ticket := t.tickets[key]
	if ticket == nil || !t.Auth.Accepts(ticket.Credential) || t.Auth.Clock.Now().Sub(ticket.usedAt) >= ticketIdleTimeout {
		t.remove(key)
		return nil
	}
	t.touch(ticket)
	return ticket
}

// Revoke ends a ticket, if there is one with that secret.
func (t *Tickets) Revoke(secret string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.remove(digestOf(secret))
}

// Sweep ends the tickets that the roles no longer allow, so that undoing a change brings none back.
func (t *Tickets) Sweep() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, ticket := range t.tickets {
		if !t.Auth.Accepts(ticket.Credential) {
			t.remove(key)
		}
	}
}

func (t *Tickets) touch(ticket *Ticket) {
	t.uses++
	ticket.usedAt, ticket.use = t.Auth.Clock.Now(), t.uses
}

func (t *Tickets) remove(key digest) {
	if ticket := t.tickets[key]; ticket != nil {
		ticket.end()
		delete(t.tickets, key)
	}
}
