package main

import (
	"bytes"
	"fmt"
)

var colors = map[policy]string{shedding: "#1b7837", noShedding: "#b2182b", randomDrops: "#5e5e5e"}

// chart draws each policy's total utility against the load.
func chart(totals map[policy][]float64) []byte {
	x := func(load int) int { return 70 + 130*load }
	y := func(utility float64) float64 { return 260 - 220*utility/float64(len(outputs)) }
	var svg bytes.Buffer
	fmt.Fprint(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 320" font-family="sans-serif" font-size="13">
<rect width="600" height="320" fill="white"/>
<text x="40" y="22">Total utility of four outputs</text>
<text x="265" y="308" text-anchor="middle">Load, as a multiple of capacity</text>
`)
	for utility := range len(outputs) + 1 {
		fmt.Fprintf(&svg, `<path d="M55 %.0f H475" stroke="#ddd"/><text x="40" y="%.0f">%d</text>`+"\n", y(float64(utility)), y(float64(utility))+4, utility)
	}
	for i, load := range loads {
		fmt.Fprintf(&svg, `<text x="%d" y="284" text-anchor="middle">%g</text>`+"\n", x(i), load)
	}
	for _, p := range policies {
		var points string
		for i, total := range totals[p] {
			points += fmt.Sprintf("%d,%.0f ", x(i), y(total))
		}
		fmt.Fprintf(&svg, `<polyline points="%s" fill="none" stroke="%s" stroke-width="2.5"/><text x="482" y="%.0f" fill="%[2]s">%[4]s</text>`+"\n",
			points, colors[p], y(totals[p][len(loads)-1])+4, p)
	}
	fmt.Fprintln(&svg, "</svg>")
	return svg.Bytes()
}
