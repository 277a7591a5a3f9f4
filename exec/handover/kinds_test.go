package handover

import (
	"testing"

	"aurora-sql/graph"
)

// A box that waits holds results that the old query has yet to send. If a new kind were handed over in a way
// that does not suit it, replacing a query would lose or repeat rows.
func TestEveryKindThatWaitsIsHandedOver(t *testing.T) {
	for _, spec := range graph.Specs() {
		switch spec.(type) {
		case *graph.TimeWindow, *graph.RowWindow, *graph.Session, *graph.Grid, *graph.Sort: // held to a watermark: see windowOf
		case *graph.Join, *graph.AsOfJoin, *graph.ResampleJoin, *graph.Over, *graph.TopN: // these copy input rows: see rowCut
		case *graph.XSection: // its windows close as rows arrive, so it needs no cut
		default:
			if spec.WaitsOn() != nil {
				t.Errorf("%T waits for a watermark: decide how it is handed over, and list it here", spec)
			}
		}
	}
}
