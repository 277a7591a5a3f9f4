package staging

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/kinds"
)

// probeTimeout is how long a statement waits for another system.
const probeTimeout = 10 * time.Second

// Memo keeps what the first staging of a statement or a batch has drawn at random, or learned from other systems, so that
// later stagings have the same effect and wait for nothing. The zero value is ready.
type Memo struct {
	identities map[string]string // by the connector's name
	probes     []probe
	sealed     bool
}

type probe struct {
	of       *driver.Spec
	findings driver.Findings
}

// Seal forbids further probes. It comes before any staging under the lock for DDL.
func (m *Memo) Seal() { m.sealed = true }

// NewIdentity draws the Identity of a new connector.
func (c *Change) NewIdentity(name string) string {
	m := c.memo
	if m.identities == nil {
		m.identities = map[string]string{}
	}
	if m.identities[name] == "" {
		var random [8]byte
		rand.Read(random[:])
		m.identities[name] = hex.EncodeToString(random[:])
	}
	return m.identities[name]
}

// Probe asks the system at a connector's other end whether the connector could work, unless an earlier staging has asked.
// The findings are shared with other stagings, and must not be changed.
func (c *Change) Probe(connector *catalog.Relation, spec *driver.Spec) (driver.Findings, error) {
	m := c.memo
	for _, p := range m.probes {
		if p.of.Identity == spec.Identity && maps.Equal(p.of.Options.Given, spec.Options.Given) && slices.EqualFunc(p.of.Mirrors, spec.Mirrors, sameName) {
			return p.findings, nil
		}
	}
	if m.sealed {
		return driver.Findings{}, Conflict(`Another transaction has changed %s "%s", or one of its secrets.`, connector.Kind, connector.Name)
	}
	c.Unlock()
	findings, err := c.ask(connector, spec)
	if err != nil {
		return driver.Findings{}, spec.Options.Conceal(err)
	}
	findings.Notices = lists.Map(findings.Notices, func(notice *sqlerr.Error) *sqlerr.Error { return sqlerr.From(spec.Options.Conceal(notice)) })
	m.probes = append(m.probes, probe{spec, findings})
	return findings, nil
}

func sameName(a, b *catalog.Relation) bool { return a.Name == b.Name }

// ask runs a probe on a goroutine of its own, so that the statement can end even if a library ignores its context.
func (c *Change) ask(connector *catalog.Relation, spec *driver.Spec) (driver.Findings, error) {
	ctx, cancel := context.WithCancelCause(c.ctx)
	defer cancel(nil)
	defer c.host.Clock.AfterFunc(probeTimeout, func() {
		cancel(sqlerr.New(sqlerr.UnableToConnect, `%s "%s" had no answer from %s within %s`, connector.Kind, connector.Name, connector.Connector.Driver, probeTimeout).
			WithHint("Check the address, and that no firewall lies between it and this server."))
	})()
	var findings driver.Findings
	end := kinds.EndOf(connector)
	ended := make(chan error, 1)
	go func() {
		ended <- guard.Run(c.host.Logger, "the probe of a connector", func() (err error) {
			findings, err = end.Probe(ctx, spec)
			return err
		})
	}()
	select {
	case err := <-ended:
		if _, hasCode := errors.AsType[*sqlerr.Error](err); err != nil && !hasCode {
			err = sqlerr.New(sqlerr.UnableToConnect, "could not connect to %s: %w", connector.Connector.Driver, err)
		}
		if ctx.Err() == nil {
			return findings, err
		}
	case <-ctx.Done():
	}
	return driver.Findings{}, context.Cause(ctx)
}
