package activity

import (
	"context"
	"errors"
	"math"
	"net/netip"
	"strings"
	"testing"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
)

// roles has ann, who may have one session, and bob.
func roles(t *testing.T) (policy *access.Policy, ann, bob *access.Role) {
	draft := access.Initial.Edit(access.As(access.BootstrapSuperuser), nil)
	annID, annErr := draft.CreateRole("ann", access.Attributes{ConnectionLimit: new(1)})
	bobID, bobErr := draft.CreateRole("bob", access.Attributes{})
	if err := errors.Join(annErr, bobErr); err != nil {
		t.Fatal(err)
	}
	return draft.Policy, draft.Role(annID), draft.Role(bobID)
}

// fakeClient notes how it has been stopped.
type fakeClient struct {
	pid, secret          int32
	status               *Status
	canceled, terminated error
}

func logIn(r *Registry, role *access.Role) (c *fakeClient, err error) {
	c = &fakeClient{}
	if c.pid, c.secret, err = r.Register(func(cause error) { c.canceled = cause }, func(cause error) { c.terminated = cause }); err != nil {
		return nil, err
	}
	c.status = NewStatus(c.pid, role.ID, netip.AddrPort{}, 1)
	return c, r.LogIn(c.status, role)
}

func TestPIDsWrapAroundThoseInUse(t *testing.T) {
	_, _, bob := roles(t)
	r := NewRegistry(10, nil)
	first, _ := logIn(r, bob)
	r.lastPID = math.MaxInt32
	if next, _ := logIn(r, bob); first.pid != 1 || next.pid != 2 {
		t.Errorf("got %d and %d", first.pid, next.pid)
	}
}

func TestCancelRequestNeedsTheKey(t *testing.T) {
	_, _, bob := roles(t)
	r := NewRegistry(10, nil)
	c, _ := logIn(r, bob)
	if r.CancelRequest(c.pid, c.secret+1); c.canceled != nil {
		t.Error("a wrong key cancels")
	}
	if r.CancelRequest(c.pid, c.secret); !sqlerr.Is(c.canceled, sqlerr.QueryCanceled) || c.terminated != nil {
		t.Errorf("canceled with %v, terminated with %v", c.canceled, c.terminated)
	}
}

func TestLimits(t *testing.T) {
	policy, ann, bob := roles(t)
	r := NewRegistry(2, nil)
	first, _ := logIn(r, ann)
	for i, step := range []struct {
		role    *access.Role
		refused bool
	}{{ann, true}, {bob, false}, {bob, true}, {policy.Role(access.BootstrapSuperuser), false}} {
		if _, err := logIn(r, step.role); sqlerr.Is(err, sqlerr.TooManyConnections) != step.refused {
			t.Errorf("login %d: %v", i, err)
		}
	}
	r.LogOut(first.status)
	if sessions, refused := r.Count(); sessions != 2 || refused != 2 {
		t.Errorf("%d sessions, %d refused", sessions, refused)
	}
}

func TestOnlySomeRolesMayStopASession(t *testing.T) {
	policy, ann, bob := roles(t)
	r := NewRegistry(10, nil)
	c, _ := logIn(r, ann)
	if _, err := r.Terminate(policy, bob.ID, c.pid); !sqlerr.Is(err, sqlerr.InsufficientPrivilege) || c.terminated != nil {
		t.Errorf("another role: %v", err)
	}
	if found, err := r.Terminate(policy, ann.ID, c.pid); !found || err != nil || c.terminated == nil {
		t.Errorf("its own role: %v, %v", found, err)
	}
	if found, err := r.Cancel(policy, access.BootstrapSuperuser, -1); found || err != nil {
		t.Errorf("no such session: %v, %v", found, err)
	}
}

func TestShutdownEndsWorkAndRefusesMore(t *testing.T) {
	r := NewRegistry(10, nil)
	started, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- r.Run(t.Context(), func(ctx context.Context, _ int32) error {
			close(started)
			<-ctx.Done()
			return context.Cause(ctx)
		})
	}()
	<-started
	if err := r.Shutdown(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{<-ended, r.Run(t.Context(), nil)} {
		if !sqlerr.Is(err, sqlerr.AdminShutdown) {
			t.Errorf("got %v", err)
		}
	}
}

func TestStatusCutsALongQueryBetweenCharacters(t *testing.T) {
	status := NewStatus(1, access.BootstrapSuperuser, netip.AddrPort{}, 1)
	status.SetActive(strings.Repeat("é", maxQueryBytes), 2, 2)
	status.SetIdle(Idle, 3)
	if got := status.read(); got.Query != strings.Repeat("é", maxQueryBytes/2) || got.TransactionStarted != 0 || got.StateChanged != 3 {
		t.Errorf("got %+v", got)
	}
}
