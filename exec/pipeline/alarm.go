package pipeline

import (
	"aurora-sql/exec/dataflow"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/watermark"
)

// NewAlarm makes the alarm that brings the pipeline the ticks for which it waits. Wake has the host run it.
func (p *Pipeline) NewAlarm(wake func()) *watermark.Alarm {
	return watermark.NewAlarm(waiter{p.Status, p.boxes, p.Sharing}, p.runtime.Clock, wake)
}

// waiter implements watermark.Waiter.
type waiter struct {
	status  *Status
	boxes   *dataflow.Network
	sharing *Sharing
}

func (w waiter) Live() stream.Inputs { return w.status.Live() }
func (w waiter) Deadline() int64     { return w.boxes.Deadline() }
func (w waiter) IsShared() bool      { return w.sharing.IsShared() }

func (w waiter) ClockNeeds() []watermark.Need {
	if !w.status.AwaitsClock() {
		return nil
	}
	return w.status.Needs()
}
