package loop

import (
	"errors"
	"slices"

	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// subgraph runs the step of a loop from start to end, any number of times.
type subgraph struct {
	stages []*stage
	env    *eval.Env
	build  operator.Builder
	result func(*train.Train) error
	halted error // the error from result: an ErrSatisfied there ends the whole loop, not one box
	view   train.Train
}

// stage is a box of the step, and its Outlet.
type stage struct {
	operator.Outlet // the loop's
	owner           *subgraph
	node            *graph.Box
	operator        operator.Box // nil for a source of the step and for its Output
	arcs            []graph.Arc
	open            int
	finished        bool
}

func newSubgraph(g *graph.Graph, out operator.Outlet, env *eval.Env, build operator.Builder, result func(*train.Train) error) *subgraph {
	s := &subgraph{env: env, build: build, result: result}
	for _, node := range g.Boxes {
		s.stages = append(s.stages, &stage{Outlet: out, owner: s, node: node})
	}
	for _, arc := range g.Arcs() {
		s.stages[arc.FromBox].arcs = append(s.stages[arc.FromBox].arcs, arc)
	}
	return s
}

func (s *subgraph) run(inputs []rowBuffer) error {
	for _, stage := range s.stages {
		if err := stage.restart(); err != nil {
			return err
		}
	}
	for _, stage := range s.stages {
		if source, ok := stage.node.Spec.(*graph.LoopInput); ok {
			for _, t := range inputs[source.Input].trains {
				if err := stage.Send(0, viewOf(&s.view, t, source.Columns)); err != nil {
					return err
				}
			}
			if err := stage.finish(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *subgraph) bytes() (n int) {
	for _, stage := range s.stages {
		if stage.operator != nil {
			n += stage.operator.StateBytes()
		}
	}
	return n
}

// restart prepares a box for a new round, with a new operator. That is right for any kind of box; the commonest
// stateless kinds keep theirs, to save compiling their expressions again.
func (s *stage) restart() (err error) {
	s.open, s.finished = len(s.node.Inputs), false
	switch s.node.Spec.(type) {
	case *graph.LoopInput, *graph.Output:
		return nil
	case *graph.Map, *graph.Filter, *graph.Restream:
		if s.operator != nil {
			return nil
		}
	}
	s.operator, err = s.owner.build(s.node, s, s.owner.env)
	return err
}

func (s *stage) Send(port int, t *train.Train) error {
	if err := s.Poll(); err != nil {
		return err
	}
	for _, arc := range s.arcs {
		if to := s.owner.stages[arc.ToBox]; arc.FromPort == port && !to.finished {
			if err := to.push(arc.ToPort, t); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *stage) Connected(port int) bool {
	return slices.ContainsFunc(s.arcs, func(arc graph.Arc) bool { return arc.FromPort == port })
}

func (s *stage) push(port int, t *train.Train) error {
	if s.operator == nil {
		s.owner.halted = s.owner.result(t)
		return s.owner.halted
	}
	return s.after(s.operator.Push(port, t))
}

// after takes what a box's Push or End returned, and ends the box's output if it has no more to send.
func (s *stage) after(err error) error {
	if err == nil && s.open == 0 || errors.Is(err, operator.ErrSatisfied) && s.owner.halted == nil {
		return s.finish()
	}
	return err
}

func (s *stage) finish() error {
	s.finished = true
	for _, arc := range s.arcs {
		if to := s.owner.stages[arc.ToBox]; !to.finished && to.operator != nil {
			to.open--
			if err := to.after(to.operator.End(arc.ToPort)); err != nil {
				return err
			}
		}
	}
	return nil
}
