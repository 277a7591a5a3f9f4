package commitlog

// ReservePosition gives the position that the commit will have. Every earlier commit is visible when it returns, and
// all later ones wait until this one has been submitted or aborted. No more rows may be added.
func (t *Txn) ReservePosition() (int64, error) {
	l := t.log
	t.flushCoalesced()
	if err := t.syncBulk(); err != nil { // before taking the reservation, so that no other commit waits for the sync
		return 0, l.reserve.noteFull(err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.awaitReservation(t)
	l.reservedBy = t
	err := l.awaitDurable(l.last.Position)
	t.reserved = l.last.Position + 1
	return t.reserved, err
}

// awaitReservation waits while another transaction has reserved the next position. The caller holds l.mu.
func (l *Log) awaitReservation(t *Txn) {
	for l.reservedBy != nil && l.reservedBy != t {
		l.flushed.Wait()
	}
}

// releaseReservation gives up the transaction's reservation, if it has one. The caller holds l.mu.
func (l *Log) releaseReservation(t *Txn) {
	if l.reservedBy == t {
		l.reservedBy = nil
		l.flushed.Broadcast()
	}
}

// cancelReservation is releaseReservation for a transaction that is ending.
func (t *Txn) cancelReservation() {
	if t.reserved != 0 {
		t.log.mu.Lock()
		defer t.log.mu.Unlock()
		t.log.releaseReservation(t)
	}
}
