package settings

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// tuningParameters steer PostgreSQL's planner and its use of memory, and never change an answer. Clients
// set them out of habit, so they are checked and kept, though there is nothing here for them to steer.
func tuningParameters() []parameter {
	list := []parameter{
		quantity("default_statistics_target", "100", "", 1, 10000),
		quantity("effective_cache_size", "4GB", "8kB", 1, math.MaxInt32),
		quantity("from_collapse_limit", "8", "", 1, math.MaxInt32),
		quantity("join_collapse_limit", "8", "", 1, math.MaxInt32),
		quantity("maintenance_work_mem", "64MB", "kB", 1024, math.MaxInt32),
		quantity("max_parallel_workers", "8", "", 0, 1024),
		quantity("max_parallel_workers_per_gather", "2", "", 0, 1024),
		quantity("temp_buffers", "8MB", "8kB", 100, math.MaxInt32/2),
		quantity("work_mem", "4MB", "kB", 64, math.MaxInt32),
		factor("cpu_tuple_cost", "0.01", 0, math.MaxFloat64),
		factor("cursor_tuple_fraction", "0.1", 0, 1),
		factor("hash_mem_multiplier", "2", 1, 1000),
		factor("parallel_setup_cost", "1000", 0, math.MaxFloat64),
		factor("parallel_tuple_cost", "0.1", 0, math.MaxFloat64),
		factor("random_page_cost", "4", 0, math.MaxFloat64),
		factor("seq_page_cost", "1", 0, math.MaxFloat64),
		enumeration("plan_cache_mode", "auto", noEffect, []string{"auto", "force_generic_plan", "force_custom_plan"}, func(*Values, string) {}),
		ignoredSwitch("geqo", "on", noEffect),
		ignoredSwitch("jit", "off", noEffect),
	}
	for method := range strings.FieldsSeq(`async_append bitmapscan gathermerge hashagg hashjoin incremental_sort indexonlyscan indexscan
		material memoize mergejoin nestloop parallel_append parallel_hash partition_pruning seqscan sort tidscan`) {
		list = append(list, ignoredSwitch("enable_"+method, "on", noEffect))
	}
	return list
}

const noEffect = "Tunes PostgreSQL, and has no effect here."

// quantity is an integer parameter. If it has a unit, it is an amount of memory.
func quantity(name, initial, unit string, least, most int64) parameter {
	p := variable(name, initial, noEffect, func(_ *Values, value string) (string, error) {
		n, err := parseQuantity(value, unit, least, most)
		return formatQuantity(n, unit), err
	})
	p.unit = unit
	return p
}

func factor(name, initial string, least, most float64) parameter {
	p := variable(name, initial, noEffect, func(_ *Values, value string) (string, error) {
		n, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if err != nil || !(least <= n && n <= most) {
			return "", errInvalidValue.WithHint("Give a number from %g to %g.", least, most)
		}
		return strconv.FormatFloat(n, 'g', 6, 64), nil
	})
	p.isReal = true
	return p
}

var (
	memoryUnits = []string{"TB", "GB", "MB", "kB", "B"}
	unitBytes   = map[string]int64{"TB": 1 << 40, "GB": 1 << 30, "MB": 1 << 20, "8kB": 8 << 10, "kB": 1 << 10, "B": 1, "": 1}
	withUnit    = regexp.MustCompile(`^\s*(.*?)\s*([A-Za-z]*)\s*$`)
)

// parseQuantity returns a value as a number of the given unit. A value without a unit is already in that unit.
func parseQuantity(value, unit string, least, most int64) (int64, error) {
	parts := withUnit.FindStringSubmatch(value)
	if parts == nil || parts[2] != "" && (unit == "" || !slices.Contains(memoryUnits, parts[2])) {
		return 0, errInvalidValue.WithHint("Give a number, which for memory may have one of the units %s.", strings.Join(memoryUnits, ", "))
	}
	n, err := strconv.ParseFloat(parts[1], 64)
	n = math.RoundToEven(n * float64(unitBytes[cmp.Or(parts[2], unit)]) / float64(unitBytes[unit]))
	if err != nil || !(float64(least) <= n && n <= float64(most)) {
		return 0, errInvalidValue.WithHint("Give a value from %s to %s.", formatQuantity(least, unit), formatQuantity(most, unit))
	}
	return int64(n), nil
}

// formatQuantity uses the largest unit that divides an amount of memory.
func formatQuantity(n int64, unit string) string {
	if unit != "" {
		bytes := n * unitBytes[unit]
		unit = memoryUnits[slices.IndexFunc(memoryUnits, func(larger string) bool { return bytes%unitBytes[larger] == 0 })]
		n = bytes / unitBytes[unit]
	}
	return strconv.FormatInt(n, 10) + unit
}
