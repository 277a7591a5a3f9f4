package mqtt

import (
	"context"
	"sync"
	"time"

	"aurora-sql/internal/base/sqlerr"
)

// claims has the client IDs that this process is using, each with a channel that is closed when it is free. Two clients with
// one ID take turns at one session, so each would get some of the other's messages, or end its session.
var claims sync.Map

// claim reserves the client ID. It waits a little for a connector that is just closing its connection.
func (s *settings) claim(ctx context.Context) (release func(), err error) {
	key, freed, timeout := [2]string{s.Address, s.clientID}, make(chan struct{}), time.After(2*farewell)
	for {
		other, isTaken := claims.LoadOrStore(key, freed)
		if !isTaken {
			return func() {
				claims.Delete(key)
				close(freed)
			}, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-timeout:
			return nil, sqlerr.New(sqlerr.ObjectInUse, "another connector has the same client_id at %s", s.Address).
				WithHint("Create this one again with a client_id of its own, or with none.")
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
