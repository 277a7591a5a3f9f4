package exec

import (
	"aurora-sql/boxes"
	"aurora-sql/graph"
)

// Vet makes sure that a query's boxes can be built, before the streams that it reads need exist.
func Vet(query Query) error {
	for _, box := range query.Graph.Boxes {
		switch box.Spec.(type) {
		case *graph.Scan, *graph.System, *graph.Output:
		default:
			if _, err := boxes.New(box, &node{box: box}, &query.Env); err != nil {
				return err
			}
		}
	}
	return nil
}
