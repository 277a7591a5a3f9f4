package generator

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// pageSources is how many sources' values are stored in one record. Sources take turns, so a step
// stores about as many values as it has rows, however many sources there are.
const pageSources = 64

const walkPrefix = "walk/"

var errWalk = sqlerr.New(sqlerr.InvalidParameterValue, "random_walk needs finite arguments, with low no greater than high")

// walk is one call of random_walk.
type walk struct {
	ordinal int
	args    *eval.Program
	values  []float64 // for each source; NaN before its first row
	moved   []bool    // for each page, whether it has changed since it was saved
}

func loadWalk(ordinal int, args *eval.Program, sources int64, saved driver.Records) (*walk, error) {
	pages := int(sources+pageSources-1) / pageSources
	w := &walk{ordinal, args, slices.Repeat([]float64{math.NaN()}, pages*pageSources), make([]bool, pages)}
	for page := range pages {
		if record, started := saved[w.record(page)]; started {
			if _, err := binary.Decode(record, binary.LittleEndian, w.page(page)); err != nil {
				return nil, driver.Unreadable(w.record(page), err)
			}
		}
	}
	return w, nil
}

func (w *walk) record(page int) string { return fmt.Sprintf("%s%d/%d", walkPrefix, w.ordinal, page) }

func (w *walk) page(page int) []float64 { return w.values[page*pageSources:][:pageSources] }

func (w *walk) save(into driver.Records) {
	for page, moved := range w.moved {
		if moved {
			into[w.record(page)], _ = binary.Append(nil, binary.LittleEndian, w.page(page)) // floats always encode
		}
	}
	clear(w.moved)
}

// advance moves each row's source by up to a step either way. It bounces off the bounds.
func (w *walk) advance(inputs *train.Train, d random, out *train.Vector) (failures []eval.RowError) {
	args, failures := w.args.Run(inputs)
	numbers, sources := inputs.Columns[translate.DrawNumber].Ints, inputs.Columns[translate.DrawSource].Ints
	for row := range inputs.Len {
		if args[0].IsNull(row) || args[1].IsNull(row) || args[2].IsNull(row) || args[3].IsNull(row) {
			out.AppendNull()
			continue
		}
		value, step, low, high := args[0].Floats[row], args[1].Floats[row], args[2].Floats[row], args[3].Floats[row]
		if sum := value + step + (high - low); low > high || math.IsNaN(sum) || math.IsInf(sum, 0) {
			failures = append(failures, eval.RowError{Row: row, Err: errWalk})
			out.AppendNull()
			continue
		}
		source := sources[row] - 1
		if last := w.values[source]; !math.IsNaN(last) {
			value = last + step*d.symmetric(numbers[row])
			value += 2 * (max(low-value, 0) - max(value-high, 0))
		}
		value = min(max(value, low), high)
		w.values[source], w.moved[source/pageSources] = value, true
		out.Floats = append(out.Floats, value)
	}
	return failures
}
