package job

import (
	"context"
	"log/slog"
	"strings"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/function/eval"
	"aurora-sql/translate"
)

// Job is one attempt to run a connector, under one version of its definition. It implements driver.Runtime.
type Job struct {
	*Meter
	Host     *Host
	Relation *catalog.Relation
	Among    *catalog.Snapshot
	Target   *catalog.Relation // nil unless it writes to one relation of this server
	Progress *Progress
	Plan     *translate.ConnectorPlan
	Env      eval.Env
	// Context ends when the connector is halted.
	Context context.Context

	spec *driver.Spec // nil for a connector that stays within the server

	mu                       sync.Mutex
	account                  *memory.Account
	serverHolds, driverHolds int64
	refusal                  error // the budget's refusal of more memory, if any
}

// Open plans a connector. The job must be closed.
func Open(ctx context.Context, host *Host, relation *catalog.Relation, among *catalog.Snapshot, progress *Progress, meter *Meter) (_ *Job, err error) {
	if progress.unreadable != nil { // a step could repeat rows
		return nil, progress.unreadable
	}
	j := &Job{Meter: meter, Host: host, Relation: relation, Among: among, Target: among.ByID(relation.Connector.Into), Progress: progress, Context: ctx}
	if j.Plan, j.Env, err = host.Plan(relation, among); err != nil {
		return nil, err
	}
	if relation.Connector.ReachesOut() {
		if j.spec, err = host.Spec(relation, among); err != nil {
			return nil, err
		}
	}
	j.Env.Supervisor, j.account = j, host.Memory.OpenPersistent(nil)
	return j, nil
}

// Close gives back the job's memory.
func (j *Job) Close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.account.Release()
}

// Spec implements driver.Runtime.
func (j *Job) Spec() *driver.Spec { return j.spec }

// Clock implements driver.Runtime.
func (j *Job) Clock() clock.Clock { return j.Host.Clock }

// Logger implements driver.Runtime.
func (j *Job) Logger() *slog.Logger { return j.logger }

// Conceal hides the connector's passwords and secrets in an error that its driver has given.
func (j *Job) Conceal(err error) error {
	if j.spec == nil {
		return err
	}
	return j.spec.Options.Conceal(err)
}

// Outage implements driver.Runtime.
func (j *Job) Outage(cause error) { j.Meter.Outage(j.Conceal(cause)) }

// Warn implements driver.Runtime.
func (j *Job) Warn(problem error) { j.Meter.Warn(j.Conceal(problem)) }

// driverPrefix keeps a driver's records apart from the server's.
const driverPrefix = "driver/"

// DriverRecord is the name under which a driver's record is stored.
func DriverRecord(name string) string { return driverPrefix + name }

// Saved implements driver.Runtime.
func (j *Job) Saved(prefix string) map[string][]byte {
	saved := map[string][]byte{}
	for name, value := range j.Progress.Records(DriverRecord(prefix)) {
		saved[strings.TrimPrefix(name, driverPrefix)] = value
	}
	return saved
}

// Timeline implements driver.Runtime.
func (j *Job) Timeline() int64 { return j.Host.Engine.Timeline() }

// Hold implements driver.Runtime.
func (j *Job) Hold(bytes int64) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.driverHolds = bytes
	return j.charge()
}

// Grow implements builtin.Supervisor. It also counts the server's own buffers, and takes a negative size when they shrink.
func (j *Job) Grow(bytes int) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.serverHolds += int64(bytes)
	if err := j.charge(); err != nil {
		j.refusal = err
	}
	return j.refusal
}

func (j *Job) charge() error {
	if held := j.serverHolds + j.driverHolds; !j.account.Hold(held) {
		return j.Host.Memory.Refuse("the rows of a "+string(j.Relation.Kind), held)
	}
	return nil
}

// Poll implements builtin.Supervisor.
func (j *Job) Poll() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.refusal != nil {
		return j.refusal
	}
	return j.Context.Err()
}
