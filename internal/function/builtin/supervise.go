package builtin

import "aurora-sql/internal/value/types"

const (
	// longText is the size of a train's strings above which a single row may take long.
	longText = 1 << 20
	// numericStride is the rows between two polls of a function of numerics, any of which may be huge.
	numericStride = 32
	// stepsPerPoll is the work between two polls of a function whose time is a product of its arguments' sizes.
	stepsPerPoll = 1 << 18
)

// supervision schedules a call's polls of its Supervisor. A call that cannot take long never polls.
type supervision struct {
	pollAt, stride int // the row before which it polls, or -1, and the rows until it does again
	charged        int
	steps          int   // since spend last polled
	stopped        error // the error that a poll has returned
}

func (c *Call) schedulePolls() {
	if c.pollAt, c.stride, c.stopped = -1, 0, nil; c.env == nil || c.env.Supervisor == nil {
		return
	}
	if c.out.Type.Layout() == types.Decimals {
		c.pollAt, c.stride = 0, numericStride
	}
	for _, arg := range c.args {
		if len(arg.Bytes) > longText || arg.Constant && len(arg.Bytes)*c.rows > longText {
			c.pollAt, c.stride = 0, 1
		}
	}
}

func (c *Call) poll(row int) {
	c.pollAt += c.stride
	c.stopFrom(row, c.env.Supervisor.Poll())
}

// spend counts work within one row. Once it gives an error, it does so for the rest of the train.
func (c *Call) spend(steps int) error {
	if c.steps += steps; c.steps >= stepsPerPoll {
		c.pollWithinRow()
	}
	return c.stopped
}

func (c *Call) pollWithinRow() {
	if c.steps = 0; c.stopped == nil && c.env != nil && c.env.Supervisor != nil {
		c.stopped = c.env.Supervisor.Poll()
	}
}

// stopFrom fails a row and all after it, if there is an error.
func (c *Call) stopFrom(row int, err error) {
	for ; err != nil && row < c.rows; row++ {
		c.pollAt = -1
		c.fail(row, err)
	}
}
