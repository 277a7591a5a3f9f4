// Package dataflow runs the boxes of one graph. It knows nothing of the log, of streams or of positions.
//
// A Network has a Node for each box. Its driver emits trains from the source nodes, and each train is pushed
// through the boxes depth first, so no arc has a queue. Between commits the driver has the network settle, fire its
// timers, and save or restore its state. The network meters each box, and charges a memory budget with its state.
//
// A network has no lock. One goroutine at a time drives it, and the methods that others may call say so.
package dataflow

import (
	"aurora-sql/boxes"
	"aurora-sql/boxes/operator"
	"aurora-sql/boxes/parallel"
	"aurora-sql/exec/fence"
	"aurora-sql/exec/reach"
	"aurora-sql/graph"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// Config is what a Network is made from.
type Config struct {
	Graph *graph.Graph
	// Env is shared with the driver, which sets its position and time before each train.
	Env *eval.Env
	// Account is charged with the memory of the boxes. It belongs to Budget, and the network releases it.
	Budget  *memory.Budget
	Account *memory.Account
	// CountsBuffers says that the trains which boxes keep for reuse are charged too.
	CountsBuffers bool
	// Clock spaces out the attempts to shrink boxes. No result depends on it.
	Clock clock.Clock
}

// Driver is the callbacks of whatever pushes trains into a Network. All are required.
type Driver struct {
	// Poll returns an error if the boxes are to stop.
	Poll func() error
	// GateIsClosed reports whether the trains that reach the gate are dropped. See SetGate.
	GateIsClosed func() bool
	Errors       RowErrors
}

// RowErrors takes the rows that boxes leave out.
type RowErrors interface {
	// Late and Reject are those of operator.Outlet.
	Late(t *train.Train, row, timeColumn int)
	Reject(box *graph.Box, t *train.Train, row int, cause error) error
	// Bytes is the memory that it holds, which is charged with that of the boxes.
	Bytes() int64
}

// Network is the running boxes of one graph.
type Network struct {
	env    *eval.Env
	clock  clock.Clock
	driver Driver
	memory Memory
	meter  meter

	nodes            []*Node // by the id of the box, so upstream first
	settlers, timers []*Node
	gate             *Node
	building         *Node // the last to be given its operator

	countsBuffers bool
	bypassesNets  bool
	rewinding     bool // the train being pushed lowers a watermark
	unsettled     bool // some input has come since the boxes last settled
	tablesChanged bool // some of that was from a table or a view, and no stream's row has looked it up yet
}

// New makes the nodes and arcs of a graph. Build then gives the nodes their operators.
func New(config Config) *Network {
	w := &Network{env: config.Env, clock: config.Clock, countsBuffers: config.CountsBuffers}
	w.env.Supervisor = supervisor{w}
	flows := reach.Flowing(config.Graph)
	for _, box := range config.Graph.Boxes {
		n := &Node{network: w, Box: box, openInputs: len(box.Inputs), Flows: flows[box.ID]}
		w.nodes = append(w.nodes, n)
		for port, input := range box.Inputs {
			w.nodes[input.Box.ID].connect(arc{fromPort: input.Index, to: n, toPort: port})
		}
	}
	w.memory = Memory{budget: config.Budget, account: config.Account, nodes: w.nodes}
	w.gate, w.unsettled = w.Output(), true
	return w
}

// Build makes the operators, upstream first. The boxes at the edges of the graph are the driver's own: edge gives
// the operator of the Output, and nil for a Scan or a System box. Unless Build fails, the caller must call Discard.
func (w *Network) Build(driver Driver, edge func(*Node) (operator.Box, error)) (err error) {
	w.driver = driver
	for _, n := range w.nodes {
		if w.building = n; isEdge(n.Box) {
			n.operator, err = edge(n)
		} else {
			n.operator, err = parallel.New(n.Box, n, w.env)
		}
		if err != nil {
			w.memory.account.Release()
			return err
		}
		n.publishAwaited()
		n.fences = fence.New(n.Box)
		if _, ok := n.operator.(operator.Settler); ok {
			w.settlers = append(w.settlers, n)
		}
		if _, ok := n.operator.(operator.Timer); ok {
			w.timers = append(w.timers, n)
		}
	}
	return nil
}

func isEdge(box *graph.Box) bool {
	switch box.Spec.(type) {
	case *graph.Scan, *graph.System, *graph.Output:
		return true
	}
	return false
}

// Validate makes sure that the operators of a graph can be built.
func Validate(g *graph.Graph, env *eval.Env) error {
	for _, box := range g.Boxes {
		if isEdge(box) {
			continue
		}
		if _, err := boxes.New(box, &Node{Box: box}, env); err != nil {
			return err
		}
	}
	return nil
}

// Nodes lists the running boxes by id. Any goroutine may call it.
func (w *Network) Nodes() []*Node { return w.nodes }

// Output is the node of the Output box.
func (w *Network) Output() *Node { return w.nodes[len(w.nodes)-1] }

// Finished reports whether the result has ended.
func (w *Network) Finished() bool { return w.Output().finished }

// Memory is the account of what the boxes hold.
func (w *Network) Memory() *Memory { return &w.memory }

// SetGate chooses the box whose input is dropped while Driver.GateIsClosed. By default it is the Output.
func (w *Network) SetGate(box *graph.Box) { w.gate = w.nodes[box.ID] }

// BypassNets says whether Net boxes pass their rows straight on. That is right only while no row can be retracted.
func (w *Network) BypassNets(bypass bool) { w.bypassesNets = bypass }

// BypassesNets is what BypassNets was last told.
func (w *Network) BypassesNets() bool { return w.bypassesNets }

// IsRewinding reports whether the train being pushed lowers a watermark on purpose.
func (w *Network) IsRewinding() bool { return w.rewinding }

// RunFiniteSources runs, one after another, the sources that end. For one with no operator, emit sends the rows.
func (w *Network) RunFiniteSources(emit func(*Node) error) error {
	defer w.meter.switchTo(nil)
	for _, n := range w.nodes {
		if len(n.Box.Inputs) > 0 || n.Box.Schema.Endless || w.Finished() {
			continue
		}
		w.meter.switchTo(n)
		if err := n.drain(emit); err != nil {
			return err
		}
	}
	return nil
}

// Discard gives up the operators and their memory. The meters stay. It may be called again.
func (w *Network) Discard() {
	w.settlers = nil
	for _, n := range w.nodes {
		n.operator, n.input, n.finished = nil, nil, true
		n.publishAwaited()
	}
	w.memory.account.Release()
}
