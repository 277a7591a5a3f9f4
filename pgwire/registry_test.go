package pgwire

import (
	"sync"

	"aurora-sql/internal/base/sqlerr"
)

const fakeSecret = 1234

var (
	errCanceled   = sqlerr.New(sqlerr.QueryCanceled, "canceled")
	errTerminated = sqlerr.New(sqlerr.AdminShutdown, "terminated")
)

// fakeRegistry numbers connections from 0.
type fakeRegistry struct {
	mu                sync.Mutex
	cancel, terminate []func(error)
	shutDown          bool
	open              sync.WaitGroup
}

func (r *fakeRegistry) Register(cancel, terminate func(error)) (pid, secret int32, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shutDown {
		return 0, 0, errTerminated
	}
	r.open.Add(1)
	r.cancel, r.terminate = append(r.cancel, cancel), append(r.terminate, terminate)
	return int32(len(r.cancel) - 1), fakeSecret, nil
}

func (r *fakeRegistry) Unregister(int32) { r.open.Done() }

func (r *fakeRegistry) CancelRequest(pid, secret int32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if secret == fakeSecret && pid >= 0 && int(pid) < len(r.cancel) {
		r.cancel[pid](errCanceled)
	}
}

// terminateAll ends every connection, and waits until they have closed.
func (r *fakeRegistry) terminateAll() {
	r.mu.Lock()
	r.shutDown = true
	for _, terminate := range r.terminate {
		terminate(errTerminated)
	}
	r.mu.Unlock()
	r.open.Wait()
}
