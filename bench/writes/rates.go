package main

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"aurora-sql/bench/internal/process"
)

func rateTrials() (trials []trial) {
	rows := make([]string, 1000)
	for i := range rows {
		rows[i] = fmt.Sprintf("('k%d', '2025-01-01 00:00:00', %d)", i, i)
	}
	for _, script := range []struct{ name, protocol, text string }{
		{"Prepared INSERTs of one row", "prepared", "\\set v random(1, 1000)\nINSERT INTO s VALUES ('a', '2025-01-01 00:00:00', :v)"},
		{"The same, with `now()`", "prepared", "\\set v random(1, 1000)\nINSERT INTO s VALUES ('a', now(), :v)"},
		{"INSERTs of 1,000 literal rows", "simple", "INSERT INTO s VALUES " + strings.Join(rows, ", ")},
	} {
		for _, clients := range []int{1, 32} {
			trials = append(trials, trial{
				fmt.Sprintf("%s, %d at once", script.name, clients), "%.0f/s",
				func(ctx context.Context, c contender) (float64, error) {
					return pgbench(ctx, c.URL, script.protocol, script.text, clients)
				},
			})
		}
	}
	return trials
}

// pgbench gives the transactions a second.
func pgbench(ctx context.Context, url, protocol, script string, clients int) (rate float64, err error) {
	command := exec.CommandContext(ctx, process.PostgresProgram("pgbench"),
		"--no-vacuum", "--file=-", "--protocol", protocol, "--client", strconv.Itoa(clients), "--time", strconv.Itoa(*seconds), url)
	command.Stdin = strings.NewReader(script + "\n") // without it, pgbench garbles a script that ends in a variable
	output, err := process.Output(command)
	if err != nil {
		return 0, err
	}
	_, figure, _ := strings.Cut(output, "tps = ")
	_, err = fmt.Sscan(figure, &rate)
	return rate, err
}
