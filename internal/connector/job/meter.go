package job

import (
	"cmp"
	"log/slog"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/sqlerr"
)

// Meter is a connector's health and traffic since the server started. Any goroutine may use it.
type Meter struct {
	logger     *slog.Logger
	bytes, lag atomic.Int64

	mu       sync.Mutex
	failure  error // until the connector is ready again
	blocked  error // why a sink's relation cannot be sent at present
	warning  error
	last     error // the latest failure or skipped row
	failures int64
	outcome  chan struct{} // closed once the present run has been ready, or has failed
	onChange func(failing bool)
}

// Reading is what a meter shows.
type Reading struct {
	Failing   bool
	LastError string
	Failures  int64
	Bytes     int64
	Lag       int64
}

// NewMeter makes a meter. onChange is told whether the connector is failing, and must not block.
func NewMeter(logger *slog.Logger, onChange func(failing bool)) *Meter {
	return &Meter{logger: logger, outcome: make(chan struct{}), onChange: onChange}
}

// Restart begins a run. The channel is closed once that has been ready, or has failed.
func (m *Meter) Restart() (outcome <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.settle()
	m.outcome, m.blocked, m.warning = make(chan struct{}), nil, nil
	return m.outcome
}

// settle passes on a change of health. The caller holds mu.
func (m *Meter) settle() {
	m.onChange(m.failure != nil || m.blocked != nil)
	select {
	case <-m.outcome:
	default:
		close(m.outcome)
	}
}

// Ready implements driver.Runtime.
func (m *Meter) Ready() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.failure != nil {
		m.logger.Info("a connector has recovered")
	}
	m.failure = nil
	m.settle()
}

// Outage implements driver.Runtime. It also takes the error that has ended a job.
func (m *Meter) Outage(cause error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.failure == nil {
		m.logger.Warn("a connector has failed, and will be tried again", "error", cause)
	}
	m.failure, m.last, m.failures = cause, cause, m.failures+1
	m.settle()
}

// Block says why a sink has to wait for its relation to be mended, or with nil that it has been.
func (m *Meter) Block(cause error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if cause != nil || m.blocked != nil {
		m.blocked, m.last = cause, cmp.Or(cause, m.last)
		m.onChange(m.failure != nil || cause != nil)
	}
}

// Warn implements driver.Runtime.
func (m *Meter) Warn(problem error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if problem != nil && (m.warning == nil || m.warning.Error() != problem.Error()) {
		m.logger.Warn("a connector has a problem", "error", problem)
	}
	m.warning = problem
}

// NoteSkipped takes the error of a row that has been rejected.
func (m *Meter) NoteSkipped(cause error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last = cause
}

// ForgetPast drops the latest error, unless it is of a present problem.
func (m *Meter) ForgetPast() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last = cmp.Or(m.failure, m.blocked)
}

// CountBytes implements driver.Runtime.
func (m *Meter) CountBytes(bytes int) { m.bytes.Add(int64(bytes)) }

// SetLag implements driver.Intake.
func (m *Meter) SetLag(lag int64) { m.lag.Store(lag) }

// Failure says why the connector is not working, or gives nil.
func (m *Meter) Failure() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return cmp.Or(m.failure, m.blocked)
}

// Read gives the meter's figures. The error is that of a present problem, with the way to mend it, or else the latest.
func (m *Meter) Read() Reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	reading := Reading{Failing: m.failure != nil || m.blocked != nil, Failures: m.failures, Bytes: m.bytes.Load(), Lag: m.lag.Load()}
	if present := cmp.Or(m.failure, m.blocked, m.warning); present != nil {
		reading.LastError = Explain(present)
	} else if m.last != nil {
		reading.LastError = m.last.Error()
	}
	return reading
}

// Explain gives an error's message, detail and hint as one text.
func Explain(err error) string {
	text, known, separator := err.Error(), sqlerr.From(err), ". "
	for _, sentences := range []string{known.Detail, known.Hint} {
		if sentences != "" {
			text, separator = text+separator+sentences, " "
		}
	}
	return text
}
