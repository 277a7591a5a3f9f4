package boxes

import "aurora-sql/boxes/operator"

// The interfaces are in package operator.
type (
	// Box is operator.Box.
	Box = operator.Box
	// Outlet is operator.Outlet.
	Outlet = operator.Outlet
	// Waiter is operator.Waiter.
	Waiter = operator.Waiter
	// Settler is operator.Settler.
	Settler = operator.Settler
	// Timer is operator.Timer.
	Timer = operator.Timer
	// Retreat is operator.WatermarkRewinder.
	Retreat = operator.WatermarkRewinder
)

// ErrSatisfied is operator.ErrSatisfied.
var ErrSatisfied = operator.ErrSatisfied

// Shrink is operator.Shrink.
func Shrink(box, fresh Box) bool { return operator.Shrink(box, fresh) }
