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

// Tickets keeps the passes of browsers, each under a secret that its cookie holds. They last until a restart at most.
type Tickets struct {
	Door *Door

	mu      sync.Mutex
	tickets map[digest]*Ticket
	uses    int64
}

// digest stands for a secret, so that the time of a lookup tells nothing of it.
type digest [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

// Ticket is one browser's log-in.
type Ticket struct {
	Pass
	Life context.Context // ends with it

	end    func()
	usedAt time.Time
	use    int64 // orders the latest uses of all tickets
}

// Issue gives the secret of a new ticket. If the role has too many, the one that was least lately used ends.
func (t *Tickets) Issue(pass Pass) (secret string) {
	secret = rand.Text()
	life, cancel := context.WithCancelCause(context.Background())
	t.mu.Lock()
	defer t.mu.Unlock()
	t.makeRoom(pass)
	stopTimer := t.Door.Clock.AfterFunc(TicketLifetime, func() { t.Revoke(secret) })
	ticket := &Ticket{Pass: pass, Life: life, end: func() {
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

func (t *Tickets) makeRoom(pass Pass) {
	var stalest digest
	held := 0
	for key, ticket := range t.tickets {
		if ticket.Role != pass.Role {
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

// Find gives the ticket that has a secret, or nil if there is no such good one.
func (t *Tickets) Find(secret string) *Ticket {
	key := digestOf(secret)
	t.mu.Lock()
	defer t.mu.Unlock()
	ticket := t.tickets[key]
	if ticket == nil || !t.Door.Honours(ticket.Pass) || t.Door.Clock.Now().Sub(ticket.usedAt) >= ticketIdleTimeout {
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
		if !t.Door.Honours(ticket.Pass) {
			t.remove(key)
		}
	}
}

func (t *Tickets) touch(ticket *Ticket) {
	t.uses++
	ticket.usedAt, ticket.use = t.Door.Clock.Now(), t.uses
}

func (t *Tickets) remove(key digest) {
	if ticket := t.tickets[key]; ticket != nil {
		ticket.end()
		delete(t.tickets, key)
	}
}
