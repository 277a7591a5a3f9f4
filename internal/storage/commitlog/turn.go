package commitlog

// Reserve gives the position that the commit will have. Every earlier commit is visible when it returns, and
// all later ones wait until this one has been submitted or aborted. No more rows may be added.
func (t *Txn) Reserve() (int64, error) {
	l := t.log
	t.releaseHeld()
	if err := t.syncBulk(); err != nil { // now, so that nobody waits for it
		return 0, l.reserve.noteFull(err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.awaitTurn(t)
	l.next = t
	err := l.await(l.last.Position)
	t.reserved = l.last.Position + 1
	return t.reserved, err
}

// awaitTurn waits while another transaction has reserved the next position. The caller holds l.mu.
func (l *Log) awaitTurn(t *Txn) {
	for l.next != nil && l.next != t {
		l.flushed.Wait()
	}
}

// endTurn gives up the transaction's reservation, if it has one. The caller holds l.mu.
func (l *Log) endTurn(t *Txn) {
	if l.next == t {
		l.next = nil
		l.flushed.Broadcast()
	}
}

// leaveTurn is endTurn for a transaction that is ending.
func (t *Txn) leaveTurn() {
	if t.reserved != 0 {
		t.log.mu.Lock()
		defer t.log.mu.Unlock()
		t.log.endTurn(t)
	}
}
